#include "src/ops/assembly/reassemble.h"

#include "src/ops/common/number.cuh"
#include "src/ops/structure/gather_device.cuh"

csparse_status locate_device(int64_t *missing, const locating *job, void *stream)
{
    const locating copy = *job;
    return find_first(missing, copy.positions.count + 1, matrix_place(&copy.matrix, stream),
                      [=] __device__(int64_t t) { return !locate_triplet(&copy, t); });
}

/* One thread adds up each entry, since a floating sum must keep its order. */
template <typename T>
static csparse_status sum_entries(T *sums, const csparse_matrix &by_entry, const T *values,
                                  void *stream)
{
    const csparse_matrix map = by_entry;
    return for_each(map.rows, stream, [=] __device__(int64_t entry) {
        const int64_t first = line_start(&map, entry), end = line_start(&map, entry + 1);
        T sum = first < end ? values[index_at(map.indices, map.index_type, first)] : T{};
        for (int64_t k = first + 1; k < end; k++)
            sum = sum + values[index_at(map.indices, map.index_type, k)];
        sums[entry] = sum;
    });
}

csparse_status reassemble_device(const csparse_assembly *assembly, const void *values, void *stream)
{
    const csparse_matrix *A = assembly->matrix;
    device_visit visit;
    TRY(visit.enter(A->place));
    return with_number(A->value_type, [&](auto zero) {
        using T = decltype(zero);
        return sum_entries((T *)A->values, *assembly->map, (const T *)values, stream);
    });
}
