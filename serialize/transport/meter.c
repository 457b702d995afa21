#include "serialize/transport/meter.h"

#include "src/base/arithmetic.h"

#include <time.h>

enum {
    REPORT_EVERY_BYTES = 1 << 20
};

int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void meter_start(meter *m, csparse_progress_fn report, void *context, int64_t deadline_ms)
{
    *m = (meter){report, context, deadline_ms, .caller = pthread_self(), .total = -1};
    if (meter_is_on(m))
        m->started_ms = m->reported_ms = now_ms();
}

void meter_override(meter *m, csparse_progress_fn report, void *context, int64_t deadline_ms)
{
    meter_start(m, report ? report : m->report, report ? context : m->context,
                deadline_ms ? deadline_ms : m->deadline_ms);
}

static csparse_status count_and_report(meter *m, int64_t bytes, bool must_report, int64_t now)
{
    /* A reader may go over some bytes twice. */
    const int64_t done = min_i64(__atomic_add_fetch(&m->done, bytes, __ATOMIC_RELAXED),
                                 m->total < 0 ? INT64_MAX : m->total);
    if (m->report && pthread_equal(m->caller, pthread_self()) && !m->cancelled &&
        (must_report || done - m->reported >= REPORT_EVERY_BYTES ||
         (done == m->total && done > m->reported) || now - m->reported_ms >= REPORT_EVERY_MS)) {
        m->reported = done;
        m->reported_ms = now;
        __atomic_store_n(&m->cancelled, m->report(m->context, done, m->total) != 0,
                         __ATOMIC_RELAXED);
    }
    if (__atomic_load_n(&m->cancelled, __ATOMIC_RELAXED))
        return fail(CSPARSE_CANCELLED, "the progress callback cancelled the call");
    return CSPARSE_OK;
}

csparse_status meter_advance(meter *m, int64_t bytes, bool must_report)
{
    const int64_t now = now_ms();
    TRY(count_and_report(m, bytes, must_report, now));
    if (m->deadline_ms && now - m->started_ms > m->deadline_ms)
        return fail(CSPARSE_TIMEOUT, "the call passed its deadline of %" PRId64 " ms (deadline_ms)",
                    m->deadline_ms);
    return CSPARSE_OK;
}

csparse_status meter_confirm(meter *m)
{
    return meter_is_on(m) ? count_and_report(m, 0, true, now_ms()) : CSPARSE_OK;
}

csparse_status meter_expect(meter *m, int64_t bytes)
{
    if (!m || m->counts_transfers)
        return CSPARSE_OK;
    m->total = add_saturated(max_i64(m->total, 0), bytes);
    return meter_report(m);
}

csparse_status meter_count_transfers(meter *m, int64_t bytes)
{
    if (!m)
        return CSPARSE_OK;
    m->counts_transfers = true;
    m->total = bytes < 0 ? -1 : add_saturated(m->done, bytes);
    return meter_report(m);
}

csparse_status meter_start_pass(meter *m, int64_t bytes)
{
    if (m && m->reported == 0 && bytes >= 0)
        m->done = 0;
    return meter_count_transfers(m, bytes);
}

int64_t meter_patience_ms(const meter *m)
{
    const int64_t most = m && m->report ? REPORT_EVERY_MS : INT64_MAX;
    if (!m || !m->deadline_ms)
        return most;
    return min_i64(most, add_saturated(max_i64(m->deadline_ms - (now_ms() - m->started_ms), 0), 1));
}
