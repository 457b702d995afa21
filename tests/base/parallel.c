#include "src/base/parallel.h"

#include "tests/support/check.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

TEST_SUITE(parallel);

enum {
    ITEMS = 300,
    SLOTS = 5,
    NEVER = -1
};

static const int thread_counts[] = {1, 2, 7};

/* Callbacks count broken promises, since only the test's own thread may assert. */
typedef struct run {
    int threads;
    pthread_t caller;
    int fill_fails, work_fails, drain_fails;
    int filled, drained, item_in[SLOTS];
    atomic_int worked[ITEMS], busy[MAX_THREADS], broken;
} run;

static run new_run(int threads, int fill_fails, int work_fails, int drain_fails)
{
    return (run){.threads = threads,
                 .caller = pthread_self(),
                 .fill_fails = fill_fails,
                 .work_fails = work_fails,
                 .drain_fails = drain_fails};
}

/* The first item that fails is slow, so that those after it fail sooner. */
static csparse_status task(void *context, int64_t item, int worker)
{
    run *r = context;
    r->broken += worker < 0 || worker >= r->threads || r->busy[worker]++ != 0;
    usleep(item == r->work_fails ? 30000 : item % 16 == 0 ? 300 : 0);
    r->worked[item]++;
    r->busy[worker]--;
    if (r->work_fails != NEVER && item >= r->work_fails)
        return fail(CSPARSE_CORRUPT, "work %d.", (int)item);
    return CSPARSE_OK;
}

static csparse_status fill(void *context, int slot, bool *filled)
{
    run *r = context;
    r->broken += !pthread_equal(pthread_self(), r->caller) || r->filled - r->drained >= SLOTS;
    if (r->filled == r->fill_fails)
        return fail(CSPARSE_TRUNCATED, "fill %d.", r->filled);
    *filled = r->filled < ITEMS;
    if (*filled)
        r->item_in[slot] = r->filled++;
    return CSPARSE_OK;
}

static csparse_status work(void *context, int slot, int worker)
{
    return task(context, ((run *)context)->item_in[slot], worker);
}

static csparse_status drain(void *context, int slot)
{
    run *r = context;
    const int item = r->item_in[slot];
    r->broken += !pthread_equal(pthread_self(), r->caller) || item != r->drained;
    r->broken += r->worked[item] != 1;
    if (item == r->drain_fails)
        return fail(CSPARSE_IO_ERROR, "drain %d.", item);
    r->drained++;
    return CSPARSE_OK;
}

static csparse_status run_pipeline(run *r)
{
    const csparse_status status =
        pipeline_run(&(pipeline){fill, work, drain, r, SLOTS, r->threads, r->threads % 2});
    assert_equal(r->broken, 0);
    return status;
}

Test(parallel, loop_runs_each_item_once_on_a_worker_of_its_own)
{
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        run r = new_run(thread_counts[i], NEVER, NEVER, NEVER);
        assert_ok(parallel_for(r.threads, 0, task, &r));
        assert_ok(parallel_for(r.threads, ITEMS, task, &r));
        for (int item = 0; item < ITEMS; item++)
            assert_equal(r.worked[item], 1);
        assert_equal(r.broken, 0);
    }
}

Test(parallel, loop_reports_the_lowest_failure)
{
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        run r = new_run(thread_counts[i], NEVER, 40, NEVER);
        assert_fails(parallel_for(r.threads, ITEMS, task, &r), CSPARSE_CORRUPT, "work 40.");
    }
}

Test(parallel, pipeline_fills_and_drains_in_order_on_the_calling_thread)
{
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        run r = new_run(thread_counts[i], NEVER, NEVER, NEVER);
        assert_ok(run_pipeline(&r));
        assert_equal(r.drained, ITEMS);
    }
}

Test(parallel, pipeline_reports_the_earliest_item_and_drains_all_before_it)
{
    static const struct {
        int fill, work, drain, drained;
        csparse_status status;
        const char *words;
    } cases[] = {{0, NEVER, NEVER, 0, CSPARSE_TRUNCATED, "fill 0."},
                 {40, NEVER, NEVER, 40, CSPARSE_TRUNCATED, "fill 40."},
                 {42, 40, NEVER, 40, CSPARSE_CORRUPT, "work 40."},
                 {NEVER, ITEMS - 1, NEVER, ITEMS - 1, CSPARSE_CORRUPT, "work 299."},
                 {42, 41, 40, 40, CSPARSE_IO_ERROR, "drain 40."}};
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++)
        for (size_t c = 0; c < COUNT_OF(cases); c++) {
            set_case("%d threads, %s", thread_counts[i], cases[c].words);
            run r = new_run(thread_counts[i], cases[c].fill, cases[c].work, cases[c].drain);
            assert_fails(run_pipeline(&r), cases[c].status, cases[c].words);
            assert_equal(r.drained, cases[c].drained);
        }
}

Test(parallel, thread_count_follows_the_option_then_the_environment_then_the_affinity)
{
    setenv("CSPARSE_THREADS", "5", 1);
    assert_equal(cpu_threads(3, 100), 3);
    assert_equal(cpu_threads(0, 100), 5);
    assert_equal(cpu_threads(0, 2), 2);
    assert_equal(cpu_threads(9, 0), 1);
    assert_equal(cpu_threads(1 << 20, 1 << 20), MAX_THREADS);

    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_equal(sched_setaffinity(0, sizeof one, &one), 0);
    setenv("CSPARSE_THREADS", "5 or so", 1);
    assert_equal(cpu_threads(0, 100), 1);
}
