/* A CSR matrix as one block of plain bytes, the same in memory and in a file. Workloads reach the
 * peers in this form, and moving it with bare system calls gives the hardware's limits.
 *
 * The block is rows, cols and nnz as int64, then int32 offsets, int32 indices and f64 values. Each
 * of the four parts starts on a multiple of 64 bytes. */
#ifndef CSPARSE_BENCH_RAW_H
#define CSPARSE_BENCH_RAW_H

#include <csparse/csparse.h>

typedef struct raw_matrix {
    char *block; /* in huge pages; release it with free */
    size_t size;
    int64_t rows, cols, nnz;
    int32_t *offsets, *indices;
    double *values;
} raw_matrix;

/* The arrays are left for the caller to fill. */
raw_matrix raw_new(int64_t rows, int64_t cols, int64_t nnz);

/* The real-valued matrix of a file, repeated along the diagonal until it has at least `entries`. */
raw_matrix raw_tiled(const char *path, int64_t entries);

/* pread into fresh huge pages, on `threads` threads. */
raw_matrix raw_read(const char *path, int threads);

/* The seconds that open, write and close take for a new file. */
double raw_write(const raw_matrix *raw, const char *path);

/* A matrix over the block's own arrays. */
csparse_matrix *raw_borrow(const raw_matrix *raw);

void write_all(int fd, const char *bytes, size_t size);

#endif
