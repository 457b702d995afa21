/* Kernels that give a thread to each entry, and need its line. A warp goes through consecutive
 * entries, so it searches all the offsets once, and from then on only the next few. */
#ifndef CSPARSE_MATRIX_EACH_ENTRY_CUH
#define CSPARSE_MATRIX_EACH_ENTRY_CUH

#include "src/device/launch.cuh"
#include "src/matrix/matrix.h"

/* The last line of [low, high] for which start(line) <= position. start never falls, and `low` is
 * such a line. */
template <typename Start>
static __device__ int64_t last_line_from(int64_t position, int64_t low, int64_t high, Start start)
{
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (start(middle) <= position)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The same among all lines, for one that is likely to be at `line` or soon after. */
template <typename Start>
static __device__ int64_t line_soon_after(int64_t position, int64_t line, int64_t lines,
                                          Start start)
{
    int64_t reach = 1;
    for (; line + reach < lines && start(line + reach) <= position; reach *= 2)
        line += reach;
    return last_line_from(position, line, min_i64(line + reach, lines) - 1, start);
}

constexpr int ENTRIES_PER_WARP = 32 * WARP_LANES;

struct line_starts {
    const void *offsets;
    csparse_type type;
    int base;

    __device__ int64_t operator()(int64_t line) const
    {
        return index_at(offsets, type, line) - base;
    }
};

template <typename Body>
__global__ void entries_kernel(int64_t nnz, int64_t lines, line_starts start, Body body)
{
    const int lane = threadIdx.x % WARP_LANES;
    int64_t first =
        ((int64_t)blockIdx.x * blockDim.x + threadIdx.x) / WARP_LANES * ENTRIES_PER_WARP;
    const int64_t end = min_i64(first + ENTRIES_PER_WARP, nnz);
    for (int64_t line = last_line_from(first, 0, lines - 1, start); first < end;
         first += WARP_LANES) {
        /* Each lane holds the start of one of the next lines. */
        const int64_t next = line + 1 + lane;
        const int ahead = next < lines ? (int)min_i64(start(next) - first, WARP_LANES) : WARP_LANES;
        int passed = 0;
#pragma unroll
        for (int step = WARP_LANES / 2; step > 0; step /= 2)
            if (__shfl_sync(~0U, ahead, passed + step - 1) <= lane)
                passed += step;
        line += passed;
        if (passed == WARP_LANES - 1)
            line = line_soon_after(first + lane, line, lines, start);
        __syncwarp();
        if (first + lane < nnz)
            body(line, first + lane);
        line = __shfl_sync(~0U, line, WARP_LANES - 1);
    }
}

/* Enqueues body(line, k) for each entry k. */
template <typename Body>
csparse_status for_each_entry(const csparse_matrix &m, void *stream, Body body)
{
    const int64_t blocks = divide_up(m.nnz, BLOCK_THREADS / WARP_LANES * ENTRIES_PER_WARP);
    return launch_blocks(entries_kernel<Body>, blocks, BLOCK_THREADS, 0, stream, m.nnz,
                         matrix_lines(&m), line_starts{m.offsets, m.offset_type, m.base}, body);
}

#endif
