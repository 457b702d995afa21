/* Hands a matrix to CHOLMOD, and takes one of CHOLMOD's in, both without a copy:
 *
 *     csparse_with_cholmod MATRIX OUT.csp
 *
 * It solves A x = 1 for a real, symmetric positive definite A. OUT gets x, the Cholesky factor L,
 * and the permutation p for which A(p, p) = L L'. */
#include <csparse/csparse.h>

#include <cholmod.h>

#include <stdio.h>
#include <stdlib.h>

static void stop_if(int failed, const char *why)
{
    if (failed) {
        fprintf(stderr, "%s\n", why);
        exit(EXIT_FAILURE);
    }
}

static void check(csparse_status status)
{
    stop_if(status != CSPARSE_OK, csparse_last_error());
}

/* CHOLMOD calls this for its warnings too, such as "not positive definite". */
static void cholmod_failed(int status, const char *file, int line, const char *message)
{
    fprintf(stderr, "CHOLMOD: %s (status %d, at %s:%d)\n", message, status, file, line);
    exit(EXIT_FAILURE);
}

/* The cholmod_l_ calls take CSC with 64-bit indices from 0, none of which repeats in a column. */
static csparse_matrix *load_symmetric(const char *path)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.layout = CSPARSE_CSC;
    options.base = CSPARSE_BASE_ZERO;
    options.offset_type = options.index_type = CSPARSE_I64;
    options.value_type = CSPARSE_F64;
    options.keep_triangle = 1;
    csparse_matrix *A, *next;
    check(csparse_load(&A, path, &options));
    const csparse_info info = csparse_get_info(A);
    stop_if(info.rows != info.cols, "the matrix is not square");
    stop_if(info.rows == 0, "the matrix has no rows");

    /* CHOLMOD knows a symmetric triangle, but neither a unit diagonal nor a triangular kind. */
    if (info.settings.kind == CSPARSE_TRIANGULAR ||
        (info.settings.kind != CSPARSE_GENERAL && info.settings.diagonal == CSPARSE_UNIT)) {
        check(csparse_expand(&next, A, NULL));
        csparse_destroy(A);
        A = next;
    }
    int canonical;
    check(csparse_validate(&canonical, A, NULL));
    if (!canonical) {
        check(csparse_canonicalize(&next, A, NULL));
        csparse_destroy(A);
        A = next;
    }
    /* CHOLMOD reads one triangle, so it would solve another system without noticing. */
    if (csparse_get_info(A).settings.kind == CSPARSE_GENERAL) {
        int symmetry;
        check(csparse_symmetry(&symmetry, A, 0, NULL));
        stop_if(!(symmetry & CSPARSE_IS_SYMMETRIC), "the matrix is not symmetric");
    }
    return A;
}

/* A view of A's arrays, for CHOLMOD to read but not to change or free. Both libraries ignore the
 * entries outside the triangle. */
static cholmod_sparse to_cholmod(const csparse_matrix *A)
{
    const csparse_arrays arrays = csparse_get_arrays(A);
    return (cholmod_sparse){.nrow = (size_t)arrays.rows,
                            .ncol = (size_t)arrays.cols,
                            .nzmax = (size_t)arrays.nnz,
                            .p = (void *)arrays.offsets,
                            .i = (void *)arrays.indices,
                            .x = (void *)arrays.values,
                            .stype = csparse_get_info(A).settings.fill == CSPARSE_UPPER ? 1 : -1,
                            .itype = CHOLMOD_LONG,
                            .xtype = CHOLMOD_REAL,
                            .dtype = CHOLMOD_DOUBLE,
                            .sorted = 1,
                            .packed = 1};
}

/* The result borrows the arrays of `theirs`, which must outlive it. */
static csparse_matrix *from_cholmod(const cholmod_sparse *theirs)
{
    stop_if(!theirs->packed || theirs->itype != CHOLMOD_LONG || theirs->xtype != CHOLMOD_REAL ||
                theirs->dtype != CHOLMOD_DOUBLE,
            "expected a packed matrix of real doubles with 64-bit indices");
    const int64_t *offsets = theirs->p;
    const csparse_arrays arrays = {.rows = (int64_t)theirs->nrow,
                                   .cols = (int64_t)theirs->ncol,
                                   .nnz = offsets[theirs->ncol], /* nzmax is only the capacity */
                                   .offsets = offsets,
                                   .indices = theirs->i,
                                   .values = theirs->x,
                                   .offset_type = CSPARSE_I64,
                                   .index_type = CSPARSE_I64,
                                   .value_type = CSPARSE_F64};
    const csparse_settings settings = {.kind = theirs->stype ? CSPARSE_SYMMETRIC : CSPARSE_GENERAL,
                                       .fill = theirs->stype > 0 ? CSPARSE_UPPER : CSPARSE_LOWER};
    csparse_matrix *ours;
    check(csparse_csc_borrow(&ours, &arrays, NULL, NULL));
    check(csparse_set_settings(ours, settings));
    return ours;
}

int main(int argc, char **argv)
{
    stop_if(argc != 3, "usage: csparse_with_cholmod MATRIX OUT.csp");
    cholmod_common common;
    cholmod_l_start(&common);
    common.error_handler = cholmod_failed;
    common.print = 0;
    common.final_ll = 1; /* the default may be L D L', which lets an indefinite matrix through */

    csparse_matrix *loaded = load_symmetric(argv[1]);
    cholmod_sparse A = to_cholmod(loaded);
    cholmod_factor *factor = cholmod_l_analyze(&A, &common);
    cholmod_l_factorize(&A, factor, &common);
    cholmod_dense *b = cholmod_l_ones(A.nrow, 1, CHOLMOD_REAL, &common);
    cholmod_dense *x = cholmod_l_solve(CHOLMOD_A, factor, b, &common);

    /* Rounding can hide a zero pivot, so b becomes the residual b - A x. */
    const double norm = cholmod_l_norm_dense(b, 2, &common);
    cholmod_l_sdmult(&A, 0, (double[]){-1, 0}, (double[]){1, 0}, x, b, &common);
    stop_if(!(cholmod_l_norm_dense(b, 2, &common) <= 1e-6 * norm),
            "the residual is large: the matrix is singular, ill-conditioned or not finite");

    cholmod_sparse *L = cholmod_l_factor_to_sparse(factor, &common);
    csparse_matrix *taken = from_cholmod(L);
    const int64_t n = (int64_t)A.nrow;
    const csparse_item items[] = {
        {.name = "L", .matrix = taken},
        {.name = "p", .dense = csparse_host_vector(CSPARSE_I64, factor->Perm, n)},
        {.name = "x", .dense = csparse_host_vector(CSPARSE_F64, x->x, n)}};
    check(csparse_save_items(items, 3, csparse_path(argv[2]), NULL));

    csparse_destroy(taken);
    cholmod_l_free_sparse(&L, &common);
    cholmod_l_free_dense(&x, &common);
    cholmod_l_free_dense(&b, &common);
    cholmod_l_free_factor(&factor, &common);
    cholmod_l_finish(&common);
    csparse_destroy(loaded);
    return EXIT_SUCCESS;
}
