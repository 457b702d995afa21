/* Launching kernels. */
#ifndef CSPARSE_DEVICE_LAUNCH_CUH
#define CSPARSE_DEVICE_LAUNCH_CUH

#include "src/base/arithmetic.h"
#include "src/device/check.h"
#include "src/device/lane.h"

constexpr int BLOCK_THREADS = 256, WARP_LANES = 32;

/* Launches on the current device. Unlike <<<>>> with cudaGetLastError, this cannot mistake an
 * earlier error of the program's for its own. */
template <typename... Parameters, typename... Arguments>
csparse_status launch_blocks(void (*kernel)(Parameters...), int64_t blocks, int threads,
                             size_t shared_bytes, void *stream, Arguments... arguments)
{
    if (blocks == 0)
        return CSPARSE_OK;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3((unsigned)blocks);
    config.blockDim = dim3((unsigned)threads);
    config.dynamicSmemBytes = shared_bytes;
    config.stream = (cudaStream_t)stream;
    return check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

template <typename Body>
__global__ void for_each_kernel(int64_t count, Body body)
{
    const int64_t stride = (int64_t)gridDim.x * blockDim.x;
#pragma unroll 4
    for (int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
        body(i);
}

/* Enqueues body(i) for each i of [0, count). */
template <typename Body>
csparse_status for_each(int64_t count, void *stream, Body body)
{
    const int64_t blocks = min_i64(divide_up(count, BLOCK_THREADS), 1 << 14);
    return launch_blocks(for_each_kernel<Body>, blocks, BLOCK_THREADS, 0, stream, count, body);
}

/* Where kernels keep the lowest number that they have found. */
struct lowest_found {
    unsigned long long *first;

    __device__ void note(int64_t i) const
    {
        if ((unsigned long long)i < *(volatile unsigned long long *)first)
            atomicMin(first, (unsigned long long)i);
    }
};

/* Sets *out to the lowest number that the kernels of enqueue(lowest_found) note, or to -1. Runs on
 * the place's device and stream, and waits. */
template <typename Enqueue>
csparse_status find_lowest(int64_t *out, csparse_place place, Enqueue enqueue)
{
    int previous;
    TRY(device_enter(place.device, &previous));
    lane *held = nullptr;
    csparse_status status = lane_acquire(&held, place.device);
    if (status == CSPARSE_OK) {
        auto *first = (unsigned long long *)lane_device_memory(held);
        status = check_cuda(cudaMemsetAsync(first, 0xff, sizeof *first, (cudaStream_t)place.stream),
                            "clear a result");
        if (status == CSPARSE_OK)
            status = enqueue(lowest_found{first});
        if (status == CSPARSE_OK)
            status = device_copy_async(out, first, sizeof *out, place.stream);
        if (status == CSPARSE_OK)
            status = device_wait(place.stream);
    }
    status = lane_release(held, status);
    device_leave(previous);
    return status;
}

template <typename Test>
struct note_passing {
    Test test;
    lowest_found found;

    __device__ void operator()(int64_t i) const
    {
        if (test(i))
            found.note(i);
    }
};

/* The same for the lowest i of [0, count) for which test(i) holds. Every i is tested. */
template <typename Test>
csparse_status find_first(int64_t *out, int64_t count, csparse_place place, Test test)
{
    return find_lowest(out, place, [&](lowest_found found) {
        return for_each(count, place.stream, note_passing<Test>{test, found});
    });
}

#endif
