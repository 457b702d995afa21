/* mpirun bench_mpi_petsc ROUNDS CSP OUTPUT
 *
 * The peer of bench_mpi_checkpoint: MatView and VecView to a binary viewer, through rank 0 as by
 * default and through MPI-IO. PETSc does not sync the file, so that is done here. */
#include "bench/common/ranks.h"

#include <petscmat.h>

#include <fcntl.h>
#include <unistd.h>

static void check(PetscErrorCode error)
{
    if (error)
        die("PETSc", "a call failed");
}

static void time_views(Mat A, Vec b, Vec x, const char *path, PetscBool mpi_io, int64_t round)
{
    PetscViewer viewer;
    const double start = start_together(MPI_COMM_WORLD);
    check(PetscViewerCreate(PETSC_COMM_WORLD, &viewer));
    check(PetscViewerSetType(viewer, PETSCVIEWERBINARY));
    check(PetscViewerBinarySetSkipInfo(viewer, PETSC_TRUE));
    check(PetscViewerBinarySetUseMPIIO(viewer, mpi_io));
    check(PetscViewerFileSetMode(viewer, FILE_MODE_WRITE));
    check(PetscViewerFileSetName(viewer, path));
    check(MatView(A, viewer));
    check(VecView(b, viewer));
    check(VecView(x, viewer));
    check(PetscViewerDestroy(&viewer));
    MPI_Barrier(MPI_COMM_WORLD);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    require_system(fd >= 0 && fsync(fd) == 0 && close(fd) == 0, path);
    report_largest(mpi_io ? "mpi-io" : "petsc", now() - start, round, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    (void)unlink(path);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        die("usage", "bench_mpi_petsc ROUNDS CSP OUTPUT");
    check(PetscInitializeNoArguments());
    const local_problem own = local_problem_of(argv[2]);
    const PetscInt rows = (PetscInt)own.A.rows;
    Mat A;
    Vec b, x;
    check(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DETERMINE,
                                    (PetscInt)own.A.cols, own.A.offsets, own.A.indices,
                                    own.A.values, &A));
    check(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, rows, PETSC_DETERMINE, own.b, &b));
    check(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, rows, PETSC_DETERMINE, own.x, &x));
    for (int64_t round = -1; round < parse_count(argv[1]); round++) {
        time_views(A, b, x, argv[3], PETSC_FALSE, round);
        time_views(A, b, x, argv[3], PETSC_TRUE, round);
    }
    check(MatDestroy(&A));
    check(VecDestroy(&b));
    check(VecDestroy(&x));
    return (int)PetscFinalize();
}
