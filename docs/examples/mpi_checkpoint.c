/* A time-stepping solver that survives being killed:
 *
 *     mpirun -n 4 csparse_mpi_checkpoint heat.csp 250    # kills itself in step 250
 *     mpirun -n 3 csparse_mpi_checkpoint heat.csp        # goes on from the last checkpoint
 *
 * Heat spreads along a rod, u = A u, and hot material conducts less from then on, so both A and u
 * change in every step. The result has the same bits however often the run is restarted. */
#include <csparse/csparse.h>
#include <csparse/mpi.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    POINTS = 1000,
    STEPS = 500,
    STEPS_PER_CHECKPOINT = 50
};

/* One rank's share: rows [first, first + rows) of A and of u. */
typedef struct state {
    int64_t step, first, rows;
    csparse_matrix *A;
    double u[POINTS];
} state;

static int rank, ranks;

static void check(csparse_status status)
{
    if (status != CSPARSE_OK) {
        fprintf(stderr, "%s\n", csparse_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

/* Each row has its diagonal and then its two neighbours; the rod is a ring. */
static void start(state *s)
{
    int32_t offsets[POINTS + 1] = {0}, indices[3 * POINTS];
    double values[3 * POINTS];
    s->first = POINTS * rank / ranks;
    s->rows = POINTS * (rank + 1) / ranks - s->first;
    for (int i = 0; i < s->rows; i++) {
        const int row = (int)s->first + i, columns[] = {row, row + POINTS - 1, row + 1};
        for (int k = 0; k < 3; k++) {
            indices[3 * i + k] = columns[k] % POINTS;
            values[3 * i + k] = k == 0 ? 0.5 : 0.25;
        }
        offsets[i + 1] = 3 * (i + 1);
        s->u[i] = row % 100 < 10;
    }
    const csparse_arrays arrays = {.rows = s->rows,
                                   .cols = POINTS,
                                   .nnz = 3 * s->rows,
                                   .offsets = offsets,
                                   .indices = indices,
                                   .values = values,
                                   .offset_type = CSPARSE_I32,
                                   .index_type = CSPARSE_I32,
                                   .value_type = CSPARSE_F64};
    check(csparse_csr_create(&s->A, &arrays, csparse_host(NULL)));
}

static void advance(state *s)
{
    double own[POINTS] = {0}, all[POINTS];
    for (int i = 0; i < s->rows; i++)
        own[s->first + i] = s->u[i];
    MPI_Allreduce(own, all, POINTS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double one = 1, zero = 0;
    check(csparse_spmv(CSPARSE_OP_N, &one, s->A, csparse_host_vector(CSPARSE_F64, all, POINTS),
                       &zero, csparse_host_vector(CSPARSE_F64, s->u, s->rows), NULL));
    double *row = csparse_mutable_values(s->A);
    for (int i = 0; i < s->rows; i++, row += 3) {
        row[1] = row[2] = row[1] * (1 - s->u[i] / 1000);
        row[0] = 1 - 2 * row[1];
    }
    s->step++;
}

/* Such as "u 150". It lasts until the next call. */
static const char *name_at(const char *what, int64_t step)
{
    static char name[32];
    snprintf(name, sizeof name, "%s %lld", what, (long long)step);
    return name;
}

/* The calls return once they have copied the values, and the solver goes on. The step's number
 * comes last, where a restart looks for it. */
static csparse_task *checkpoint(csparse_writer *file, state *s)
{
    csparse_write_options entry = CSPARSE_WRITE_OPTIONS_INIT;
    entry.values_only = s->step > 0; /* the pattern is saved once */
    entry.name = name_at("A", s->step);
    check(csparse_mpi_writer_add(file, s->A, NULL, &entry));
    entry.name = name_at("u", s->step);
    check(csparse_mpi_writer_add_dense(file, csparse_host_vector(CSPARSE_F64, s->u, s->rows),
                                       &entry));
    entry.name = name_at("step", s->step);
    if (rank == 0)
        check(
            csparse_writer_add_dense(file, csparse_host_vector(CSPARSE_I64, &s->step, 1), &entry));
    csparse_task *task;
    check(csparse_writer_commit_async(&task, file));
    return task;
}

/* -1 if the file has no checkpoint yet. */
static int64_t last_step(const char *path)
{
    int64_t step = -1;
    if (rank == 0) {
        csparse_reader *reader;
        const csparse_entry *entry;
        check(csparse_reader_open(&reader, csparse_path(path), NULL));
        const csparse_status status = csparse_reader_last(&entry, reader);
        if (status != CSPARSE_NOT_FOUND) {
            check(status);
            check(csparse_reader_load_dense_into(csparse_host_vector(CSPARSE_I64, &step, 1), reader,
                                                 NULL, NULL));
        }
        csparse_reader_destroy(reader);
    }
    MPI_Bcast(&step, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    return step;
}

static void restart(state *s, const char *path)
{
    csparse_read_options entry = CSPARSE_READ_OPTIONS_INIT;
    entry.name = name_at("A", 0);
    check(csparse_mpi_load(&s->A, &s->first, path, NULL, MPI_COMM_WORLD, &entry));
    s->rows = csparse_get_info(s->A).rows;
    entry.name = name_at("A", s->step);
    if (s->step > 0)
        check(csparse_mpi_load_values(s->A, path, MPI_COMM_WORLD, &entry));
    entry.name = name_at("u", s->step);
    check(csparse_mpi_load_dense_into(csparse_host_vector(CSPARSE_F64, s->u, s->rows), path,
                                      s->first, MPI_COMM_WORLD, &entry));
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 2 && argc != 3) {
        fprintf(stderr, "usage: %s CHECKPOINTS.csp [STEP_TO_DIE_IN]\n", argv[0]);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    const int64_t fatal_step = argc == 3 ? strtoll(argv[2], NULL, 10) : -1;

    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.append = options.background = 1;
    csparse_writer *file;
    check(csparse_mpi_writer_open(&file, argv[1], MPI_COMM_WORLD, &options));

    state s = {.step = last_step(argv[1])};
    csparse_task *saving = NULL;
    if (s.step >= 0) {
        restart(&s, argv[1]);
    } else {
        s.step = 0;
        start(&s);
        saving = checkpoint(file, &s);
    }
    if (rank == 0)
        printf("%d ranks start from step %lld\n", ranks, (long long)s.step);

    while (s.step < STEPS) {
        advance(&s);
        if (s.step % STEPS_PER_CHECKPOINT == 0) {
            check(csparse_task_wait(saving)); /* the one before, which has had time to finish */
            saving = checkpoint(file, &s);
        }
        if (s.step == fatal_step && rank == 0)
            raise(SIGKILL);
    }
    check(csparse_task_wait(saving));
    csparse_writer_destroy(file);
    if (rank == 0)
        printf("u[0] is %.17g after step %d\n", s.u[0], STEPS);
    csparse_destroy(s.A);
    return MPI_Finalize();
}
