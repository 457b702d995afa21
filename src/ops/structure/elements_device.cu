/* The operations that treat each element by itself: casts, and the way to and from dense views. */
#include "src/ops/structure/rearrange_device.h"

#include "src/base/cast.h"
#include "src/ops/common/dense_lines.h"
#include "src/ops/structure/gather_device.cuh"

static csparse_status cast_on_device(const csparse_matrix &to, const csparse_matrix &from,
                                     void *stream)
{
    const size_t size = type_size(from.value_type);
    if (to.value_type == from.value_type)
        return device_copy_async(to.values, from.values, (size_t)from.nnz * size, stream);
    int64_t bad;
    TRY(find_first(&bad, from.nnz, matrix_place(&from, stream), [=] __device__(int64_t k) {
        return !scalar_set(to.values, to.value_type, k, scalar_at(from.values, from.value_type, k));
    }));
    if (bad < 0)
        return CSPARSE_OK;
    /* The host words the refusal, by trying that one value. */
    uint64_t value[MAX_VALUE_BYTES / sizeof(uint64_t)], result[COUNT_OF(value)];
    TRY(device_copy_async(value, element_at(from.values, size, bad), size, stream));
    TRY(device_wait(stream));
    return cast_values(result, to.value_type, value, from.value_type, 1, bad);
}

/* The offsets and indices fit, since the shape and nnz do. */
csparse_status retype_device(csparse_matrix **out, const csparse_matrix *matrix,
                             const csparse_info *wanted, void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    matrix_draft draft;
    TRY(matrix_allocate(&draft.matrix, wanted, matrix->place));
    draft.matrix->order = __atomic_load_n(&matrix->order, __ATOMIC_RELAXED);
    const csparse_matrix to = *draft.matrix, from = *matrix;
    TRY(for_each(matrix_lines(matrix) + 1, stream, [=] __device__(int64_t line) {
        index_set(to.offsets, to.offset_type, line, line_start(&from, line) + to.base);
    }));
    TRY(for_each(from.nnz, stream, [=] __device__(int64_t k) {
        index_set(to.indices, to.index_type, k,
                  index_at(from.indices, from.index_type, k) - from.base + to.base);
    }));
    TRY(cast_on_device(to, from, stream));
    return draft.finish(out, stream);
}

csparse_status conjugate_device(csparse_matrix *matrix, void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    void *values = matrix->values;
    const size_t size = type_size(matrix->value_type);
    TRY(for_each(matrix->nnz, stream,
                 [=] __device__(int64_t k) { value_conjugate(values, k, size); }));
    return device_wait(stream);
}

csparse_status scatter_device(csparse_dense out, bool diagonal, const csparse_matrix *matrix,
                              void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    const csparse_matrix m = *matrix;
    const int64_t stretch = out.order == CSPARSE_ROW_MAJOR ? out.cols : out.rows;
    TRY(for_each(out.rows * out.cols, stream, [=] __device__(int64_t k) {
        const uint64_t zero[MAX_VALUE_BYTES / sizeof(uint64_t)] = {};
        move_value(out.data, k / stretch * out.leading + k % stretch, zero, 0, out.type);
    }));
    TRY(for_each(m.nnz, stream, [=] __device__(int64_t k) {
        const candidate entry = stored_entry(m, k);
        move_value(out.data, dense_target(out, diagonal, m.layout, entry.line, entry.index),
                   m.values, k, out.type);
    }));
    return device_wait(stream);
}

csparse_status from_dense_device(csparse_matrix **out, const csparse_info *info,
                                 csparse_dense dense)
{
    device_visit visit;
    TRY(visit.enter(dense.place));
    const csparse_layout layout = info->layout;
    const int64_t across = info_across(info);
    return gather_in_order(
        out, *info, dense.place, dense.rows * dense.cols,
        [=] __device__(int64_t k) {
            const int64_t line = k / across, index = k % across;
            const int64_t position = dense_position(dense, layout, line, index);
            return candidate{!dense_is_zero(dense, position), line, index, dense.data, position};
        },
        [=] __device__(int64_t line) { return line * across; });
}
