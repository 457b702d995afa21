#include "src/ops/product/by_rows.cuh"

namespace
{

constexpr int BLOCK_ROWS = 128;

template <typename T>
__global__ void by_rows_kernel(csparse_dense to, csparse_dense from)
{
    __shared__ T turned[MOST_TURNED_COLUMNS][BLOCK_ROWS + 1];
    const int64_t first = (int64_t)blockIdx.x * BLOCK_ROWS;
    const unsigned rows = (unsigned)min_i64(BLOCK_ROWS, from.rows - first);
    const unsigned columns = (unsigned)from.cols, row = threadIdx.x % BLOCK_ROWS;
    constexpr unsigned TOGETHER = BLOCK_THREADS / BLOCK_ROWS;
#pragma unroll
    for (unsigned pass = 0; pass < MOST_TURNED_COLUMNS / TOGETHER; pass++) {
        const unsigned column = pass * TOGETHER + threadIdx.x / BLOCK_ROWS;
        if (row < rows && column < columns)
            turned[column][row] = ((const T *)from.data)[column * from.leading + first + row];
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < rows * columns; i += BLOCK_THREADS)
        ((T *)to.data)[(first + i / columns) * to.leading + i % columns] =
            turned[i % columns][i / columns];
}

} // namespace

csparse_status copy_by_rows(csparse_dense to, csparse_dense from, void *stream)
{
    return with_number(from.type, [&](auto zero) {
        return launch_blocks(by_rows_kernel<decltype(zero)>, divide_up(from.rows, BLOCK_ROWS),
                             BLOCK_THREADS, 0, stream, to, from);
    });
}
