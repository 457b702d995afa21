#include "src/ops/product/hot_columns.cuh"

#include "src/ops/structure/key_sort.cuh"

namespace
{

/* Uses are counted down from this, so that the sort puts the most used first. */
constexpr uint32_t MOST_USES = (1 << 24) - 1;

/* About as many as fit shared memory. They stand out if they hold an eighth of the entries. */
constexpr int64_t FEW_COLUMNS = 1 << 14;

template <typename T>
struct copy_element {
    T *to;
    const T *from;
    const uint32_t *columns;

    __device__ void operator()(int64_t i) const
    {
        to[i] = from[columns[i]];
    }
};

} // namespace

csparse_status hot_columns::choose(device_array<uint32_t> &numbers, const row_matrix &matrix,
                                   csparse_type type, void *stream)
{
    const int64_t cols = matrix.cols;
    if (cols > matrix.nnz || cols < 16 * FEW_COLUMNS)
        return CSPARSE_OK;
    const key_sort sort = {cols, MOST_USES};
    size_t sort_bytes;
    TRY(sort.workspace_bytes(&sort_bytes));
    device_array<uint32_t> work;
    TRY(work.allocate_zeroed(4 * cols + divide_up((int64_t)sort_bytes, sizeof(uint32_t)), stream));
    uint32_t *uses = work.data, *order = uses + cols;
    TRY(for_each(matrix.nnz, stream,
                 [=] __device__(int64_t entry) { atomicAdd(&uses[matrix.column(entry)], 1U); }));
    TRY(for_each(cols, stream, [=] __device__(int64_t column) {
        uses[column] = MOST_USES - min(uses[column], MOST_USES);
        order[column] = (uint32_t)column;
    }));
    sort_arrays sorted = {uses, order, order + cols, order + 2 * cols};
    TRY(sort.run(sorted, order + 3 * cols, sort_bytes, stream));

    /* The counts of columns with twice the mean number of uses, and of the entries in the first
     * few. */
    device_array<unsigned long long> counts;
    TRY(counts.allocate_zeroed(2, stream));
    const int64_t least_uses = 2 * matrix.nnz / cols;
    TRY(for_each(min_i64(cols, FEW_COLUMNS), stream,
                 [=, count = counts.data] __device__(int64_t rank) {
                     if (rank == 0)
                         count[0] = keys_up_to(sorted.keys, cols, MOST_USES - least_uses);
                     atomicAdd(&count[1], MOST_USES - sorted.keys[rank]);
                 }));
    int64_t hot, in_few;
    TRY(device_read(&hot, (const int64_t *)counts.data, stream));
    TRY(device_read(&in_few, (const int64_t *)counts.data + 1, stream));
    if (hot == 0 || in_few < matrix.nnz / 8)
        return CSPARSE_OK;
    TRY(columns.allocate(hot));
    TRY(x.allocate(hot * (int64_t)type_size(type)));
    TRY(numbers.allocate(cols));
    return for_each(cols, stream,
                    [=, number = numbers.data, chosen = columns.data] __device__(int64_t rank) {
                        const uint32_t column = sorted.items[rank];
                        number[column] = (uint32_t)(rank < hot ? rank : hot + column);
                        if (rank < hot)
                            chosen[rank] = column;
                    });
}

csparse_status hot_columns::gather(const product_call &call) const
{
    return with_number(call.x.type, [&](auto zero) {
        using T = decltype(zero);
        return for_each(count(), call.stream,
                        copy_element<T>{(T *)x.data, (const T *)call.x.data, columns.data});
    });
}
