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

static csparse_status take_middle_rows(csparse_matrix **out, const csparse_matrix *A,
                                       const void *unused)
{
    (void)unused;
    const csparse_info info = csparse_get_info(A);
    return csparse_slice(out, A, info.rows / 4, info.rows - info.rows / 4, 0, info.cols, NULL);
}

static csparse_status permute_rows(csparse_matrix **out, const csparse_matrix *A, const void *lists)
{
    return csparse_select(out, A, lists, NULL, NULL);
}

static csparse_status permute_both(csparse_matrix **out, const csparse_matrix *A, const void *lists)
{
    return csparse_select(out, A, lists, (const csparse_dense *)lists + 1, NULL);
}

static csparse_status stack_vertically(csparse_matrix **out, const csparse_matrix *A, const void *B)
{
    return csparse_stack(out, (const csparse_matrix *[]){A, B}, 2, 1, NULL);
}

static csparse_status stack_horizontally(csparse_matrix **out, const csparse_matrix *A,
                                         const void *B)
{
    return csparse_stack(out, (const csparse_matrix *[]){A, B}, 1, 2, NULL);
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

static void measure_narrow(const char *name, const csparse_matrix *A, csparse_type type)
{
    csparse_matrix *narrow;
    require(csparse_cast(&narrow, A, CSPARSE_SAME_TYPE, CSPARSE_SAME_TYPE, type, NULL));
    measure_dense(name, false, CSPARSE_OP_N, narrow, 1, CSPARSE_COLUMN_MAJOR);
    csparse_destroy(narrow);
}

static void measure_selections(const csparse_matrix *A)
{
    const csparse_dense lists[] = {operand_permutation("rows"), operand_permutation("columns")};
    measure_sparse("range of rows", take_middle_rows, A, NULL);
    measure_sparse("permute rows", permute_rows, A, lists);
    measure_sparse("permute rows and columns", permute_both, A, lists);
    free(lists[0].data);
    free(lists[1].data);
}

typedef csparse_status (*edit_call)(csparse_matrix *A, const csparse_dense *vectors);

static csparse_status zero_rows(csparse_matrix *A, const csparse_dense *rows)
{
    return csparse_zero_rows(A, *rows, &ZERO, NULL);
}

static csparse_status scale(csparse_matrix *A, const csparse_dense *factors)
{
    return csparse_scale(A, &factors[0], &factors[1], NULL);
}

/* Memory is woken though none is needed, so that the caches are as empty as the peers find them. */
static void measure_edit(const char *name, edit_call call, const csparse_dense *vectors)
{
    csparse_matrix *A = read_matrix("A");
    require(call(A, vectors));
    report_sparse_answer(name, csparse_get_arrays(A), CSPARSE_CSR);
    for (int i = 0; i < REPEATS; i++) {
        wake_free_memory((size_t)csparse_get_info(A).nnz * WAKE_BYTES_PER_ENTRY);
        const double start = now();
        require(call(A, vectors));
        report(name, now() - start);
    }
    csparse_destroy(A);
}

static void measure_edits(csparse_info info)
{
    int64_t *listed = huge_pages((size_t)info.rows * sizeof *listed), count = 0;
    for (int64_t row = 0; row < info.rows; row += ZEROED_ROW_STEP)
        listed[count++] = row;
    const csparse_dense rows = csparse_host_vector(CSPARSE_I64, listed, count);
    measure_edit("zero rows", zero_rows, &rows);
    free(listed);

    const csparse_dense factors[] = {operand_dense(info.rows, 1, CSPARSE_COLUMN_MAJOR),
                                     operand_dense(info.cols, 1, CSPARSE_COLUMN_MAJOR)};
    measure_edit("scale", scale, factors);
    free(factors[0].data);
    free(factors[1].data);
}

static void measure_symmetry(void)
{
    csparse_matrix *A = read_matrix("symmetric");
    int flags;
    require(csparse_symmetry(&flags, A, 0, NULL));
    report_answer("symmetry", (flags & CSPARSE_IS_SYMMETRIC) != 0);
    for (int i = 0; i < REPEATS; i++) {
        const double start = now();
        require(csparse_symmetry(&flags, A, 0, NULL));
        report("symmetry", now() - start);
    }
    csparse_destroy(A);
}

int main(int argc, char **argv)
{
    operands_enter(argc, argv);
    require_system(setenv("CSPARSE_THREADS", argv[2], 1) == 0, "setenv");
    csparse_matrix *A = read_matrix("A"), *lower = read_matrix("lower");
    measure_dense("spmv", false, CSPARSE_OP_N, A, 1, CSPARSE_COLUMN_MAJOR);
    measure_dense("transposed spmv", false, CSPARSE_OP_T, A, 1, CSPARSE_COLUMN_MAJOR);
    measure_narrow("pattern spmv", A, CSPARSE_PATTERN);
    measure_narrow("f32 spmv", A, CSPARSE_F32);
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
    measure_selections(A);
    measure_pair("stack vertically", stack_vertically, "A", "moved");
    measure_pair("stack horizontally", stack_horizontally, "A", "moved");
    measure_edits(csparse_get_info(A));
    measure_symmetry();
    csparse_destroy(A);
    csparse_destroy(lower);
    return 0;
}
