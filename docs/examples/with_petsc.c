/* Hands a matrix to PETSc on any number of ranks, and takes one of PETSc's in:
 *
 *     mpirun -n 4 csparse_with_petsc MATRIX OUT.csp [PETSC_OPTION...]
 *
 * It solves A x = 1 for a square A. OUT gets x and the symmetric part S = (A + A') / 2. */
#include <csparse/csparse.h>
#include <csparse/mpi.h>

#include <petscksp.h>

#include <stdio.h>
#include <stdlib.h>

/* PETSc's types are chosen when it is built. */
#define INDEX_TYPE (sizeof(PetscInt) == 8 ? CSPARSE_I64 : CSPARSE_I32)
#if defined(PETSC_USE_REAL_DOUBLE)
#define VALUE_TYPE (PetscDefined(USE_COMPLEX) ? CSPARSE_C128 : CSPARSE_F64)
#else
#error "this example and its tolerances are for a PETSc in double precision"
#endif

static void stop_if(int failed, const char *why)
{
    if (failed) {
        fprintf(stderr, "%s\n", why);
        MPI_Abort(PETSC_COMM_WORLD, EXIT_FAILURE);
    }
}

static void check(csparse_status status)
{
    stop_if(status != CSPARSE_OK, csparse_last_error());
}

/* This rank's rows of a CSR file, or its columns of a CSC one. A stored triangle comes expanded.
 * The option `layout` would not help: it converts a block only after the split. */
static csparse_matrix *load_block(const char *path)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.base = CSPARSE_BASE_ZERO;
    options.offset_type = options.index_type = INDEX_TYPE;
    options.value_type = VALUE_TYPE;
    csparse_matrix *block, *sorted;
    check(csparse_mpi_load(&block, NULL, path, NULL, PETSC_COMM_WORLD, &options));

    /* PETSc would keep one of a repeated index's values, where the file means their sum. */
    int canonical;
    check(csparse_validate(&canonical, block, NULL));
    if (canonical)
        return block;
    check(csparse_canonicalize(&sorted, block, NULL));
    csparse_destroy(block);
    return sorted;
}

/* On one rank A uses the arrays of a CSR block, which must outlive it. On more, PETSc copies them,
 * since it stores a rank's own columns apart from the others. */
static PetscErrorCode to_petsc(Mat *A, csparse_matrix *block)
{
    PetscFunctionBeginUser;
    const csparse_arrays arrays = csparse_get_arrays(block);
    const int by_rows = csparse_get_info(block).layout == CSPARSE_CSR;
    PetscInt own, n;
    PetscCall(PetscIntCast(by_rows ? arrays.rows : arrays.cols, &own));
    PetscCall(PetscIntCast(by_rows ? arrays.cols : arrays.rows, &n));
    int64_t total = own;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, PETSC_COMM_WORLD));
    stop_if(total != n, "the matrix is not square");
    stop_if(n == 0, "the matrix has no rows");

    int ranks;
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
    if (ranks == 1)
        PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_WORLD, n, n, (PetscInt *)arrays.offsets,
                                            (PetscInt *)arrays.indices,
                                            csparse_mutable_values(block), A));
    else
        PetscCall(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, own, own, n, n, arrays.offsets,
                                            arrays.indices, arrays.values, A));
    if (!by_rows) { /* PETSc took the columns for rows */
        Mat transposed = *A;
        PetscCall(MatTranspose(transposed, MAT_INITIAL_MATRIX, A));
        PetscCall(MatDestroy(&transposed));
    }
    PetscFunctionReturn(0);
}

/* Adds an AIJ matrix to the file. PETSc joins a rank's rows, and the block borrows them. */
static PetscErrorCode add_matrix(csparse_writer *file, const char *name, Mat theirs)
{
    PetscFunctionBeginUser;
    Mat local;
    PetscInt rows, cols;
    const PetscInt *offsets, *indices;
    const PetscScalar *values;
    PetscBool done;
    PetscCall(MatGetSize(theirs, NULL, &cols));
    PetscCall(MatAIJGetLocalMat(theirs, &local));
    PetscCall(MatGetRowIJ(local, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &indices, &done));
    stop_if(!done, "PETSc does not give this matrix's rows");
    PetscCall(MatSeqAIJGetArrayRead(local, &values));

    const csparse_arrays arrays = {.rows = rows,
                                   .cols = cols,
                                   .nnz = offsets[rows],
                                   .offsets = offsets,
                                   .indices = indices,
                                   .values = values,
                                   .offset_type = INDEX_TYPE,
                                   .index_type = INDEX_TYPE,
                                   .value_type = VALUE_TYPE};
    csparse_write_options entry = CSPARSE_WRITE_OPTIONS_INIT;
    entry.name = name;
    csparse_matrix *block;
    check(csparse_csr_borrow(&block, &arrays, NULL, NULL));
    check(csparse_mpi_writer_add(file, block, NULL, &entry));
    csparse_destroy(block);

    PetscCall(MatSeqAIJRestoreArrayRead(local, &values));
    PetscCall(
        MatRestoreRowIJ(local, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &indices, &done));
    PetscCall(MatDestroy(&local));
    PetscFunctionReturn(0);
}

static PetscErrorCode add_vector(csparse_writer *file, const char *name, Vec theirs)
{
    PetscFunctionBeginUser;
    PetscInt rows;
    const PetscScalar *values;
    PetscCall(VecGetLocalSize(theirs, &rows));
    PetscCall(VecGetArrayRead(theirs, &values));
    csparse_write_options entry = CSPARSE_WRITE_OPTIONS_INIT;
    entry.name = name;
    check(csparse_mpi_writer_add_dense(file, csparse_host_vector(VALUE_TYPE, (void *)values, rows),
                                       &entry));
    PetscCall(VecRestoreArrayRead(theirs, &values));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve(Vec *x, Mat A)
{
    PetscFunctionBeginUser;
    Vec b;
    KSP solver;
    PetscCall(MatCreateVecs(A, x, &b));
    PetscCall(VecSet(b, 1));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
    PetscCall(KSPSetOperators(solver, A, A));
    PetscCall(KSPSetType(solver, KSPFGMRES)); /* it judges the residual before preconditioning */
    PetscCall(KSPSetTolerances(solver, 1e-12, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(KSPSetFromOptions(solver));
    PetscCall(KSPSolve(solver, b, *x));

    /* KSPSolve succeeds without converging, and a solver's own estimate may be far off. */
    Vec residual;
    PetscReal left, norm;
    PetscCall(VecDuplicate(b, &residual));
    PetscCall(MatResidual(A, b, *x, residual));
    PetscCall(VecNorm(residual, NORM_2, &left));
    PetscCall(VecNorm(b, NORM_2, &norm));
    stop_if(!(left <= 1e-6 * norm), "the residual is large: the matrix is singular or not finite, "
                                    "or needs another solver, such as -pc_type lu");
    PetscCall(VecDestroy(&residual));
    PetscCall(VecDestroy(&b));
    PetscCall(KSPDestroy(&solver));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    stop_if(argc < 3, "usage: csparse_with_petsc MATRIX OUT.csp [PETSC_OPTION...]");

    Mat A, S;
    Vec x;
    csparse_matrix *block = load_block(argv[1]);
    PetscCall(to_petsc(&A, block));
    PetscCall(solve(&x, A));

    PetscCall(MatTranspose(A, MAT_INITIAL_MATRIX, &S));
    PetscCall(MatAXPY(S, 1, A, DIFFERENT_NONZERO_PATTERN));
    PetscCall(MatScale(S, 0.5));
    csparse_writer *file;
    check(csparse_mpi_writer_open(&file, argv[2], PETSC_COMM_WORLD, NULL));
    PetscCall(add_matrix(file, "S", S));
    PetscCall(add_vector(file, "x", x));
    check(csparse_writer_commit(file));
    csparse_writer_destroy(file);

    PetscCall(VecDestroy(&x));
    PetscCall(MatDestroy(&S));
    PetscCall(MatDestroy(&A));
    csparse_destroy(block);
    PetscCall(PetscFinalize());
    return EXIT_SUCCESS;
}
