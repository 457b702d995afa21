/* Products and triangular solves, where the matrix lives.
 *
 * These calls compute in f32, f64, c64 or c128, and give CSPARSE_UNSUPPORTED for any other type.
 * All operands have one place and that one type, except that a matrix may be narrower than the
 * vectors that it multiplies. `alpha` and `beta` point to one number of the type in host memory.
 * The matrix is the one that its descriptor means, and its repeated entries add up. An output that
 * overlaps x or the matrix's arrays is CSPARSE_BAD_ARGUMENT. Each call follows the work on its
 * stream and returns finished, except that a plan's run on a device only enqueues. */
#ifndef CSPARSE_COMPUTE_H
#define CSPARSE_COMPUTE_H

#include <csparse/dense.h>
#include <csparse/matrix.h>

#ifdef __cplusplus
extern "C" {
#endif

/* y = alpha op(A) x + beta y, for vectors and for blocks. If beta is zero, y is not read. On a
 * device each call prepares anew, which for a stored triangle means a temporary copy; to multiply
 * many times, use a plan.
 *
 * A pattern, bool, integer, f16, bf16 or f32 matrix takes x and y that are both f32 or both f64,
 * and alpha and beta have their type. The result is that of the matrix after csparse_cast to that
 * type, so a pattern's entries are ones, but the caller casts nothing. An f64 or complex matrix
 * takes only vectors of its own type. */
CSPARSE_API csparse_status csparse_spmv(csparse_op op, const void *alpha, const csparse_matrix *A,
                                        csparse_dense x, const void *beta, csparse_dense y,
                                        void *stream);
CSPARSE_API csparse_status csparse_spmm(csparse_op op, const void *alpha, const csparse_matrix *A,
                                        csparse_dense x, const void *beta, csparse_dense y,
                                        void *stream);

/* Solves op(T) y = alpha x, for a vector or a block. T is the triangle of the square matrix A that
 * its descriptor's fill and diagonal name; A is triangular or general. CSPARSE_SINGULAR names the
 * first row, counted from 0, whose diagonal is zero or not stored, and leaves y alone. On a device
 * each call analyzes the triangle anew; to solve many times, use a plan. */
CSPARSE_API csparse_status csparse_solve(csparse_op op, const void *alpha, const csparse_matrix *A,
                                         csparse_dense x, csparse_dense y, void *stream);

/* *out = alpha A + beta B, and *out = A B. The caller destroys *out: a canonical general matrix
 * with A's layout and base, and its index types unless the result needs wider ones. An entry that
 * cancels stays as a stored zero. */
CSPARSE_API csparse_status csparse_add(csparse_matrix **out, const void *alpha,
                                       const csparse_matrix *A, const void *beta,
                                       const csparse_matrix *B, void *stream);
CSPARSE_API csparse_status csparse_spgemm(csparse_matrix **out, const csparse_matrix *A,
                                          const csparse_matrix *B, void *stream);

/* ---- Plans: prepare once, run many times. ---- */

/* A product or a solve with one matrix, with its analysis and workspace. The matrix must outlive
 * the plan and keep its settings. One plan does one run at a time; many plans may share a matrix.
 */
typedef struct csparse_plan csparse_plan;

/* Start from CSPARSE_PLAN_OPTIONS_INIT. Zero is the default in every field. */
typedef struct csparse_plan_options {
    uint64_t size;
    void *stream;         /* for the preparation */
    int32_t reproducible; /* a product gives the same bits in every run and every process, for one
                             build and one kind of processor, whatever the thread count */
    int32_t save_memory;  /* keep no copy of the matrix that serves only speed */
    int64_t threads;      /* on the host; default: as in csparse_read_options */
} csparse_plan_options;

#define CSPARSE_PLAN_OPTIONS_INIT CSPARSE_SIZED_INIT(csparse_plan_options)

/* Prepare what csparse_spmm or csparse_solve does, for vectors or blocks. `x` and `y` are the views
 * that runs will have, but for their `data`, which is not used here. The caller destroys *out. NULL
 * options mean the defaults. */
CSPARSE_API csparse_status csparse_plan_product(csparse_plan **out, csparse_op op,
                                                const csparse_matrix *A, csparse_dense x,
                                                csparse_dense y,
                                                const csparse_plan_options *options);
CSPARSE_API csparse_status csparse_plan_solve(csparse_plan **out, csparse_op op,
                                              const csparse_matrix *A, csparse_dense x,
                                              csparse_dense y, const csparse_plan_options *options);

/* Runs the plan; a solve ignores `beta`, which may be NULL. On a device this only enqueues, and
 * neither allocates nor waits, so a CUDA graph can capture it. */
CSPARSE_API csparse_status csparse_plan_run(csparse_plan *plan, const void *alpha, csparse_dense x,
                                            const void *beta, csparse_dense y, void *stream);

/* Call this after changing the matrix's values and before the next run: a plan may hold a copy of
 * them, which grows if they have become more varied. A graph that captured a product stays valid;
 * capture a solve again. A solve may give CSPARSE_SINGULAR. After any failure the plan refuses to
 * run until a refresh succeeds. */
CSPARSE_API csparse_status csparse_plan_refresh(csparse_plan *plan, void *stream);

/* What the plan chose, in words that may change between versions, and the memory that it holds in
 * the matrix's place. The text lasts until the plan is refreshed or destroyed. "" and 0 for NULL.
 */
CSPARSE_API const char *csparse_plan_method(const csparse_plan *plan);
CSPARSE_API int64_t csparse_plan_bytes(const csparse_plan *plan);

/* Frees the plan, first waiting for its device. NULL is allowed. */
CSPARSE_API void csparse_plan_destroy(csparse_plan *plan);

#ifdef __cplusplus
}
#endif

#endif
