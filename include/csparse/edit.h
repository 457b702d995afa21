/* Changing a matrix's values in place, as each step of a Newton or time loop does. The pattern
 * stays, so a plan needs only csparse_plan_refresh afterwards.
 *
 * Vectors are in the matrix's place and do not overlap its arrays. Each call follows the work on
 * its stream and returns finished, except that an assembly's run on a device only enqueues. A call
 * that refuses its arguments leaves the matrix unchanged. Values that are read-only (see
 * csparse_mutable_values) are CSPARSE_BAD_ARGUMENT. */
#ifndef CSPARSE_EDIT_H
#define CSPARSE_EDIT_H

#include <csparse/structure.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Assembling again on a fixed pattern. ---- */

/* Where each of a list of triplets belongs in one matrix, which must outlive it. */
typedef struct csparse_assembly csparse_assembly;

/* Finds each triplet's entry among those that A stores, whatever its descriptor. A is canonical,
 * and its values are f32, f64, c64 or c128, else CSPARSE_UNSUPPORTED. The triplets have A's shape,
 * may be in any place, and are not needed afterwards; their values and value type are not used.
 * CSPARSE_BAD_ARGUMENT names the first position that is out of range or not in A's pattern. The
 * caller destroys *out. */
CSPARSE_API csparse_status csparse_assembly_create(csparse_assembly **out, csparse_matrix *A,
                                                   const csparse_triplets *positions, void *stream);

/* Replaces all of the matrix's values. `values` is a vector of its type, with one element for each
 * triplet, side by side. Each entry becomes the sum of its triplets in their order, or zero if it
 * has none. So the bits are those that csparse_from_triplets gives, but for a NaN's, in either
 * place and for any number of threads. On a device this only enqueues, and neither allocates nor
 * waits, so a CUDA graph can capture it. */
CSPARSE_API csparse_status csparse_assembly_run(csparse_assembly *assembly, csparse_dense values,
                                                void *stream);

/* Frees the assembly, first waiting for its device. NULL is allowed. */
CSPARSE_API void csparse_assembly_destroy(csparse_assembly *assembly);

/* ---- Boundary conditions and scaling. A unit diagonal is not stored and cannot change, so these
 * calls refuse a matrix that has one. ---- */

/* Sets the listed rows to zero, but for their elements on the diagonal, which become *diagonal: one
 * value of A's type in host memory. The zeros stay stored. `rows` is an index list, as for
 * csparse_select. Unless *diagonal is zero, each listed row must store its diagonal entry, and
 * CSPARSE_BAD_ARGUMENT names the first that does not. A may have any type but pattern, and is
 * general or triangular. The call borrows a byte for each row of A. */
CSPARSE_API csparse_status csparse_zero_rows(csparse_matrix *A, csparse_dense rows,
                                             const void *diagonal, void *stream);

/* The same, and also sets the columns of the same numbers to zero, which keeps A symmetric if it
 * was. A is square, and of any kind; if that is Hermitian, *diagonal is real. */
CSPARSE_API csparse_status csparse_zero_rows_and_cols(csparse_matrix *A, csparse_dense rows,
                                                      const void *diagonal, void *stream);

/* A(i, j) = row_factors[i] A(i, j) col_factors[j]. NULL leaves a side alone. A's values are f32,
 * f64, c64 or c128, else CSPARSE_UNSUPPORTED. The factors have the same type, or for a complex
 * matrix that of its real parts. A symmetric matrix takes one vector for both sides, and a
 * Hermitian one a real vector. Such factors keep a general matrix exactly symmetric too. */
CSPARSE_API csparse_status csparse_scale(csparse_matrix *A, const csparse_dense *row_factors,
                                         const csparse_dense *col_factors, void *stream);

#ifdef __cplusplus
}
#endif

#endif
