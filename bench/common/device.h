/* What the benchmark programs that need the CUDA Toolkit share. */
#ifndef CSPARSE_BENCH_DEVICE_H
#define CSPARSE_BENCH_DEVICE_H

#include "bench/common/measure.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

static inline void require_cuda(cudaError_t error)
{
    if (error != cudaSuccess)
        die("CUDA", cudaGetErrorString(error));
}

/* What a program does when it is given no arguments. */
static inline int name_device(void)
{
    int count = 0;
    if (csparse_device_count(&count) != CSPARSE_OK) {
        fprintf(stderr, "%s\n", csparse_last_error());
        return EXIT_SKIPPED;
    }
    struct cudaDeviceProp properties;
    require_cuda(cudaGetDeviceProperties(&properties, 0));
    puts(properties.name);
    return 0;
}

#endif
