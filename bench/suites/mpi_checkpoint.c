/* mpirun bench_mpi_checkpoint ROUNDS CSP OUTPUT
 *
 * Durable collective checkpoints of A, b and x with a thread a rank: each as a new file, and then
 * as commits in the background. */
#include "bench/common/ranks.h"

#include <csparse/mpi.h>

#include <stdio.h>
#include <unistd.h>

static void add_problem(csparse_writer *file, const csparse_matrix *block, const local_problem *own,
                        int64_t round)
{
    char name[32];
    const csparse_write_options options = {sizeof options, .threads = 1, .name = name};
    (void)snprintf(name, sizeof name, "A %lld", (long long)round);
    require(csparse_mpi_writer_add(file, block, NULL, &options));
    for (int i = 0; i < 2; i++) {
        name[0] = "bx"[i];
        require(csparse_mpi_writer_add_dense(
            file, csparse_host_vector(CSPARSE_F64, i ? own->x : own->b, own->A.rows), &options));
    }
}

static void remove_together(const char *path)
{
    MPI_Barrier(MPI_COMM_WORLD);
    (void)unlink(path);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return 0;
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (argc != 4)
        die("usage", "bench_mpi_checkpoint ROUNDS CSP OUTPUT");
    const int64_t rounds = parse_count(argv[1]);
    const local_problem own = local_problem_of(argv[2]);
    csparse_matrix *block = raw_borrow(&own.A);
    csparse_writer *file;
    for (int64_t round = -1; round < rounds; round++) {
        const double start = start_together(MPI_COMM_WORLD);
        require(csparse_mpi_writer_open(&file, argv[3], MPI_COMM_WORLD, NULL));
        add_problem(file, block, &own, round);
        require(csparse_writer_commit(file));
        csparse_writer_destroy(file);
        report_largest("checkpoint", now() - start, round, MPI_COMM_WORLD);
        if (round < 0)
            require(csparse_verify(
                argv[3], &(csparse_read_options){sizeof(csparse_read_options), .threads = 1}));
        remove_together(argv[3]);
    }
    const csparse_write_options options = {sizeof options, .append = 1, .background = 1};
    require(csparse_mpi_writer_open(&file, argv[3], MPI_COMM_WORLD, &options));
    for (int64_t round = -1; round < rounds; round++) {
        csparse_task *task;
        const double start = start_together(MPI_COMM_WORLD);
        add_problem(file, block, &own, round);
        require(csparse_writer_commit_async(&task, file));
        const double seconds = now() - start;
        require(csparse_task_wait(task));
        report_largest("wait", seconds, round, MPI_COMM_WORLD);
    }
    csparse_writer_destroy(file);
    remove_together(argv[3]);
    csparse_destroy(block);
    return MPI_Finalize();
}
