/* The product with the sliced copy. */
#include "src/ops/product/product_sliced.cuh"

namespace
{

/* Enough to pay for a block's copy of the code tables, and few enough to balance the load. */
constexpr int SLICES_PER_WARP = 4;
constexpr int WARPS = BLOCK_THREADS / SLICE_ROWS;

template <typename T>
struct code_tables {
    int32_t distances[MOST_CODES];
    T values[MOST_CODES];
};

/* Entries past the row's end are never multiplied: a padded zero would turn an infinity into NaN.
 */
template <typename T, typename Index, bool CODED>
__device__ T row_sum(const code_tables<T> &tables, const code_quad<Index> *indices,
                     const void *values, int64_t first_quad, int length, const T *x_at_row)
{
    const int lane = threadIdx.x % SLICE_ROWS;
    indices += first_quad * SLICE_ROWS + lane;
    const auto *codes = (const code_quad<uint8_t> *)values + first_quad * SLICE_ROWS + lane;
    const T *plain = (const T *)values + first_quad * QUAD * SLICE_ROWS + lane;

    T sum{};
    code_quad<Index> next_index = {};
    code_quad<uint8_t> next_code = {};
    const auto fetch = [&] {
        next_index = stream_load(indices);
        if (CODED)
            next_code = stream_load(codes);
    };
    if (length > 0)
        fetch();
    for (; length > 0; length -= QUAD, plain += QUAD * SLICE_ROWS) {
        const code_quad<Index> index = next_index;
        const code_quad<uint8_t> code = next_code;
        indices += SLICE_ROWS;
        codes += SLICE_ROWS;
        if (length > QUAD)
            fetch();
        T a[QUAD], x[QUAD];
#pragma unroll
        for (int k = 0; k < QUAD; k++) {
            a[k] = x[k] = T{};
            if (k < length) {
                a[k] = CODED ? tables.values[code.at[k]] : stream_load(plain + k * SLICE_ROWS);
                x[k] = x_at_row[sizeof(Index) == 1 ? tables.distances[index.at[k]] : index.at[k]];
            }
        }
#pragma unroll
        for (int k = 0; k < QUAD; k++)
            sum = sum + a[k] * x[k];
    }
    return sum;
}

template <typename T, typename Index>
__global__ void __launch_bounds__(BLOCK_THREADS)
    sliced_kernel(row_matrix matrix, const int64_t *first_quad, const code_quad<Index> *indices,
                  const codebook *index_book, const sliced_values *current, operands<T> v,
                  int rounds)
{
    static_assert(BLOCK_THREADS == MOST_CODES, "each thread copies one code");
    __shared__ code_tables<T> tables;
    const sliced_values values = *current;
    if (sizeof(Index) == 1)
        tables.distances[threadIdx.x] = (int32_t)index_book->keys[threadIdx.x];
    if constexpr (sizeof(T) <= sizeof(uint64_t))
        if (values.book)
            tables.values[threadIdx.x] = *(const T *)&values.book->keys[threadIdx.x];
    __syncthreads();

    int64_t row = (int64_t)blockIdx.x * rounds * BLOCK_THREADS + threadIdx.x;
    for (int round = 0; round < rounds && row < matrix.rows; round++, row += BLOCK_THREADS) {
        const int64_t quad = first_quad[row / SLICE_ROWS];
        const int length = (int)(matrix.start(row + 1) - matrix.start(row));
        v.finish(
            row,
            sizeof(T) <= sizeof(uint64_t) && values.book
                ? row_sum<T, Index, true>(tables, indices, values.data, quad, length, v.x + row)
                : row_sum<T, Index, false>(tables, indices, values.data, quad, length, v.x + row));
    }
}

template <typename T, typename Index>
csparse_status launch_sliced(const sliced_product &copy, const row_matrix &matrix,
                             const product_call &call)
{
    /* A small matrix needs every block that it can get. */
    const int rounds = (int)max_i64(1, min_i64(copy.slices / (WARPS * 8192), SLICES_PER_WARP));
    return launch_blocks(
        sliced_kernel<T, Index>, divide_up(copy.slices, WARPS * rounds), BLOCK_THREADS, 0,
        call.stream, matrix, (const int64_t *)copy.first_quad.data,
        (const code_quad<Index> *)copy.indices.data, (const codebook *)copy.index_book.data,
        (const sliced_values *)copy.current.data, operands<T>(call), rounds);
}

} // namespace

csparse_status sliced_product::run(const row_matrix &matrix, const product_call &call) const
{
    return with_number(call.x.type, [&](auto zero) {
        using T = decltype(zero);
        return index_bytes == 1   ? launch_sliced<T, uint8_t>(*this, matrix, call)
               : index_bytes == 2 ? launch_sliced<T, int16_t>(*this, matrix, call)
                                  : launch_sliced<T, int32_t>(*this, matrix, call);
    });
}
