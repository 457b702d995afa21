#include "src/matrix/inspect.h"

#include "src/device/launch.cuh"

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

csparse_status inspect_order(int64_t *out, const csparse_matrix *matrix, void *stream)
{
    const csparse_matrix m = *matrix;
    const int64_t lines = m.layout == CSPARSE_CSR ? m.rows : m.cols;
    return find_first(out, m.nnz, matrix_place(matrix, stream), [=] __device__(int64_t i) {
        if (i == 0 ||
            index_at(m.indices, m.index_type, i) > index_at(m.indices, m.index_type, i - 1))
            return false;
        const int64_t line = line_of_entry(m.offsets, m.offset_type, lines, m.base, i);
        return index_at(m.offsets, m.offset_type, line) - m.base != i;
    });
}
