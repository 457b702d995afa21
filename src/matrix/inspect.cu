#include "src/matrix/inspect.h"

#include "src/matrix/each_entry.cuh"

csparse_status inspect_array(int64_t *out, const csparse_matrix *matrix, array_id array,
                             void *stream)
{
    const csparse_info info = csparse_get_info(matrix);
    const int64_t lines = info_lines(&info), across = info_across(&info), nnz = info.nnz;
    const int base = matrix->base;
    const void *data = matrix_array(matrix, array);
    const csparse_type type = array_type(&info, array);
    const csparse_place place = matrix_place(matrix, stream);
    if (array == ARRAY_INDICES)
        return find_first(out, nnz, place, [=] __device__(int64_t i) {
            return !index_is_valid(index_at(data, type, i), across, base);
        });
    return find_first(out, lines + 1, place, [=] __device__(int64_t i) {
        const int64_t before = i ? index_at(data, type, i - 1) : base;
        return !offset_is_valid(index_at(data, type, i), before, i, lines, nnz, base);
    });
}

static csparse_status note_disorder(lowest_found found, const csparse_matrix &m, void *stream)
{
    return for_each_entry(m, stream, [=] __device__(int64_t line, int64_t k) {
        if (index_at(m.offsets, m.offset_type, line) - m.base != k &&
            index_at(m.indices, m.index_type, k) <= index_at(m.indices, m.index_type, k - 1))
            found.note(k);
    });
}

csparse_status inspect_order(int64_t *out, const csparse_matrix *matrix, void *stream)
{
    return find_lowest(out, matrix_place(matrix, stream),
                       [&](lowest_found found) { return note_disorder(found, *matrix, stream); });
}
