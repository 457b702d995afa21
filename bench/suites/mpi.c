/* mpirun -n 2 bench_mpi send ROUNDS RAW THREADS
 * mpirun -n N bench_mpi load ROUNDS CSP
 *
 * Times csparse_mpi_send beside MPI_Send of the three arrays, or csparse_mpi_load on 1, 2, 4 ... N
 * ranks of one thread each. */
#include "bench/common/ranks.h"

#include <csparse/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;

static void move_array(void *data, int64_t count, MPI_Datatype type)
{
    if (rank == 0)
        MPI_Send(data, (int)count, type, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(data, (int)count, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* First into new memory, as csparse_mpi_recv must, and then into the same again. */
static void time_raw(const raw_matrix *raw, int64_t round)
{
    const bool sends = rank == 0;
    const raw_matrix own = sends ? *raw : raw_new(raw->rows, raw->cols, raw->nnz);
    for (int again = 0; again < 2; again++) {
        const double start = start_together(MPI_COMM_WORLD);
        move_array(own.offsets, own.rows + 1, MPI_INT32_T);
        move_array(own.indices, own.nnz, MPI_INT32_T);
        move_array(own.values, own.nnz, MPI_DOUBLE);
        report_largest(again ? "raw again" : "raw", now() - start, round, MPI_COMM_WORLD);
    }
    if (!sends)
        free(own.block);
}

static void time_sends(int64_t rounds, const char *path, int threads)
{
    const raw_matrix raw = raw_read(path, threads);
    csparse_matrix *matrix = raw_borrow(&raw);
    csparse_write_options writing = CSPARSE_WRITE_OPTIONS_INIT;
    csparse_read_options reading = CSPARSE_READ_OPTIONS_INIT;
    writing.threads = reading.threads = threads;
    for (int64_t round = -1; round < rounds; round++) {
        time_raw(&raw, round);
        csparse_matrix *found = NULL;
        const double start = start_together(MPI_COMM_WORLD);
        require(rank == 0 ? csparse_mpi_send(matrix, 1, 0, MPI_COMM_WORLD, &writing)
                          : csparse_mpi_recv(&found, 0, 0, MPI_COMM_WORLD, &reading));
        report_largest("send", now() - start, round, MPI_COMM_WORLD);
        if (found && round == rounds - 1)
            require_equal(found, matrix);
        csparse_destroy(found);
    }
    csparse_destroy(matrix);
    free(raw.block);
}

static void time_loads(int64_t rounds, const char *path, MPI_Comm comm, int ranks)
{
    char seconds_name[32], bytes_name[32];
    (void)snprintf(seconds_name, sizeof seconds_name, "seconds %d", ranks);
    (void)snprintf(bytes_name, sizeof bytes_name, "bytes %d", ranks);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.threads = 1;
    csparse_info whole;
    require(csparse_peek(&whole, path, NULL));
    for (int64_t round = -1; round < rounds; round++) {
        csparse_matrix *block;
        const double before = bytes_read(), start = start_together(comm);
        require(csparse_mpi_load(&block, NULL, path, NULL, comm, &options));
        report_largest(seconds_name, now() - start, round, comm);
        report_largest(bytes_name, bytes_read() - before, round, comm);
        int64_t nnz = csparse_get_info(block).nnz;
        MPI_Allreduce(MPI_IN_PLACE, &nnz, 1, MPI_INT64_T, MPI_SUM, comm);
        if (nnz != whole.nnz)
            die(path, "the blocks do not add up to the matrix");
        csparse_destroy(block);
    }
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return 0;
    int size, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc == 5 && strcmp(argv[1], "send") == 0 && size == 2) {
        time_sends(parse_count(argv[2]), argv[3], (int)parse_count(argv[4]));
    } else if (argc == 4 && strcmp(argv[1], "load") == 0) {
        for (int ranks = 1; ranks <= size; ranks *= 2) {
            MPI_Comm comm;
            MPI_Comm_split(MPI_COMM_WORLD, rank < ranks, rank, &comm);
            if (rank < ranks)
                time_loads(parse_count(argv[2]), argv[3], comm, ranks);
            MPI_Comm_free(&comm);
        }
    } else {
        die("usage", "bench_mpi send ROUNDS RAW THREADS, on 2 ranks, or bench_mpi load ROUNDS CSP");
    }
    return MPI_Finalize();
}
