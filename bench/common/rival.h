/* What the programs that measure beside cuSPARSE share. All is in f64, with 32-bit indices. */
#ifndef CSPARSE_BENCH_RIVAL_H
#define CSPARSE_BENCH_RIVAL_H

#include "bench/common/device.h"
#include "bench/common/raw.h"

#include <csparse/cuda.h>

#include <cublas_v2.h>
#include <stdlib.h>
#include <sys/param.h>

static const double ONE = 1, ZERO = 0;

static inline void require_cusparse(cusparseStatus_t status)
{
    if (status != CUSPARSE_STATUS_SUCCESS)
        die("cuSPARSE", cusparseGetErrorString(status));
}

static inline void *device_new(size_t bytes)
{
    void *data = NULL;
    require_cuda(cudaMalloc(&data, MAX(bytes, 1)));
    return data;
}

/* Takes the raw matrix over. */
static inline csparse_matrix *device_matrix(raw_matrix raw)
{
    csparse_matrix *borrowed = raw_borrow(&raw), *matrix;
    require(csparse_copy(&matrix, borrowed, csparse_cuda(0, NULL)));
    csparse_destroy(borrowed);
    free(raw.block);
    return matrix;
}

/* Numbers from 1 to 2. Release the data with cudaFree. */
static inline csparse_dense device_block(int64_t rows, int64_t cols, csparse_order order)
{
    static double period[10007];
    const size_t count = sizeof period / sizeof *period, bytes = (size_t)(rows * cols) * sizeof ONE;
    for (size_t i = 0; i < count; i++)
        period[i] = 1 + (double)(i * 7919 % count) / (double)count;
    char *data = device_new(bytes);
    require_cuda(cudaMemcpy(data, period, MIN(bytes, sizeof period), cudaMemcpyDefault));
    for (size_t done = sizeof period; done < bytes; done *= 2)
        require_cuda(cudaMemcpy(data + done, data, MIN(done, bytes - done), cudaMemcpyDefault));
    return csparse_block(CSPARSE_F64, data, rows, cols, order, csparse_cuda(0, NULL));
}

static inline csparse_dense device_vector(int64_t length)
{
    return device_block(length, 1, CSPARSE_COLUMN_MAJOR);
}

/* Ours is cuSPARSE's answer but for rounding. This overwrites ours. */
static inline void require_close(const char *what, csparse_dense ours, csparse_dense theirs)
{
    static cublasHandle_t blas;
    const int64_t count = ours.rows * ours.cols;
    double size, difference;
    if ((!blas && cublasCreate(&blas)) || cublasDasum_64(blas, count, theirs.data, 1, &size) ||
        cublasDaxpy_64(blas, count, &(double){-1}, theirs.data, 1, ours.data, 1) ||
        cublasDasum_64(blas, count, ours.data, 1, &difference))
        die(what, "cuBLAS cannot compare the answers");
    if (!(difference <= 1e-11 * size))
        die(what, "the answer differs from cuSPARSE's");
}

/* The time, once the device has finished its work. */
static inline double device_now(void)
{
    require_cuda(cudaDeviceSynchronize());
    return now();
}

#endif
