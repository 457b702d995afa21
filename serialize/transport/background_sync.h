/* Runs fsync on another thread while a file is still being written. Handing pages to a disk does
 * not empty the disk's own cache, which for a virtual or remote one can hold the whole file. */
#ifndef CSPARSE_TRANSPORT_BACKGROUND_SYNC_H
#define CSPARSE_TRANSPORT_BACKGROUND_SYNC_H

#include "src/base/status.h"

#include <pthread.h>

BEGIN_C

/* All zero does nothing. It must not move between the first advance and the end. */
typedef struct background_sync {
    bool is_on;
    int threads; /* the option; with one, no thread is started */
    int fd;
    int64_t covered; /* the bytes that were written when the latest sync began */
    bool is_running; /* the thread has not been joined */
    pthread_t thread;
    bool is_done; /* the thread sets these two; this one atomically */
    int error;
} background_sync;

background_sync background_sync_begin(int fd, int threads);

/* Notes that the file is written up to `end`, and never waits for the disk. Linux reports a failed
 * writeback only once, so an error from either call is one that no later fsync will repeat. */
csparse_status background_sync_advance(background_sync *syncing, int64_t end);

/* Waits for the thread. Returns `status`, or its failure if that was CSPARSE_OK. */
csparse_status background_sync_end(background_sync *syncing, csparse_status status);

END_C

#endif
