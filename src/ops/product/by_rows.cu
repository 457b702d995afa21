#include "src/ops/product/by_rows.cuh"

namespace
{

constexpr int BLOCK_ROWS = 128;

template <typename T>
__global__ void by_rows_kernel(csparse_dense to, csparse_dense from)
{
    __shared__ T turned[TURNED_TOGETHER][BLOCK_ROWS + 1];
    const unsigned across = (unsigned)divide_up(from.cols, TURNED_TOGETHER);
    const int64_t first_row = (int64_t)(blockIdx.x / across) * BLOCK_ROWS;
    const int64_t first_column = blockIdx.x % across * TURNED_TOGETHER;
    const unsigned rows = (unsigned)min_i64(BLOCK_ROWS, from.rows - first_row);
    const unsigned columns = (unsigned)min_i64(TURNED_TOGETHER, from.cols - first_column);
    const T *in = (const T *)from.data + first_column * from.leading + first_row;
    T *out = (T *)to.data + first_row * to.leading + first_column;
#pragma unroll
    for (unsigned first = 0; first < TURNED_TOGETHER * BLOCK_ROWS; first += BLOCK_THREADS) {
        const unsigned row = threadIdx.x % BLOCK_ROWS, column = (first + threadIdx.x) / BLOCK_ROWS;
        if (row < rows && column < columns)
            turned[column][row] = in[column * from.leading + row];
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < rows * columns; i += BLOCK_THREADS)
        out[i / columns * to.leading + i % columns] = turned[i % columns][i / columns];
}

} // namespace

csparse_status copy_by_rows(csparse_dense to, csparse_dense from, void *stream)
{
    return with_number(from.type, [&](auto zero) {
        return launch_blocks(by_rows_kernel<decltype(zero)>,
                             divide_up(from.rows, BLOCK_ROWS) *
                                 divide_up(from.cols, TURNED_TOGETHER),
                             BLOCK_THREADS, 0, stream, to, from);
    });
}
