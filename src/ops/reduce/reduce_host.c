/* Reductions on the host. The parts depend on the matrix alone, so the threads change no bit. */
#include "src/base/parallel.h"
#include "src/ops/common/entries.h"
#include "src/ops/reduce/reduce_fold.h"

enum {
    MAX_PARTS = 128
};

typedef struct host_work {
    const reduce_job *job;
    int64_t parts;
    partial of_part[MAX_PARTS]; /* when the whole matrix is one line */
} host_work;

SPECIALIZED partial fold_range(fold how, csparse_type type, const reduce_job *job, int64_t start,
                               int64_t end)
{
    partial so_far = fold_start(how, start);
    for (int64_t entry = start; how != FOLD_NOTHING && entry < end; entry++)
        so_far =
            fold_take(how, type, job, so_far, value_at(job->matrix.values, type, entry), entry);
    return so_far;
}

SPECIALIZED void fold_part(fold how, csparse_type type, host_work *work, int64_t part)
{
    const reduce_job job = *work->job; /* a copy, which no result can be taken to overwrite */
    if (job.whole) {
        work->of_part[part] =
            fold_range(how, type, &job, part_start(job.matrix.nnz, part, work->parts),
                       part_start(job.matrix.nnz, part + 1, work->parts));
        return;
    }
    const int64_t last = part_first_line(&job.matrix, part + 1, work->parts);
    for (int64_t line = part_first_line(&job.matrix, part, work->parts); line < last; line++) {
        const int64_t start = job_start(&job, line), end = job_start(&job, line + 1);
        fold_finish(how, type, &job, line, start, end - start,
                    fold_range(how, type, &job, start, end));
    }
}

SPECIALIZED void fold_part_typed(fold how, host_work *work, int64_t part)
{
    const csparse_type type = work->job->matrix.value_type;
    if (type == CSPARSE_F64)
        fold_part(how, CSPARSE_F64, work, part);
    else if (type == CSPARSE_F32)
        fold_part(how, CSPARSE_F32, work, part);
    else if (type == CSPARSE_C64)
        fold_part(how, CSPARSE_C64, work, part);
    else
        fold_part(how, CSPARSE_C128, work, part);
}

static csparse_status reduce_part(void *context, int64_t part, int worker)
{
    (void)worker;
    host_work *work = context;
    switch (fold_of(work->job->reduction)) {
#define FOLD_CASE(how)                                                                             \
    case how:                                                                                      \
        fold_part_typed(how, work, part);                                                          \
        break;
        EACH_FOLD(FOLD_CASE)
#undef FOLD_CASE
    default:
        fold_part(FOLD_NOTHING, CSPARSE_PATTERN, work, part);
    }
    return CSPARSE_OK;
}

csparse_status reduce_host(const reduce_job *job)
{
    const int64_t nnz = job->matrix.nnz;
    host_work work = {.job = job, .parts = min_i64(nnz / ENTRIES_PER_THREAD + 1, MAX_PARTS)};
    TRY(parallel_for(cpu_threads(0, work.parts), work.parts, reduce_part, &work));
    if (job->whole) {
        const fold how = fold_of(job->reduction);
        partial all = work.of_part[0];
        for (int64_t part = 1; part < work.parts; part++)
            all = fold_join(how, job->matrix.value_type, all, work.of_part[part]);
        fold_finish(how, job->matrix.value_type, job, 0, 0, nnz, all);
    }
    return CSPARSE_OK;
}
