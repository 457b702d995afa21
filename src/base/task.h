/* Work that goes on after its call has returned. Tasks that share a key run in the order in which
 * they were started, on one thread that lives while it has any. */
#ifndef CSPARSE_BASE_TASK_H
#define CSPARSE_BASE_TASK_H

#include "src/base/status.h"

#include <csparse/background.h>

typedef struct task_plan {
    uint64_t key;
    int64_t bytes;    /* that it holds until it is done */
    bool has_handle;  /* else it keeps its own failure, and nobody waits for it */
    bool needs_ranks; /* so an exit cannot wait for it: the other processes may never do their part
                       */
    bool uses_device;
} task_plan;

/* Waits until the bounds of <csparse/background.h> admit the task. Then start it or cancel it. */
csparse_status task_reserve(csparse_task **out, task_plan plan);
void task_start(csparse_task *task, csparse_status (*run)(void *context), void *context);
void task_cancel(csparse_task *task);

/* Whether any task is unfinished. */
bool tasks_exist(void);

/* Waits for those with the key that have been started. Within a task it does nothing. */
void tasks_await(uint64_t key);

/* The same for all that need other ranks. */
void tasks_await_ranks(void);

/* Waits for those that are started and hold memory, and says whether there were any. */
bool tasks_await_memory(void);

/* The option `threads` for work in the background. */
int task_threads(int requested, bool uses_device);

#endif
