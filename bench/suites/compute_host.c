/* bench_compute_host DIRECTORY THREADS
 *
 * The seconds that each operation takes on the host, after a first run. */
#include "bench/common/measure.h"
#include "bench/common/operands.h"

#include <stdio.h>
#include <stdlib.h>

static const double ONE = 1, ZERO = 0;

static csparse_matrix *read_matrix(const char *name)
{
    const raw_matrix raw = raw_read(name, 1);
    csparse_matrix *borrowed = raw_borrow(&raw), *matrix;
    require(csparse_copy(&matrix, borrowed, csparse_host(NULL)));
    csparse_destroy(borrowed);
    free(raw.block);
    return matrix;
}

static csparse_status run_dense(csparse_plan *plan, bool solves, csparse_op op,
                                const csparse_matrix *A, csparse_dense x, csparse_dense y)
{
    return plan     ? csparse_plan_run(plan, &ONE, x, &ZERO, y, NULL)
           : solves ? csparse_solve(op, &ONE, A, x, y, NULL)
                    : csparse_spmm(op, &ONE, A, x, &ZERO, y, NULL);
}

/* Without a plan, and then with one. */
static void measure_dense(const char *name, bool solves, csparse_op op, const csparse_matrix *A,
                          int64_t cols, csparse_order order)
{
    const csparse_info info = csparse_get_info(A);
    const csparse_dense x = operand_dense(op == CSPARSE_OP_N ? info.cols : info.rows, cols, order);
    for (int planned = 0; planned < 2; planned++) {
        const csparse_dense y =
            operand_dense(op == CSPARSE_OP_N ? info.rows : info.cols, cols, order);
        char label[64];
        snprintf(label, sizeof label, "%s%s", name, planned ? " plan" : "");
        csparse_plan *plan = NULL;
        if (planned)
            require((solves ? csparse_plan_solve : csparse_plan_product)(&plan, op, A, x, y, NULL));
        require(run_dense(plan, solves, op, A, x, y));
        report_dense_answer(label, y);
        for (int i = 0; i < REPEATS; i++) {
            const double start = now();
            require(run_dense(plan, solves, op, A, x, y));
            report(label, now() - start);
        }
        csparse_plan_destroy(plan);
        free(y.data);
    }
    free(x.data);
}

typedef csparse_status (*sparse_call)(csparse_matrix **out, const csparse_matrix *A,
                                      const void *other);

static csparse_status add(csparse_matrix **out, const csparse_matrix *A, const void *B)
{
    return csparse_add(out, &ONE, A, &ONE, B, NULL);
}

static csparse_status multiply(csparse_matrix **out, const csparse_matrix *A, const void *B)
{
    return csparse_spgemm(out, A, B, NULL);
}

static csparse_status convert(csparse_matrix **out, const csparse_matrix *A, const void *unused)
{
    (void)unused;
    return csparse_convert(out, A, CSPARSE_CSC, NULL);
}

static csparse_status assemble(csparse_matrix **out, const csparse_matrix *unused,
                               const void *triplets)
{
    (void)unused;
    return csparse_from_triplets(out, triplets, CSPARSE_CSR, csparse_host(NULL));
}

static void measure_sparse(const char *name, sparse_call call, const csparse_matrix *A,
                           const void *other)
{
    size_t bytes = 0;
    for (int i = -1; i < REPEATS; i++) {
        csparse_matrix *result;
        wake_free_memory(bytes);
        const double start = now();
        require(call(&result, A, other));
        if (i < 0)
            report_sparse_answer(name, csparse_get_arrays(result), csparse_get_info(result).layout);
        else
            report(name, now() - start);
        bytes = (size_t)csparse_get_info(result).nnz * WAKE_BYTES_PER_ENTRY;
        csparse_destroy(result);
    }
}

static void measure_pair(const char *name, sparse_call call, const char *left, const char *right)
{
    csparse_matrix *A = read_matrix(left), *B = read_matrix(right);
    measure_sparse(name, call, A, B);
    csparse_destroy(A);
    csparse_destroy(B);
}

static void measure_triplets(const char *name, const char *file)
{
    const raw_matrix A = raw_read("A", 1);
    const csparse_triplets triplets = operand_triplets(file, A.rows, A.cols);
    free(A.block);
    measure_sparse(name, assemble, NULL, &triplets);
    free((void *)triplets.values);
}

int main(int argc, char **argv)
{
    operands_enter(argc, argv);
    require_system(setenv("CSPARSE_THREADS", argv[2], 1) == 0, "setenv");
    csparse_matrix *A = read_matrix("A"), *lower = read_matrix("lower");
    measure_dense("spmv", false, CSPARSE_OP_N, A, 1, CSPARSE_COLUMN_MAJOR);
    measure_dense("transposed spmv", false, CSPARSE_OP_T, A, 1, CSPARSE_COLUMN_MAJOR);
    measure_dense("spmm by rows", false, CSPARSE_OP_N, A, BLOCK_COLUMNS, CSPARSE_ROW_MAJOR);
    measure_dense("spmm by columns", false, CSPARSE_OP_N, A, BLOCK_COLUMNS, CSPARSE_COLUMN_MAJOR);
    measure_dense("solve", true, CSPARSE_OP_N, lower, 1, CSPARSE_COLUMN_MAJOR);
    measure_dense("transposed solve", true, CSPARSE_OP_T, lower, 1, CSPARSE_COLUMN_MAJOR);
    measure_pair("add", add, "A", "moved");
    measure_pair("add on one pattern", add, "A", "A");
    measure_pair("spgemm", multiply, "left", "right");
    measure_sparse("CSR to CSC", convert, A, NULL);
    measure_triplets("ordered triplets", "ordered");
    measure_triplets("shuffled triplets", "shuffled");
    csparse_destroy(A);
    csparse_destroy(lower);
    return 0;
}
