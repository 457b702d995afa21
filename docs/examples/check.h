/* The GPU examples stop at the first failure, and say what it was. */
#ifndef CHECK_H
#define CHECK_H

#include <csparse/csparse.h>

#include <cuda_runtime_api.h>

#include <stdio.h>
#include <stdlib.h>

static inline void stop_if(int failed, const char *why)
{
    if (failed) {
        fprintf(stderr, "%s\n", why);
        exit(EXIT_FAILURE);
    }
}

static inline void check(csparse_status status)
{
    stop_if(status != CSPARSE_OK, csparse_last_error());
}

static inline void check_cuda(cudaError_t error)
{
    stop_if(error != cudaSuccess, cudaGetErrorString(error));
}

/* A vector that the host and the GPU can both reach, to release with cudaFree. */
static inline double *new_vector(int64_t length, double value)
{
    void *memory;
    check_cuda(cudaMallocManaged(&memory, (size_t)length * sizeof value, cudaMemAttachGlobal));
    double *vector = memory;
    for (int64_t i = 0; i < length; i++)
        vector[i] = value;
    return vector;
}

/* Waits for the GPU, and prints one element a line. */
static inline void print_vector(const double *vector, int64_t length)
{
    check_cuda(cudaDeviceSynchronize());
    for (int64_t i = 0; i < length; i++)
        printf("%.17g\n", vector[i]);
}

#endif
