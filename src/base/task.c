#include "src/base/task.h"

#include "src/base/arithmetic.h"
#include "src/base/memory.h"
#include "src/base/parallel.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    MOST_TASKS = 1024,
    MOST_HANDLES = 8,
    MOST_HANDLES_FOR_A_KEY = 2,
    MEMORY_SHARE = 4,
    MOST_DEVICE_THREADS = 4
};

struct csparse_task {
    TAILQ_ENTRY(csparse_task) links;
    task_plan plan;
    pid_t process;
    int64_t number; /* in the order of starting, from 1; 0 while it is only reserved */
    csparse_status (*run)(void *context);
    void *context;
    bool is_done;
    bool ends_thread; /* it was its thread's last, and whoever frees it joins that */
    pthread_t thread;
    failure outcome;
};

TAILQ_HEAD(task_list, csparse_task);

/* The lock guards these, and every task but for its outcome. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct task_list unfinished = TAILQ_HEAD_INITIALIZER(unfinished);
static struct task_list unclaimed = TAILQ_HEAD_INITIALIZER(unclaimed); /* done, with a handle */
static struct task_list spent = TAILQ_HEAD_INITIALIZER(spent);         /* done, with none */
static int64_t started;

static _Atomic int unfinished_count;
static _Thread_local bool is_in_task;

static void free_task(csparse_task *task)
{
    if (task->ends_thread)
        pthread_join(task->thread, NULL);
    free(task);
}

static void unlock_and_reap(void)
{
    struct task_list own = TAILQ_HEAD_INITIALIZER(own);
    TAILQ_CONCAT(&own, &spent, links);
    pthread_mutex_unlock(&lock);
    for (csparse_task *task = TAILQ_FIRST(&own), *next; task; task = next) {
        next = TAILQ_NEXT(task, links);
        free_task(task);
    }
}

typedef bool task_test(const csparse_task *task, uint64_t key);

/* The earliest that was started, is not done and passes the test. */
static csparse_task *find_started(task_test *test, uint64_t key)
{
    for (csparse_task *task = TAILQ_FIRST(&unfinished); task; task = TAILQ_NEXT(task, links))
        if (task->number && test(task, key))
            return task;
    return NULL;
}

static bool await_started(task_test *test, uint64_t key)
{
    if (is_in_task)
        return false;
    pthread_mutex_lock(&lock);
    const int64_t last = started;
    bool waited = false;
    for (const csparse_task *task; (task = find_started(test, key)) && task->number <= last;) {
        pthread_cond_wait(&changed, &lock);
        waited = true;
    }
    unlock_and_reap();
    return waited;
}

static bool has_key(const csparse_task *task, uint64_t key)
{
    return task->plan.key == key;
}

static bool needs_ranks(const csparse_task *task, uint64_t wanted)
{
    return task->plan.needs_ranks == wanted;
}

static bool holds_more(const csparse_task *task, uint64_t bytes)
{
    return (uint64_t)task->plan.bytes > bytes;
}

bool tasks_exist(void)
{
    return unfinished_count > 0;
}

void tasks_await(uint64_t key)
{
    (void)await_started(has_key, key);
}

void tasks_await_ranks(void)
{
    (void)await_started(needs_ranks, true);
}

bool tasks_await_memory(void)
{
    return await_started(holds_more, 0);
}

/* ---- Exit and fork. ---- */

static bool for_exit[2]; /* whether the handler is set: for the host, and after CUDA's */

static void finish_at_exit(void)
{
    static int64_t told; /* this may run more than once */
    (void)await_started(needs_ranks, false);
    pthread_mutex_lock(&lock);
    for_exit[0] = for_exit[1] = false; /* a later handler may start a task, which sets ours again */
    for (csparse_task *task = TAILQ_FIRST(&unclaimed); task; task = TAILQ_NEXT(task, links)) {
        if (task->outcome.status != CSPARSE_OK && task->number > told)
            (void)dprintf(STDERR_FILENO,
                          "libcsparse: a task that was never waited for failed: %s\n",
                          task->outcome.message);
        if (task->ends_thread)
            pthread_join(task->thread, NULL);
        task->ends_thread = false;
    }
    told = started;
    pthread_mutex_unlock(&lock);
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

static void in_child(void)
{
    TAILQ_INIT(&unfinished);
    TAILQ_INIT(&unclaimed);
    TAILQ_INIT(&spent);
    unfinished_count = 0;
    pthread_cond_init(&changed, NULL);
    pthread_mutex_unlock(&lock);
}

/* Handlers run last to first, so ours must be set after CUDA's to run while CUDA still works. */
static csparse_status set_handlers(bool uses_device)
{
    static bool for_fork;
    for_fork = for_fork || pthread_atfork(before_fork, after_fork, in_child) == 0;
    for_exit[uses_device] = for_exit[uses_device] || atexit(finish_at_exit) == 0;
    return for_fork && for_exit[uses_device]
               ? CSPARSE_OK
               : fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate the handlers for exit and fork");
}

/* ---- Starting. ---- */

static bool is_admitted(task_plan plan)
{
    int handles = 0, handles_for_key = 0;
    int64_t bytes = 0;
    for (const csparse_task *task = TAILQ_FIRST(&unfinished); task;
         task = TAILQ_NEXT(task, links)) {
        handles += task->plan.has_handle;
        handles_for_key += task->plan.has_handle && task->plan.key == plan.key;
        bytes += task->plan.bytes;
    }
    return unfinished_count < MOST_TASKS && handles < MOST_HANDLES &&
           handles_for_key < MOST_HANDLES_FOR_A_KEY &&
           (bytes == 0 || plan.bytes == 0 ||
            bytes + plan.bytes <= csparse_host_memory() / MEMORY_SHARE);
}

csparse_status task_reserve(csparse_task **out, task_plan plan)
{
    *out = NULL;
    if (is_in_task)
        return fail(CSPARSE_BAD_ARGUMENT, "a background task's callback cannot start another");
    csparse_task *task = memory_zeroed(1, sizeof *task);
    if (!task)
        return CSPARSE_OUT_OF_MEMORY;
    task->plan = plan;
    task->process = getpid();
    pthread_mutex_lock(&lock);
    const csparse_status status = set_handlers(plan.uses_device);
    while (status == CSPARSE_OK && !is_admitted(plan))
        pthread_cond_wait(&changed, &lock);
    TAILQ_INSERT_TAIL(&unfinished, task, links);
    unfinished_count++;
    unlock_and_reap();
    if (status == CSPARSE_OK)
        *out = task;
    else
        task_cancel(task);
    return status;
}

static void take_out(csparse_task *task)
{
    TAILQ_REMOVE(&unfinished, task, links);
    unfinished_count--;
    pthread_cond_broadcast(&changed);
}

void task_cancel(csparse_task *task)
{
    if (!task)
        return;
    pthread_mutex_lock(&lock);
    take_out(task);
    pthread_mutex_unlock(&lock);
    free(task);
}

/* Runs this task, and then each that waits behind it. */
static void work_from(csparse_task *task, bool is_own_thread)
{
    is_in_task = true;
    for (csparse_task *next; task; task = next) {
        failure_keep(&task->outcome, task->run(task->context));
        pthread_mutex_lock(&lock);
        take_out(task);
        next = find_started(has_key, task->plan.key);
        task->is_done = true;
        task->ends_thread = !next && is_own_thread;
        task->thread = pthread_self();
        TAILQ_INSERT_TAIL(task->plan.has_handle ? &unclaimed : &spent, task, links);
        pthread_mutex_unlock(&lock);
    }
    is_in_task = false;
}

static void *thread_main(void *task)
{
    work_from(task, true);
    return NULL;
}

void task_start(csparse_task *task, csparse_status (*run)(void *context), void *context)
{
    pthread_mutex_lock(&lock);
    const bool has_thread = find_started(has_key, task->plan.key) != NULL;
    task->run = run;
    task->context = context;
    task->number = ++started;
    TAILQ_REMOVE(&unfinished, task, links);
    TAILQ_INSERT_TAIL(&unfinished, task, links);
    pthread_mutex_unlock(&lock);
    pthread_t thread;
    if (!has_thread && !thread_start(&thread, thread_main, task))
        work_from(task, false);
}

int task_threads(int requested, bool uses_device)
{
    const int half = (int)max_i64(cpu_threads(0, MAX_THREADS) / 2, 1);
    return requested ? requested : uses_device ? (int)min_i64(half, MOST_DEVICE_THREADS) : half;
}

/* ---- Handles. ---- */

int csparse_task_is_done(const csparse_task *task)
{
    if (!task || task->process != getpid())
        return 1;
    pthread_mutex_lock(&lock);
    const bool is_done = task->is_done;
    pthread_mutex_unlock(&lock);
    return is_done;
}

csparse_status csparse_task_wait(csparse_task *task)
{
    if (!task)
        return CSPARSE_OK;
    if (task->process != getpid())
        return fail(CSPARSE_BAD_ARGUMENT, "the task belongs to the process that forked this one");
    pthread_mutex_lock(&lock);
    while (!task->is_done)
        pthread_cond_wait(&changed, &lock);
    TAILQ_REMOVE(&unclaimed, task, links);
    unlock_and_reap();
    const csparse_status status = failure_repeat(&task->outcome);
    free_task(task);
    return status;
}
