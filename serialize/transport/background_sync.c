#include "serialize/transport/background_sync.h"

#include "src/base/memory.h"
#include "src/base/parallel.h"

#include <errno.h>
#include <unistd.h>

/* The new bytes that are worth a thread and a commit of the file system's journal. */
#define WORTH_A_SYNC ((int64_t)(8 * MIB))

background_sync background_sync_begin(int fd, int threads)
{
    return (background_sync){.is_on = true, .threads = threads, .fd = fd};
}

static void *sync_once(void *argument)
{
    background_sync *syncing = argument;
    if (TEMP_FAILURE_RETRY(fsync(syncing->fd)) != 0)
        syncing->error = errno;
    __atomic_store_n(&syncing->is_done, true, __ATOMIC_RELEASE);
    return NULL;
}

/* If the system refuses the thread, a later sync does its share. */
static void start(background_sync *syncing)
{
    syncing->is_done = false;
    syncing->is_running = thread_start(&syncing->thread, sync_once, syncing);
}

csparse_status background_sync_advance(background_sync *syncing, int64_t end)
{
    if (!syncing->is_on || end - syncing->covered < WORTH_A_SYNC ||
        (syncing->is_running && !__atomic_load_n(&syncing->is_done, __ATOMIC_ACQUIRE)))
        return CSPARSE_OK;
    TRY(background_sync_end(syncing, CSPARSE_OK));
    if (syncing->covered == 0) /* asked only now, so that a small save need not count the CPUs */
        syncing->is_on = cpu_threads(syncing->threads, 2) > 1;
    syncing->covered = end;
    if (syncing->is_on)
        start(syncing);
    return CSPARSE_OK;
}

csparse_status background_sync_end(background_sync *syncing, csparse_status status)
{
    if (syncing->is_running)
        pthread_join(syncing->thread, NULL);
    syncing->is_running = false;
    if (status == CSPARSE_OK && syncing->error)
        return fail_errno(syncing->error, "cannot sync");
    return status;
}
