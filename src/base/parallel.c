#include "src/base/parallel.h"

#include "src/base/arithmetic.h"
#include "src/base/memory.h"

#include <signal.h>
#include <stdatomic.h>

/* What the threads of one call share. Items below `claimed` have gone to a worker. */
typedef struct team {
    pthread_mutex_t lock;
    pthread_cond_t work_ready, work_done;
    parallel_task task;
    void *context;
    int64_t offered, claimed;
    bool closed;    /* no more items will be offered */
    bool *finished; /* [slots], for a pipeline */
    int slots;
    int64_t failed_item; /* the lowest so far, or INT64_MAX */
    failure outcome;
    atomic_int next_worker;
    int started;
    pthread_t threads[MAX_THREADS];
} team;

static void team_init(team *t, parallel_task task, void *context, int64_t items)
{
    *t = (team){.lock = PTHREAD_MUTEX_INITIALIZER,
                .work_ready = PTHREAD_COND_INITIALIZER,
                .work_done = PTHREAD_COND_INITIALIZER,
                .task = task,
                .context = context,
                .offered = items,
                .failed_item = INT64_MAX,
                .next_worker = 1};
}

/* The lock is held for this and the next two functions. */
static void note_result(team *t, int64_t item, csparse_status status)
{
    if (status == CSPARSE_OK || item >= t->failed_item)
        return;
    t->failed_item = item;
    failure_keep(&t->outcome, status);
}

static bool has_work(const team *t)
{
    return t->claimed < min_i64(t->offered, t->failed_item);
}

static void work_once(team *t, int worker)
{
    const int64_t item = t->claimed++;
    pthread_mutex_unlock(&t->lock);
    const csparse_status status = t->task(t->context, item, worker);
    pthread_mutex_lock(&t->lock);
    note_result(t, item, status);
    if (t->finished) {
        t->finished[item % t->slots] = true;
        pthread_cond_signal(&t->work_done);
    }
}

static void *worker_main(void *argument)
{
    team *t = argument;
    const int worker = atomic_fetch_add(&t->next_worker, 1);
    pthread_mutex_lock(&t->lock);
    while (has_work(t) || !t->closed) {
        if (has_work(t))
            work_once(t, worker);
        else
            pthread_cond_wait(&t->work_ready, &t->lock);
    }
    pthread_mutex_unlock(&t->lock);
    return NULL;
}

bool thread_start(pthread_t *out, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    /* A fault in a worker must still reach the program's own handler. */
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(out, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void start_worker(team *t)
{
    t->started += thread_start(&t->threads[t->started], worker_main, t);
}

/* Entered with the lock held. */
static csparse_status team_finish(team *t)
{
    t->closed = true;
    pthread_cond_broadcast(&t->work_ready);
    pthread_mutex_unlock(&t->lock);
    for (int i = 0; i < t->started; i++)
        pthread_join(t->threads[i], NULL);
    pthread_cond_destroy(&t->work_ready);
    pthread_cond_destroy(&t->work_done);
    pthread_mutex_destroy(&t->lock);
    return failure_repeat(&t->outcome);
}

csparse_status parallel_for(int threads, int64_t items, parallel_task task, void *context)
{
    if (threads <= 1 || items <= 1) {
        for (int64_t item = 0; item < items; item++)
            TRY(task(context, item, 0));
        return CSPARSE_OK;
    }
    team t;
    team_init(&t, task, context, items);
    t.closed = true;
    for (int64_t i = 1; i < min_i64(min_i64(threads, items), MAX_THREADS); i++)
        start_worker(&t);
    pthread_mutex_lock(&t.lock);
    while (has_work(&t))
        work_once(&t, 0);
    return team_finish(&t);
}

static csparse_status work_in_slot(void *context, int64_t item, int worker)
{
    const pipeline *stages = context;
    return stages->work(stages->context, (int)(item % stages->slots), worker);
}

static csparse_status run_alone(const pipeline *stages)
{
    for (;;) {
        bool filled = false;
        TRY(stages->fill(stages->context, 0, &filled));
        if (!filled)
            return CSPARSE_OK;
        TRY(stages->work(stages->context, 0, 0));
        if (stages->drain)
            TRY(stages->drain(stages->context, 0));
    }
}

/* Fills the next slot, outside the lock. Returns whether the input goes on. */
static bool fill_once(team *t, const pipeline *stages)
{
    const int64_t item = t->offered;
    bool filled = false;
    pthread_mutex_unlock(&t->lock);
    const csparse_status status = stages->fill(stages->context, (int)(item % t->slots), &filled);
    pthread_mutex_lock(&t->lock);
    note_result(t, item, status);
    if (status != CSPARSE_OK || !filled)
        return false;
    t->offered++;
    pthread_cond_signal(&t->work_ready);
    if (item + 1 < min_i64(stages->threads, MAX_THREADS)) {
        pthread_mutex_unlock(&t->lock);
        start_worker(t);
        pthread_mutex_lock(&t->lock);
    }
    return true;
}

static void drain_once(team *t, const pipeline *stages, int64_t item)
{
    t->finished[item % t->slots] = false;
    if (!stages->drain)
        return;
    pthread_mutex_unlock(&t->lock);
    const csparse_status status = stages->drain(stages->context, (int)(item % t->slots));
    pthread_mutex_lock(&t->lock);
    note_result(t, item, status);
}

csparse_status pipeline_run(const pipeline *stages)
{
    if (stages->threads <= 1 || stages->slots <= 1)
        return run_alone(stages);
    pipeline shared = *stages;
    team t;
    team_init(&t, work_in_slot, &shared, 0);
    t.slots = stages->slots;
    t.finished = memory_zeroed((size_t)t.slots, sizeof *t.finished);
    if (!t.finished)
        return CSPARSE_OUT_OF_MEMORY;

    /* The caller keeps the workers fed first, and works itself only with nothing else to do. */
    bool more = true;
    int64_t drained = 0;
    pthread_mutex_lock(&t.lock);
    while (drained < t.failed_item && (more || drained < t.offered)) {
        if (more && t.failed_item == INT64_MAX && t.offered - drained < t.slots)
            more = fill_once(&t, stages);
        else if (t.finished[drained % t.slots])
            drain_once(&t, stages, drained++);
        else if (has_work(&t) && !(stages->drain_is_slow && t.started > 0))
            work_once(&t, 0);
        else
            pthread_cond_wait(&t.work_done, &t.lock);
    }
    const csparse_status status = team_finish(&t);
    free(t.finished);
    return status;
}
