#include "tests/faults/inject.h"

#include "src/base/compiler.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool watching, counting;
static atomic_long countdown;
static fault chosen;
static refusal first;

static pthread_mutex_t held_lock = PTHREAD_MUTEX_INITIALIZER;
static size_t held_count;
static struct {
    const char *origin, *release;
    uintptr_t thing;
} held[4096];

void watch_begin(fault how, long request)
{
    chosen = how;
    countdown = request;
    first = (refusal){0};
    watching = true;
}

leak watch_end(void)
{
    pthread_mutex_lock(&held_lock);
    watching = false;
    const leak left = {held_count, held_count > 0 ? held[0].origin : "none"};
    held_count = 0;
    pthread_mutex_unlock(&held_lock);
    return left;
}

refusal first_refusal(void)
{
    return first;
}

void faults_resume(void)
{
    counting = true;
}

csparse_status faults_pause(csparse_status status)
{
    counting = false;
    return status;
}

bool is_watching(void)
{
    return watching;
}

bool lacks_tmpfile(void)
{
    return counting && chosen.without_tmpfile;
}

void (*observer)(bool synced);

void tell_observer(bool synced)
{
    if (!observer || !counting)
        return;
    counting = false;
    observer(synced);
    counting = true;
}

bool refused(fault_kind kind, const char *call, int error)
{
    if (!counting || kind != chosen.kind)
        return false;
    tell_observer(false);
    const long left = --countdown;
    if (left > 0 || (left < 0 && !chosen.lasts))
        return false;
    if (chosen.kills)
        (void)raise(SIGKILL);
    if (left == 0)
        first = (refusal){call, error};
    errno = error;
    return true;
}

void note_held(const char *origin, const char *release, uintptr_t thing)
{
    if (!watching)
        return;
    pthread_mutex_lock(&held_lock);
    if (held_count == COUNT_OF(held))
        abort();
    held[held_count].origin = origin;
    held[held_count].release = release;
    held[held_count++].thing = thing;
    pthread_mutex_unlock(&held_lock);
}

bool note_released(const char *release, uintptr_t thing)
{
    if (!watching)
        return false;
    pthread_mutex_lock(&held_lock);
    size_t i = 0;
    while (i < held_count && (held[i].thing != thing || strcmp(held[i].release, release) != 0))
        i++;
    const bool found = i < held_count;
    if (found)
        held[i] = held[--held_count];
    pthread_mutex_unlock(&held_lock);
    return found;
}
