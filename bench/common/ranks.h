/* What the programs that run under mpirun share. A time is the slowest rank's. */
#ifndef CSPARSE_BENCH_RANKS_H
#define CSPARSE_BENCH_RANKS_H

#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <mpi.h>

#include <stdlib.h>
#include <string.h>

static inline double start_together(MPI_Comm comm)
{
    MPI_Barrier(comm);
    return now();
}

/* Round -1 warms up. */
static inline void report_largest(const char *name, double own, int64_t round, MPI_Comm comm)
{
    int rank;
    double largest;
    MPI_Comm_rank(comm, &rank);
    MPI_Reduce(&own, &largest, 1, MPI_DOUBLE, MPI_MAX, 0, comm);
    if (rank == 0 && round >= 0)
        report(name, largest);
}

/* One rank's even share of the rows of A, and of two vectors of random numbers. */
typedef struct local_problem {
    raw_matrix A;
    double *b, *x;
} local_problem;

static inline local_problem local_problem_of(const char *csp_path)
{
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    csparse_info whole;
    csparse_matrix *block;
    require(csparse_peek(&whole, csp_path, NULL));
    require(csparse_load_rows(&block, csp_path, whole.rows * rank / ranks,
                              whole.rows * (rank + 1) / ranks, NULL));
    const csparse_arrays from = csparse_get_arrays(block);
    local_problem own = {.A = raw_new(from.rows, from.cols, from.nnz),
                         .b = huge_pages(2 * (size_t)(from.rows + 1) * sizeof(double))};
    own.x = own.b + from.rows;
    memcpy(own.A.offsets, from.offsets, (size_t)(from.rows + 1) * sizeof(int32_t));
    memcpy(own.A.indices, from.indices, (size_t)from.nnz * sizeof(int32_t));
    memcpy(own.A.values, from.values, (size_t)from.nnz * sizeof(double));
    unsigned short seed[] = {(unsigned short)rank, 1, 2};
    for (int64_t i = 0; i < 2 * from.rows; i++)
        own.b[i] = erand48(seed);
    csparse_destroy(block);
    return own;
}

#endif
