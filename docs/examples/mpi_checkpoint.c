/* Checkpoint and restart, on any numbers of ranks:
 *
 *     mpirun -n 4 csparse_mpi_checkpoint state.csp    # builds a matrix, takes a step, saves it
 *     mpirun -n 3 csparse_mpi_checkpoint state.csp    # goes on from there
 *
 * The matrix is the second difference on a line of points, and a step doubles it. */
#include <csparse/csparse.h>
#include <csparse/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    POINTS = 1000
};

static void check(csparse_status status)
{
    if (status != CSPARSE_OK) {
        fprintf(stderr, "%s\n", csparse_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

/* Rows [first, end), with the columns numbered as in the whole matrix. */
static csparse_matrix *build_rows(int first, int end)
{
    int32_t offsets[POINTS + 1] = {0}, indices[3 * POINTS], nnz = 0;
    double values[3 * POINTS];
    for (int row = first; row < end; row++) {
        for (int col = row > 0 ? row - 1 : 0; col <= row + 1 && col < POINTS; col++) {
            indices[nnz] = col;
            values[nnz++] = col == row ? 2 : -1;
        }
        offsets[row - first + 1] = nnz;
    }
    const csparse_arrays arrays = {.rows = end - first,
                                   .cols = POINTS,
                                   .nnz = nnz,
                                   .offsets = offsets,
                                   .indices = indices,
                                   .values = values,
                                   .offset_type = CSPARSE_I32,
                                   .index_type = CSPARSE_I32,
                                   .value_type = CSPARSE_F64};
    csparse_matrix *block;
    check(csparse_csr_create(&block, &arrays, csparse_host(NULL)));
    return block;
}

int main(int argc, char **argv)
{
    int rank, ranks, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 2) {
        fprintf(stderr, "usage: %s CHECKPOINT.csp\n", argv[0]);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    int restarts = access(argv[1], F_OK) == 0;
    MPI_Bcast(&restarts, 1, MPI_INT, 0, MPI_COMM_WORLD);

    csparse_matrix *block;
    int64_t first = POINTS * rank / ranks;
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.value_type = CSPARSE_F64;
    if (restarts)
        check(csparse_mpi_load(&block, &first, argv[1], NULL, MPI_COMM_WORLD, &options));
    else
        block = build_rows((int)first, POINTS * (rank + 1) / ranks);

    const csparse_info info = csparse_get_info(block);
    double *values = csparse_mutable_values(block);
    for (int64_t k = 0; k < info.nnz; k++)
        values[k] *= 2;
    printf("rank %d %s %lld rows from row %lld\n", rank, restarts ? "loaded" : "built",
           (long long)info.rows, (long long)first);

    check(csparse_mpi_save(block, NULL, argv[1], MPI_COMM_WORLD, NULL));
    csparse_destroy(block);
    return MPI_Finalize();
}
