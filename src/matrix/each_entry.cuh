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

constexpr int POSITIONS_PER_WARP = 32 * WARP_LANES;

template <typename Start, typename Body>
__global__ void positions_kernel(int64_t count, int64_t lines, Start start, Body body)
{
    const int lane = threadIdx.x % WARP_LANES;
    int64_t first =
        ((int64_t)blockIdx.x * blockDim.x + threadIdx.x) / WARP_LANES * POSITIONS_PER_WARP;
    const int64_t end = min_i64(first + POSITIONS_PER_WARP, count);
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
        if (passed == WARP_LANES - 1) {
            int64_t reach = 1;
            for (; line + reach < lines && start(line + reach) <= first + lane; reach *= 2)
                line += reach;
            line = last_line_from(first + lane, line, min_i64(line + reach, lines) - 1, start);
        }
        __syncwarp();
        if (first + lane < count)
            body(line, first + lane);
        line = __shfl_sync(~0U, line, WARP_LANES - 1);
    }
}

/* Enqueues body(line, position) for each position of [0, count), where lines begin at start(line).
 * The lanes of a warp have consecutive positions, from a multiple of their number on. */
template <typename Start, typename Body>
csparse_status for_each_position(int64_t count, int64_t lines, Start start, void *stream, Body body)
{
    const int64_t blocks = divide_up(count, BLOCK_THREADS / WARP_LANES * POSITIONS_PER_WARP);
    return launch_blocks(positions_kernel<Start, Body>, blocks, BLOCK_THREADS, 0, stream, count,
                         lines, start, body);
}

struct line_starts {
    const void *offsets;
    csparse_type type;
    int base;

    __device__ int64_t operator()(int64_t line) const
    {
        return index_at(offsets, type, line) - base;
    }
};

/* Enqueues body(line, k) for each entry k. */
template <typename Body>
csparse_status for_each_entry(const csparse_matrix &m, void *stream, Body body)
{
    return for_each_position(m.nnz, matrix_lines(&m), line_starts{m.offsets, m.offset_type, m.base},
                             stream, body);
}

#endif
