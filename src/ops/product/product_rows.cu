#include "src/ops/product/product_rows.cuh"

namespace
{

/* A longer row gets a thread block of its own. */
constexpr int64_t LONG_ROW = 2048;
constexpr int LONG_ROW_THREADS = 512;

template <typename T>
__device__ T partial_sum(const row_matrix &matrix, const vector_operands<T> &v, int64_t first,
                         int64_t end, int stride)
{
    T sum{};
    for (int64_t entry = first; entry < end; entry += stride)
        sum = sum + ((const T *)matrix.values)[entry] * v.x[matrix.column(entry) * v.x_step];
    return sum;
}

/* The sum over each `width` neighbouring lanes, in the first of them. */
template <typename T>
__device__ T lane_sum(T sum, int width)
{
    for (int distance = width / 2; distance > 0; distance /= 2)
        sum = sum + shuffle_down(sum, distance, width);
    return sum;
}

template <typename T>
__global__ void short_rows_kernel(row_matrix matrix, vector_operands<T> v, int width)
{
    const int64_t per_block = blockDim.x / width;
    const int lane = threadIdx.x % width;
    for (int64_t first = blockIdx.x * per_block; first < matrix.rows;
         first += gridDim.x * per_block) {
        const int64_t row = first + threadIdx.x / width;
        const int64_t start = row < matrix.rows ? matrix.start(row) : 0;
        const int64_t end = row < matrix.rows ? matrix.start(row + 1) : 0;
        const bool mine = row < matrix.rows && end - start <= LONG_ROW;
        const T sum = lane_sum(partial_sum(matrix, v, start + lane, mine ? end : 0, width), width);
        if (mine && lane == 0)
            v.finish(row, sum);
    }
}

template <typename T>
__global__ void long_rows_kernel(row_matrix matrix, vector_operands<T> v, const int64_t *rows)
{
    constexpr int WARPS = LONG_ROW_THREADS / 32;
    __shared__ T sums[WARPS];
    const int64_t row = rows[blockIdx.x];
    T sum = lane_sum(partial_sum(matrix, v, matrix.start(row) + threadIdx.x, matrix.start(row + 1),
                                 LONG_ROW_THREADS),
                     32);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = lane_sum(sums[threadIdx.x % WARPS], WARPS);
    if (threadIdx.x == 0)
        v.finish(row, sum);
}

} // namespace

csparse_status rows_product::prepare(const row_matrix &matrix, void *stream)
{
    if (matrix.nnz <= LONG_ROW)
        return CSPARSE_OK;
    TRY(long_rows.allocate_zeroed(1 + matrix.nnz / LONG_ROW, stream));
    int64_t *list = long_rows.data;
    TRY(for_each(matrix.rows, stream, [=] __device__(int64_t row) {
        if (matrix.start(row + 1) - matrix.start(row) > LONG_ROW)
            list[1 + atomicAdd((unsigned long long *)list, 1)] = row;
    }));
    return device_read(&long_count, list, stream);
}

csparse_status rows_product::run(const row_matrix &matrix, const product_call &call) const
{
    int width = 2;
    while (width < 32 && width * 2 * matrix.rows < matrix.nnz)
        width *= 2;
    const int64_t blocks = min_i64(divide_up(matrix.rows, BLOCK_THREADS / width), 1 << 20);
    return with_number(matrix.value_type, [&](auto zero) {
        using T = decltype(zero);
        for (int64_t column = 0; column < call.y.cols; column++) {
            const vector_operands<T> v(call, column);
            TRY(launch_blocks(short_rows_kernel<T>, blocks, BLOCK_THREADS, 0, call.stream, matrix,
                              v, width));
            if (long_count > 0)
                TRY(launch_blocks(long_rows_kernel<T>, long_count, LONG_ROW_THREADS, 0, call.stream,
                                  matrix, v, (const int64_t *)long_rows.data + 1));
        }
        return CSPARSE_OK;
    });
}
