/* Each part of the source counts its entries per line. The running sum, over lines and then over
 * parts, tells each part where its entries go, so no two threads write to one place and the result
 * is the same for any number of parts. */
#include "src/ops/structure/counting_sort.h"

#include "src/base/memory.h"
#include "src/base/parallel.h"
#include "src/matrix/retype.h"

enum {
    LOOK_AHEAD = 16 /* entries between asking for a cache line and writing to it */
};

typedef struct sorting {
    csparse_matrix *matrix;
    entry_source source;
    const void *context;
    int parts;
    bool counting;
    void *cursors[MAX_THREADS]; /* [parts][lines] */
} sorting;

SPECIALIZED void count_batch(void *counts, csparse_type offset_type, entry_batch batch, int base)
{
    for (int64_t k = 0; k < batch.count; k++) {
        const int64_t line = index_at(batch.lines, batch.line_type, k) - base;
        index_set(counts, offset_type, line, index_at(counts, offset_type, line) + 1);
    }
}

SPECIALIZED void place_batch(const entry_sink *sink, csparse_type offset_type,
                             csparse_type index_type, entry_batch batch, size_t size)
{
    void *cursors = sink->cursors, *indices = sink->matrix->indices, *values = sink->matrix->values;
    const int64_t base = sink->matrix->base;
    for (int64_t k = 0; k < batch.count; k++) {
        if (k + LOOK_AHEAD < batch.count) {
            const int64_t later = index_at(batch.lines, batch.line_type, k + LOOK_AHEAD) - base;
            const int64_t place = index_at(cursors, offset_type, later) - base;
            __builtin_prefetch(element_at(indices, index_type == CSPARSE_I32 ? 4 : 8, place), 1);
            if (size)
                __builtin_prefetch(element_at(values, size, place), 1);
        }
        const int64_t line = index_at(batch.lines, batch.line_type, k) - base;
        const int64_t cursor = index_at(cursors, offset_type, line);
        index_set(cursors, offset_type, line, cursor + 1);
        index_set(indices, index_type, cursor - base, index_at(batch.indices, batch.index_type, k));
        value_copy(values, cursor - base, batch.values, k, size);
    }
}

SPECIALIZED void take_batch(const entry_sink *sink, csparse_type offset_type,
                            csparse_type index_type, entry_batch batch)
{
    const size_t size = type_size(sink->matrix->value_type);
    if (sink->counting)
        count_batch(sink->cursors, offset_type, batch, sink->matrix->base);
    else
        WITH_VALUE_SIZE(size, place_batch, sink, offset_type, index_type, batch);
}

void sink_take(const entry_sink *sink, const entry_batch *batch)
{
    const csparse_matrix *matrix = sink->matrix;
    if (matrix->offset_type == CSPARSE_I32 && batch->line_type == CSPARSE_I32 &&
        batch->index_type == CSPARSE_I32) {
        entry_batch narrow = *batch;
        narrow.line_type = narrow.index_type = CSPARSE_I32; /* now known to the compiler */
        take_batch(sink, CSPARSE_I32, CSPARSE_I32, narrow);
    } else {
        take_batch(sink, matrix->offset_type, matrix->index_type, *batch);
    }
}

static csparse_status run_part(void *context, int64_t part, int worker)
{
    (void)worker;
    const sorting *job = context;
    const entry_sink sink = {job->matrix, job->cursors[part], job->counting};
    if (job->counting)
        memset(sink.cursors, 0,
               (size_t)matrix_lines(job->matrix) * type_size(job->matrix->offset_type));
    job->source(job->context, (int)part, job->parts, &sink);
    return CSPARSE_OK;
}

static void counts_to_cursors(const sorting *job)
{
    const csparse_type type = job->matrix->offset_type;
    const int64_t lines = matrix_lines(job->matrix);
    int64_t next = job->matrix->base;
    index_set(job->matrix->offsets, type, 0, next);
    for (int64_t line = 0; line < lines; line++)
        for (int part = 0; part < job->parts; part++) {
            const int64_t count = index_at(job->cursors[part], type, line);
            index_set(job->cursors[part], type, line, next);
            next += count;
        }
}

static csparse_status fill_matrix(sorting *job)
{
    const int64_t lines = matrix_lines(job->matrix);
    const size_t width = type_size(job->matrix->offset_type);
    void *spare = memory_new((size_t)(lines * (job->parts - 1)), width);
    if (!spare)
        return CSPARSE_OUT_OF_MEMORY;
    for (int part = 0; part < job->parts - 1; part++)
        job->cursors[part] = element_at(spare, width, part * lines);
    /* The last part's cursors stop at the ends of the lines, which are the offsets. */
    job->cursors[job->parts - 1] = element_at(job->matrix->offsets, width, 1);

    job->counting = true;
    csparse_status status = parallel_for(job->parts, job->parts, run_part, job);
    if (status == CSPARSE_OK) {
        counts_to_cursors(job);
        job->counting = false;
        status = parallel_for(job->parts, job->parts, run_part, job);
    }
    free(spare);
    return status;
}

csparse_status counting_sort(csparse_matrix **out, const csparse_info *info, entry_source source,
                             const void *context, int threads)
{
    *out = NULL;
    csparse_info wide = *info;
    info_widen(&wide);
    /* Each further part costs a cursor per line; together they stay under half the entries. */
    const int64_t affordable = 1 + info->nnz / 2 / max_i64(info_lines(info), 1);
    sorting job = {.source = source,
                   .context = context,
                   .parts =
                       cpu_threads(threads, min_i64(affordable, info->nnz / ENTRIES_PER_THREAD))};
    TRY(matrix_allocate(&job.matrix, &wide, csparse_host(NULL)));
    const csparse_status status = fill_matrix(&job);
    return matrix_publish(out, job.matrix, status);
}
