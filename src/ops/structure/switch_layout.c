/* Entry (line, index) of one layout is entry (index, line) of the other. */
#include "src/ops/structure/rearrange.h"

#include "src/ops/structure/counting_sort.h"

/* numbers[i] = the line of entry first + i, with the base. `line` is at or before the first one's;
 * returns the last one's. */
SPECIALIZED int64_t number_lines(void *numbers, csparse_type type, const csparse_matrix *matrix,
                                 int64_t line, int64_t first, int64_t count)
{
    for (int64_t i = 0;; line++) {
        const int64_t end = min_i64(line_start(matrix, line + 1) - first, count);
        const int64_t number = line + matrix->base;
        for (; i < end; i++)
            index_set(numbers, type, i, number);
        if (i == count)
            return line;
    }
}

static void give_switched(const void *context, int part, int parts, const entry_sink *sink)
{
    const csparse_matrix *matrix = context;
    const size_t width = type_size(matrix->index_type), size = type_size(matrix->value_type);
    const int64_t end = line_start(matrix, part_first_line(matrix, part + 1, parts));
    int64_t line = part_first_line(matrix, part, parts);
    int64_t numbers[BATCH_ENTRIES];
    entry_batch batch = {.indices = numbers,
                         .line_type = matrix->index_type,
                         .index_type = sink->matrix->index_type};
    for (int64_t first = line_start(matrix, line); first < end; first += batch.count) {
        batch.count = min_i64(BATCH_ENTRIES, end - first);
        batch.lines = element_at(matrix->indices, width, first);
        batch.values = element_at(matrix->values, size, first);
        if (!sink->counting)
            line = batch.index_type == CSPARSE_I32
                       ? number_lines(numbers, CSPARSE_I32, matrix, line, first, batch.count)
                       : number_lines(numbers, CSPARSE_I64, matrix, line, first, batch.count);
        sink_take(sink, &batch);
    }
}

csparse_status switch_layout_host(csparse_matrix **out, const csparse_matrix *matrix, int threads)
{
    csparse_info info = csparse_get_info(matrix);
    info.layout = info.layout == CSPARSE_CSR ? CSPARSE_CSC : CSPARSE_CSR;
    return counting_sort(out, &info, give_switched, matrix, threads);
}
