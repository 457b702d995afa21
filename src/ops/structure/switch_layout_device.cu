/* Entry (line, index) of one layout is entry (index, line) of the other, so a stable sort of the
 * entries by index turns one into the other. */
#include "src/ops/structure/rearrange_device.h"

#include "src/ops/structure/gather_device.cuh"

namespace
{

constexpr int BATCH = 4;

/* A complex value, aligned like its parts. */
template <typename Part>
struct two_parts {
    Part parts[2];
};

/* A block takes neighbouring places, whose sources then tend to share the caches. */
template <typename To, typename From>
__global__ void permute_kernel(To *to, const From *from, const uint32_t *order, uint32_t count)
{
    const uint32_t first = blockIdx.x * BATCH * BLOCK_THREADS + threadIdx.x;
    From moved[BATCH];
#pragma unroll
    for (int b = 0; b < BATCH; b++)
        moved[b] = from[order[min(first + b * BLOCK_THREADS, count - 1)]];
#pragma unroll
    for (int b = 0; b < BATCH; b++)
        if (first + b * BLOCK_THREADS < count)
            to[first + b * BLOCK_THREADS] = moved[b];
}

/* to[k] = from[order[k]] */
template <typename To, typename From = To>
csparse_status permute(void *to, const void *from, const uint32_t *order, int64_t count,
                       void *stream)
{
    return launch_blocks(permute_kernel<To, From>, divide_up(count, BATCH * BLOCK_THREADS),
                         BLOCK_THREADS, 0, stream, (To *)to, (const From *)from, order,
                         (uint32_t)count);
}

auto permute_for(csparse_type type)
{
    const size_t size = type_size(type);
    return size == 16            ? permute<two_parts<uint64_t>>
           : type == CSPARSE_C64 ? permute<two_parts<uint32_t>>
           : size == 8           ? permute<uint64_t>
           : size == 4           ? permute<uint32_t>
           : size == 2           ? permute<uint16_t>
                                 : permute<uint8_t>;
}

/* For counts that fit 32 bits. The sort needs four arrays of them. Device memory is slow to
 * allocate, so the result's own arrays serve as those that they have the room for. */
csparse_status switch_narrow(const csparse_matrix &to, const csparse_matrix &from, void *stream)
{
    const int64_t nnz = from.nnz, lines = matrix_lines(&to);
    key_sort sort = {nnz, lines - 1};
    size_t sort_bytes;
    TRY(sort.workspace_bytes(&sort_bytes));
    const bool has_room = type_size(to.value_type) >= 2 * sizeof(uint32_t);
    const int64_t own = (has_room ? 1 : 3) * nnz;
    device_array<uint32_t> work;
    TRY(work.allocate(own + divide_up((int64_t)sort_bytes, sizeof(uint32_t))));
    uint32_t *order = work.data, *keys = has_room ? (uint32_t *)to.values : order + nnz;
    sort_arrays arrays = {keys, order, keys + nnz, (uint32_t *)to.indices};
    if (sort.likely_swaps())
        std::swap(arrays.items, arrays.spare_items);
    TRY(for_each(nnz, stream, [=] __device__(int64_t k) {
        arrays.keys[k] = (uint32_t)(index_at(from.indices, from.index_type, k) - from.base);
        arrays.items[k] = (uint32_t)k;
    }));
    TRY(sort.run(arrays, work.data + own, sort_bytes, stream));
    if (arrays.items != order)
        TRY(device_copy_async(order, arrays.items, (size_t)nnz * sizeof *order, stream));

    TRY(for_each(lines + 1, stream, [=] __device__(int64_t line) {
        index_set(to.offsets, to.offset_type, line,
                  keys_up_to(arrays.keys, nnz, line - 1) + to.base);
    }));
    TRY(for_each_entry(from, stream, [=] __device__(int64_t line, int64_t k) {
        keys[k] = (uint32_t)line + to.base;
    }));
    TRY((to.index_type == CSPARSE_I32
             ? permute<uint32_t>
             : permute<uint64_t, uint32_t>)(to.indices, keys, order, nnz, stream));
    return to.values ? permute_for(to.value_type)(to.values, from.values, order, nnz, stream)
                     : CSPARSE_OK;
}

} // namespace

csparse_status switch_layout_device(csparse_matrix **out, const csparse_matrix *matrix,
                                    void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    const csparse_matrix m = *matrix;
    const csparse_place place = matrix_place(matrix, stream);
    csparse_info info = csparse_get_info(matrix);
    info.layout = info.layout == CSPARSE_CSR ? CSPARSE_CSC : CSPARSE_CSR;
    if (m.nnz == 0 || max_i64(m.nnz, max_i64(m.rows, m.cols)) >= 1 << 30)
        return gather_sorted(out, info, place, within_line::as_given, m.nnz,
                             [=] __device__(int64_t k) {
                                 const candidate entry = stored_entry(m, k);
                                 return candidate{true, entry.index, entry.line, m.values, k};
                             });
    matrix_draft draft;
    TRY(draft.allocate(info, m.nnz, place));
    TRY(switch_narrow(*draft.matrix, m, stream));
    return draft.finish(out, stream);
}
