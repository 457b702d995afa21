/* Running work on several threads. Threads live for one call, so a forked child needs no care, and
 * they block all signals. If the system refuses a thread, the others do its share. */
#ifndef CSPARSE_BASE_PARALLEL_H
#define CSPARSE_BASE_PARALLEL_H

#include "src/base/cpu.h"
#include "src/base/status.h"

#include <pthread.h>

BEGIN_C

/* Starts such a thread, for the caller to join, and says whether the system allowed it. */
bool thread_start(pthread_t *out, void *(*run)(void *), void *argument);

/* Runs task(context, item, worker) for each item of [0, items), on `threads` threads counting the
 * caller's. `worker` is below `threads`, and no two running tasks share one. Returns the status and
 * message of the lowest item that failed; higher items may then be left out. */
typedef csparse_status (*parallel_task)(void *context, int64_t item, int worker);
csparse_status parallel_for(int threads, int64_t items, parallel_task task, void *context);

/* An ordered pipeline. Each item passes through fill, work and drain in one of `slots` slots, whose
 * contents the caller keeps. Fill and drain run in item order on the calling thread; work runs on
 * any, with `worker` as above. The failure reported is that of the earliest item, whatever the
 * timing. */
typedef struct pipeline {
    /* Sets *filled if it put an item in the slot; leaving it false ends the input. */
    csparse_status (*fill)(void *context, int slot, bool *filled);
    csparse_status (*work)(void *context, int slot, int worker);
    csparse_status (*drain)(void *context, int slot); /* may be NULL */
    void *context;
    int slots;
    int threads;
    bool drain_is_slow; /* so the calling thread keeps to it, and leaves the work to the others */
} pipeline;

csparse_status pipeline_run(const pipeline *stages);

END_C

#endif
