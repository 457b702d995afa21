/* Loads a matrix once, and hands it to worker processes, which all read the same memory.
 *
 *     csparse_hand_over FILE [host|gpu]
 *
 * Each worker is this program again, with its end of a Unix socket as standard input. Unrelated
 * programs would connect through a named socket instead. */
#include <csparse/csparse.h>

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORKERS = 3
};

static void stop_unless(int fine, const char *why)
{
    if (!fine) {
        fprintf(stderr, "%s\n", why);
        exit(EXIT_FAILURE);
    }
}

static void check(csparse_status status)
{
    stop_unless(status == CSPARSE_OK, csparse_last_error());
}

static int work(csparse_place place)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.place = place; /* the kind of memory that we expect */
    options.timeout_ms = 60000;
    csparse_matrix *A;
    check(csparse_take_over(&A, STDIN_FILENO, &options));
    const csparse_info info = csparse_get_info(A);
    printf("took over %lld x %lld with %lld entries\n", (long long)info.rows, (long long)info.cols,
           (long long)info.nnz);
    csparse_destroy(A);
    return EXIT_SUCCESS;
}

/* Returns our end of the worker's socket. */
static int start_worker(char *program, char *where)
{
    int ends[2];
    pid_t worker;
    posix_spawn_file_actions_t actions;
    stop_unless(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
                    posix_spawn_file_actions_init(&actions) == 0 &&
                    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO) == 0 &&
                    posix_spawnp(&worker, program, &actions, NULL,
                                 (char *[]){program, "--worker", where, NULL}, environ) == 0,
                "cannot start a worker");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return ends[0];
}

int main(int argc, char **argv)
{
    stop_unless(argc == 2 || argc == 3, "usage: csparse_hand_over FILE [host|gpu]");
    char *where = argc == 3 ? argv[2] : "host";
    const csparse_place place = strcmp(where, "gpu") ? csparse_host(NULL) : csparse_cuda(0, NULL);
    if (strcmp(argv[1], "--worker") == 0)
        return work(place);

    csparse_matrix *loaded, *shared;
    check(csparse_load(&loaded, argv[1], NULL));
    check(csparse_copy_shareable(&shared, loaded, place)); /* the only copy */
    csparse_destroy(loaded);

    for (int i = 0; i < WORKERS; i++) {
        const int link = start_worker(argv[0], where);
        check(csparse_hand_over(shared, link, NULL));
        close(link);
    }
    csparse_destroy(shared); /* the workers need neither our matrix nor our process */

    for (int status; wait(&status) > 0;)
        stop_unless(status == 0, "a worker failed");
    return EXIT_SUCCESS;
}
