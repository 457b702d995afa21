#include "src/ops/assembly/assemble.h"

#include "src/base/parallel.h"
#include "src/matrix/retype.h"
#include "src/ops/structure/counting_sort.h"
#include "src/ops/structure/merge.h"

enum {
    STRIDE = 16
};

typedef struct triplets {
    entry_batch all;
    size_t value_size;
} triplets;

static void give_triplets(const void *context, int part, int parts, const entry_sink *sink)
{
    const triplets *source = context;
    entry_batch batch = source->all;
    const int64_t first = part_start(batch.count, part, parts);
    batch.count = part_start(batch.count, part + 1, parts) - first;
    if (batch.count == 0)
        return;
    batch.lines = element_at(batch.lines, type_size(batch.line_type), first);
    batch.indices = element_at(batch.indices, type_size(batch.index_type), first);
    batch.values = element_at(batch.values, source->value_size, first);
    sink_take(sink, &batch);
}

SPECIALIZED bool lines_fall(const void *lines, csparse_type type, int64_t count)
{
    int falls = 0;
    for (int64_t first = 1; first < count && !falls; first += BATCH_ENTRIES)
        for (int64_t k = first, end = min_i64(first + BATCH_ENTRIES, count); k < end; k++)
            falls |= index_at(lines, type, k) < index_at(lines, type, k - 1);
    return falls;
}

typedef struct copying {
    csparse_matrix *matrix;
    const triplets *source;
    int parts;
} copying;

/* Sets the offsets of the lines that start among entries [first, end). Counting the entries of
 * earlier lines a few at a time spares a branch on each. */
SPECIALIZED void start_lines(const csparse_matrix *m, const void *lines, csparse_type type,
                             int64_t first, int64_t end)
{
    const int64_t last = end == m->nnz ? matrix_lines(m) : index_at(lines, type, end - 1) - m->base;
    int64_t k = first;
    for (int64_t line = first ? index_at(lines, type, first - 1) - m->base + 1 : 0; line <= last;
         line++) {
        int earlier = STRIDE;
        while (earlier == STRIDE && k + STRIDE <= end) {
            earlier = 0;
            for (int i = 0; i < STRIDE; i++)
                earlier += index_at(lines, type, k + i) < line + m->base;
            k += earlier;
        }
        while (k < end && index_at(lines, type, k) < line + m->base)
            k++;
        index_set(m->offsets, m->offset_type, line, k + m->base);
    }
}

static csparse_status copy_part(void *context, int64_t part, int worker)
{
    (void)worker;
    const copying *job = context;
    const csparse_matrix m = *job->matrix;
    const entry_batch all = job->source->all;
    const size_t width = type_size(m.index_type), size = job->source->value_size;
    const int64_t first = part_start(m.nnz, part, job->parts);
    const int64_t end = part_start(m.nnz, part + 1, job->parts);
    memcpy((char *)m.indices + (size_t)first * width,
           (const char *)all.indices + (size_t)first * width, (size_t)(end - first) * width);
    if (size)
        memcpy(element_at(m.values, size, first), element_at(all.values, size, first),
               (size_t)(end - first) * size);
    if (m.index_type == CSPARSE_I32)
        start_lines(&m, all.lines, CSPARSE_I32, first, end);
    else
        start_lines(&m, all.lines, CSPARSE_I64, first, end);
    return CSPARSE_OK;
}

/* Triplets that come line by line, as many programs make them, need only be copied. */
static csparse_status sort_triplets(csparse_matrix **out, const csparse_info *info,
                                    const triplets *source, int threads)
{
    csparse_info wide = *info;
    info_widen(&wide);
    if (info->nnz == 0 || wide.index_type != info->index_type ||
        (info->index_type == CSPARSE_I32 ? lines_fall(source->all.lines, CSPARSE_I32, info->nnz)
                                         : lines_fall(source->all.lines, CSPARSE_I64, info->nnz)))
        return counting_sort(out, info, give_triplets, source, threads);
    copying job = {.source = source, .parts = cpu_threads(threads, info->nnz / ENTRIES_PER_THREAD)};
    TRY(matrix_allocate(&job.matrix, &wide, csparse_host(NULL)));
    return matrix_publish(out, job.matrix, parallel_for(job.parts, job.parts, copy_part, &job));
}

csparse_status assemble_host(csparse_matrix **out, const csparse_info *info, const void *rows,
                             const void *cols, const void *values, int threads)
{
    *out = NULL;
    const bool by_rows = info->layout == CSPARSE_CSR;
    const triplets source = {.all = {.count = info->nnz,
                                     .lines = by_rows ? rows : cols,
                                     .indices = by_rows ? cols : rows,
                                     .values = values,
                                     .line_type = info->index_type,
                                     .index_type = info->index_type},
                             .value_size = type_size(info->value_type)};
    csparse_matrix *made;
    TRY(sort_triplets(&made, info, &source, threads));
    return matrix_publish(out, made, sort_and_merge(made, threads));
}
