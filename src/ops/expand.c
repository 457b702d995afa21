/* A = T for a triangular matrix, and T + S' for a symmetric or Hermitian one, where T is the stored
 * triangle and S is T without its diagonal. Walking T line by line, and giving each entry and then
 * its mirror image, fills every line in ascending order if T's lines ascend. */
#include "src/ops/rearrange.h"

#include "src/ops/group.h"
#include "src/ops/stored_triangle.h"

typedef struct pending {
    const entry_sink *sink;
    entry_batch batch;
    int64_t lines[BATCH_ENTRIES], indices[BATCH_ENTRIES];
    uint8_t values[BATCH_ENTRIES * MAX_VALUE_BYTES];
} pending;

static int64_t count_entries(const stored_triangle *stored)
{
    const csparse_matrix *matrix = stored->matrix;
    int64_t count = stored->ones;
    for (int64_t line = 0; line < matrix_lines(matrix); line++)
        for (int64_t k = line_start(matrix, line), end = line_start(matrix, line + 1); k < end; k++)
            count += copies_of(stored, line + matrix->base,
                               index_at(matrix->indices, matrix->index_type, k));
    return count;
}

SPECIALIZED void give(pending *queue, int64_t line, int64_t index, const void *values, int64_t k,
                      size_t size)
{
    if (queue->batch.count == BATCH_ENTRIES) {
        sink_take(queue->sink, &queue->batch);
        queue->batch.count = 0;
    }
    const int64_t i = queue->batch.count++;
    queue->lines[i] = line;
    queue->indices[i] = index;
    value_copy(queue->values, i, values, k, size);
}

SPECIALIZED void give_line(pending *queue, const stored_triangle *stored, int64_t line, size_t size)
{
    const csparse_matrix *matrix = stored->matrix;
    const int64_t number = line + matrix->base, end = line_start(matrix, line + 1);
    const bool has_one = line < stored->ones;
    if (has_one && !stored->ends_at_diagonal)
        give(queue, number, number, stored->one, 0, size);
    for (int64_t k = line_start(matrix, line); k < end; k++) {
        const int64_t index = index_at(matrix->indices, matrix->index_type, k);
        const int copies = copies_of(stored, number, index);
        if (copies > 0)
            give(queue, number, index, matrix->values, k, size);
        if (copies > 1)
            give(queue, index, number, matrix->values, k, size);
        if (copies > 1 && size && stored->conjugated)
            value_conjugate(queue->values, queue->batch.count - 1, size);
    }
    if (has_one && stored->ends_at_diagonal)
        give(queue, number, number, stored->one, 0, size);
}

static void give_expanded(const void *context, int part, int parts, const entry_sink *sink)
{
    const stored_triangle *stored = context;
    pending queue;
    queue.sink = sink;
    queue.batch = (entry_batch){.lines = queue.lines,
                                .indices = queue.indices,
                                .values = queue.values,
                                .line_type = CSPARSE_I64,
                                .index_type = CSPARSE_I64};
    const int64_t end = part_first_line(stored->matrix, part + 1, parts);
    for (int64_t line = part_first_line(stored->matrix, part, parts); line < end; line++)
        WITH_VALUE_SIZE(stored->value_size, give_line, &queue, stored, line);
    sink_take(sink, &queue.batch);
}

csparse_status expand_host(csparse_matrix **out, const csparse_matrix *matrix, int threads)
{
    csparse_info info = csparse_get_info(matrix);
    const stored_triangle stored = stored_triangle_of(matrix);
    info.nnz = count_entries(&stored);
    info.settings = (csparse_settings){.base = matrix->base};
    return group_entries(out, &info, give_expanded, &stored, threads);
}
