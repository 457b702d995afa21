#include "tests/threads/crowd.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SIDE = 200 /* large enough for calls to start threads of their own */
};

typedef struct user {
    const subject *s;
    int number, first, count;
    pthread_barrier_t *start; /* or NULL */
    atomic_bool until_stopped;
    char failure[256];
    pthread_t thread;
} user;

static void *run_user(void *argument)
{
    user *u = argument;
    if (u->start)
        (void)pthread_barrier_wait(u->start);
    for (int i = 0; (i < u->count || u->until_stopped) && !u->failure[0]; i++) {
        const char *failure = use(u->s, u->first + i, u->number);
        if (failure)
            (void)snprintf(u->failure, sizeof u->failure, "use %d: %s", u->first + i, failure);
    }
    return NULL;
}

static void finish_user(user *u)
{
    u->until_stopped = false;
    assert_equal(pthread_join(u->thread, NULL), 0);
    set_case("%s", u->failure);
    assert_true(!u->failure[0]);
}

/* Each use runs in two threads at once, beside all the others. */
static void share(csparse_kind kind, csparse_place place)
{
    assert_equal(setenv("CSPARSE_THREADS", "3", 1), 0);
    subject s = subject_new(SIDE, kind, place);
    user users[2 * USE_COUNT];
    pthread_barrier_t start;
    assert_equal(pthread_barrier_init(&start, NULL, 2 * USE_COUNT), 0);
    for (int i = 0; i < 2 * USE_COUNT; i++) {
        users[i] = (user){&s, i, i, .count = 1, .start = &start};
        assert_equal(pthread_create(&users[i].thread, NULL, run_user, &users[i]), 0);
    }
    for (int i = 0; i < 2 * USE_COUNT; i++)
        finish_user(&users[i]);
    pthread_barrier_destroy(&start);
    assert_matches(s.matrix, &s.stored);
    subject_free(&s);
}

void check_sharing(csparse_place place)
{
    share(CSPARSE_GENERAL, place);
    share(CSPARSE_SYMMETRIC, place);
}

void check_forking(void)
{
    assert_equal(setenv("CSPARSE_THREADS", "3", 1), 0);
    subject s = subject_new(SIDE, CSPARSE_SYMMETRIC, csparse_host(NULL));
    user busy = {&s, 0, 0, .count = 1};
#ifndef __SANITIZE_ADDRESS__ /* whose allocator may stay locked in the child */
    busy.until_stopped = true;
#endif
    assert_equal(pthread_create(&busy.thread, NULL, run_user, &busy), 0);
    const bool overlaps = busy.until_stopped;
    if (overlaps)
        (void)usleep(2000);
    else
        finish_user(&busy);
    const pid_t child = fork();
    if (child == 0) {
        user all = {&s, 1, 0, .count = USE_COUNT};
        (void)alarm(200);
        run_user(&all);
        (void)fputs(all.failure, stderr);
        _exit(all.failure[0] != '\0');
    }
    if (overlaps)
        finish_user(&busy);
    assert_equal(wait_for(child), 0);
    subject_free(&s);
}
