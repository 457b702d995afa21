#include "serialize/step.h"

#include "src/base/cpu.h"
#include "src/base/task.h"

typedef struct later_step {
    step s;
    snapshot taken;
    char *label_room[];
} later_step;

csparse_status earlier_failure(const csparse_writer *w)
{
    return __atomic_load_n(&w->has_failed, __ATOMIC_ACQUIRE) ? failure_repeat(&w->first_failure)
                                                             : CSPARSE_OK;
}

csparse_status after_writing(csparse_writer *w, csparse_status status)
{
    if (status == CSPARSE_OK)
        return status;
    if (!w->has_failed) {
        failure_keep(&w->first_failure, status);
        output_abandon(&w->file);
        (void)failure_repeat(&w->first_failure);
        __atomic_store_n(&w->has_failed, true, __ATOMIC_RELEASE);
    }
    return at_endpoint(&w->to, status);
}

void steps_await(const csparse_writer *w)
{
    if (w->usual.background)
        tasks_await(w->key);
}

static csparse_status run_step(const step *s, csparse_status so_far)
{
    csparse_writer *w = s->w;
    output_begin_call(&w->file, &s->options);
    const int outer = cpu_exchange_threads(s->options.threads);
    if (so_far == CSPARSE_OK)
        so_far = output_check(&w->file);
    const csparse_status status = s->run(s, w->has_failed ? earlier_failure(w) : so_far);
    cpu_exchange_threads(outer);
    return after_writing(w, status);
}

static csparse_status run_later(void *context)
{
    later_step *later = context;
    const csparse_status status =
        run_step(&later->s, snapshot_await(&later->taken, &later->s.options.stream));
    snapshot_free(&later->taken);
    free(later);
    return status;
}

static csparse_place place_of(const step *s)
{
    return s->matrix ? s->matrix->place : s->dense.place;
}

static csparse_status take_snapshot(later_step *later)
{
    step *s = &later->s;
    const int outer = cpu_exchange_threads(s->options.threads);
    const csparse_status status =
        s->matrix ? snapshot_matrix(&later->taken, s->matrix, s->options.stream)
                  : snapshot_dense(&later->taken, s->dense, &s->w->spares, s->options.stream);
    cpu_exchange_threads(outer);
    s->options.threads = task_threads(s->options.threads, on_device(place_of(s)));
    s->matrix = later->taken.matrix;
    s->dense = later->taken.dense;
    return status;
}

static csparse_status prepare_for_later(ready_step *out, step s)
{
    const label given = {s.options.name, s.options.metadata};
    const int64_t bytes = s.matrix ? s.matrix->nnz * (int64_t)type_size(s.matrix->value_type)
                                   : s.dense.rows * s.dense.cols * (int64_t)type_size(s.dense.type);
    TRY(task_reserve(&out->task, (task_plan){s.w->key, bytes, s.is_commit, s.w->team != NULL,
                                             on_device(place_of(&s))}));
    if (!(out->later = memory_zeroed(1, sizeof *out->later + label_bytes(given))))
        return CSPARSE_OUT_OF_MEMORY;
    const label copy = label_copy(out->later->label_room, given);
    s.options.name = copy.name;
    s.options.metadata = copy.metadata;
    out->later->s = s;
    return s.is_commit ? CSPARSE_OK : take_snapshot(out->later);
}

csparse_status step_prepare(ready_step *out, step s)
{
    *out = (ready_step){.now = s};
    if (!s.w->usual.background)
        return s.is_commit ? CSPARSE_OK : place_await(place_of(&s), &out->now.options.stream);
    const csparse_status status = prepare_for_later(out, s);
    if (status != CSPARSE_OK)
        step_cancel(out);
    return status;
}

void step_cancel(ready_step *ready)
{
    if (ready->later)
        snapshot_free(&ready->later->taken);
    free(ready->later);
    task_cancel(ready->task);
    *ready = (ready_step){0};
}

csparse_status step_launch(csparse_task **out, ready_step *ready)
{
    if (!ready->later)
        return run_step(&ready->now, CSPARSE_OK);
    task_start(ready->task, run_later, ready->later);
    if (out)
        *out = ready->task;
    return ready->now.is_commit && !out ? csparse_task_wait(ready->task) : CSPARSE_OK;
}
