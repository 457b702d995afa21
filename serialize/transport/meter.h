/* One call's progress callback and deadline. Every function takes NULL for none, and gives
 * CSPARSE_CANCELLED or CSPARSE_TIMEOUT if the call must end. */
#ifndef CSPARSE_TRANSPORT_METER_H
#define CSPARSE_TRANSPORT_METER_H

#include "src/base/status.h"

#include <csparse/io.h>

#include <pthread.h>

enum {
    REPORT_EVERY_MS = 100
};

typedef struct meter {
    csparse_progress_fn report;
    void *context;
    int64_t deadline_ms, started_ms;
    pthread_t caller;      /* the only thread that reports */
    bool counts_transfers; /* rather than the bytes of arrays */
    bool cancelled;        /* accessed atomically, as `done` is */
    int64_t done, total;
    int64_t reported, reported_ms;
} meter;

int64_t now_ms(void);

void meter_start(meter *m, csparse_progress_fn report, void *context, int64_t deadline_ms);

/* Right after that, for a call that has options of its own: those that are set replace the others.
 */
void meter_override(meter *m, csparse_progress_fn report, void *context, int64_t deadline_ms);

/* Their last three arguments, from read or write options. */
#define METER_OPTIONS(options) (options).progress, (options).context, (options).deadline_ms

static inline bool meter_is_on(const meter *m)
{
    return m && (m->report || m->deadline_ms);
}

/* So many bytes of arrays are about to be read or written. */
csparse_status meter_expect(meter *m, int64_t bytes);

/* From now on the bytes that a source or sink moves count instead; `bytes` of them, or -1. */
csparse_status meter_count_transfers(meter *m, int64_t bytes);

/* The same for one pass over a file. One that moved only a file's first bytes, as most listings do,
 * is forgotten, so that the usual total is the file's size. */
csparse_status meter_start_pass(meter *m, int64_t bytes);

/* For the next three, on a meter that is on. It also checks the time. */
csparse_status meter_advance(meter *m, int64_t bytes, bool must_report);

/* Any thread may call these two, of which one counts. */
static inline csparse_status meter_add(meter *m, int64_t array_bytes)
{
    return meter_is_on(m) ? meter_advance(m, m->counts_transfers ? 0 : array_bytes, false)
                          : CSPARSE_OK;
}

static inline csparse_status meter_transfer(meter *m, size_t bytes)
{
    return meter_is_on(m) ? meter_advance(m, m->counts_transfers ? (int64_t)bytes : 0, false)
                          : CSPARSE_OK;
}

/* Reports now, whatever has been done. */
static inline csparse_status meter_report(meter *m)
{
    return meter_is_on(m) ? meter_advance(m, 0, true) : CSPARSE_OK;
}

/* The same after the final sync. Only the callback can end the call then, not the deadline. */
csparse_status meter_confirm(meter *m);

/* How long a wait may last before meter_report is due. */
int64_t meter_patience_ms(const meter *m);

#endif
