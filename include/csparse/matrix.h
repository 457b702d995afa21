/* The sparse matrix: making, reading, copying and destroying one. */
#ifndef CSPARSE_MATRIX_H
#define CSPARSE_MATRIX_H

#include <csparse/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A CSR or CSC matrix on the host or on one device. Its offsets and indices are validated when it
 * is made and are read-only from then on; its values and settings may change. */
typedef struct csparse_matrix csparse_matrix;

typedef enum csparse_layout {
    CSPARSE_SAME_LAYOUT = 0, /* in options: keep the layout that the data has */
    CSPARSE_CSR = 1,
    CSPARSE_CSC = 2
} csparse_layout;

typedef enum csparse_kind {
    CSPARSE_GENERAL = 0,
    CSPARSE_SYMMETRIC = 1,
    CSPARSE_HERMITIAN = 2,
    CSPARSE_TRIANGULAR = 3
} csparse_kind;

typedef enum csparse_fill {
    CSPARSE_LOWER = 0,
    CSPARSE_UPPER = 1
} csparse_fill;

typedef enum csparse_diagonal {
    CSPARSE_NON_UNIT = 0,
    CSPARSE_UNIT = 1
} csparse_diagonal;

typedef enum csparse_op {
    CSPARSE_OP_N = 0, /* the matrix */
    CSPARSE_OP_T = 1, /* its transpose */
    CSPARSE_OP_H = 2  /* its conjugate transpose */
} csparse_op;

/* The four settings of the matrix's cusparseMatDescr_t. A general matrix ignores fill and diagonal,
 * except in a triangular solve. In any other, entries outside the fill triangle are kept but
 * ignored, and a unit diagonal reads as ones whatever is stored. Symmetric and Hermitian matrices
 * are square. */
typedef struct csparse_settings {
    csparse_kind kind;
    csparse_fill fill;
    csparse_diagonal diagonal;
    int32_t base; /* 0 or 1; it shifts offsets as well as indices */
} csparse_settings;

/* Everything about a matrix but its arrays. */
typedef struct csparse_info {
    int64_t rows, cols, nnz;
    csparse_layout layout;
    csparse_type offset_type, index_type, value_type;
    csparse_settings settings;
} csparse_info;

/* A view of a matrix's three arrays; it owns nothing. Each array is aligned to its element (to one
 * component, for complex values), and one with no elements may be NULL. Indices may be unsorted and
 * may repeat; repeated entries add up. */
typedef struct csparse_arrays {
    int64_t rows, cols, nnz;
    const void *offsets; /* rows + 1 for CSR, cols + 1 for CSC: from base up to nnz + base */
    const void *indices; /* nnz columns for CSR, nnz rows for CSC */
    const void *values;  /* nnz; unused for CSPARSE_PATTERN */
    csparse_type offset_type, index_type; /* I32 and I32, I64 and I32, or I64 and I64 */
    csparse_type value_type;
    int32_t base;
    csparse_place place; /* where the arrays are, and the stream that is writing them, if any */
} csparse_arrays;

/* Makes a general matrix in `place` from a copy of the arrays. The caller destroys *out. Arrays
 * that break a rule above give CSPARSE_BAD_ARGUMENT, naming the first bad element. */
CSPARSE_API csparse_status csparse_csr_create(csparse_matrix **out, const csparse_arrays *arrays,
                                              csparse_place place);
CSPARSE_API csparse_status csparse_csc_create(csparse_matrix **out, const csparse_arrays *arrays,
                                              csparse_place place);

typedef void (*csparse_release_fn)(void *context);

/* Like the create calls, but the matrix uses the caller's arrays where they are. They must stay
 * alive, with offsets and indices unchanged, until release(context) is called: once, when the
 * library is done with them, and not if this call fails. `release` may be NULL. The library writes
 * to the values only when asked to, so they may be in read-only memory. */
CSPARSE_API csparse_status csparse_csr_borrow(csparse_matrix **out, const csparse_arrays *arrays,
                                              csparse_release_fn release, void *context);
CSPARSE_API csparse_status csparse_csc_borrow(csparse_matrix **out, const csparse_arrays *arrays,
                                              csparse_release_fn release, void *context);

/* Frees the matrix and its descriptor, first waiting for its device. While DLPack tensors over
 * its arrays remain, both steps are left to the last of their deleters. NULL is allowed. */
CSPARSE_API void csparse_destroy(csparse_matrix *matrix);

/* The shape, the types and the descriptor's present settings. All zero for NULL. */
CSPARSE_API csparse_info csparse_get_info(const csparse_matrix *matrix);

/* The matrix's own arrays, valid until it is destroyed; place.stream is NULL. All zero for NULL. */
CSPARSE_API csparse_arrays csparse_get_arrays(const csparse_matrix *matrix);

/* The matrix's own values, to update in place. NULL for a pattern matrix, for values that came
 * from a read-only DLPack tensor or are shared on a device, and for NULL. On the host it ends
 * a matrix's being shareable; see <csparse/share.h>. */
CSPARSE_API void *csparse_mutable_values(csparse_matrix *matrix);

/* Sets the descriptor. settings.base must be the base that the arrays have. */
CSPARSE_API csparse_status csparse_set_settings(csparse_matrix *matrix, csparse_settings settings);

/* Checks the arrays and the descriptor again, as the constructors do; CSPARSE_BAD_ARGUMENT names
 * the first fault. If `canonical` is not NULL it is set to 1 when the indices of every row (column,
 * for CSC) strictly ascend, else to 0. */
CSPARSE_API csparse_status csparse_validate(int *canonical, const csparse_matrix *matrix,
                                            void *stream);

/* Makes an independent copy in `place`, with a new descriptor of the same settings, after the work
 * on place.stream. The caller destroys *out. */
CSPARSE_API csparse_status csparse_copy(csparse_matrix **out, const csparse_matrix *matrix,
                                        csparse_place place);

/* Sets *equal to 1 if the two have the same info and the same bits in every array, else to 0. They
 * may be in different places. */
CSPARSE_API csparse_status csparse_equal(int *equal, const csparse_matrix *a,
                                         const csparse_matrix *b, void *stream);

/* Copy all nnz values into or out of the matrix. `place` says where `values` is. If either end is
 * on a device, the copy is only enqueued on place.stream, and both ends are in use until the stream
 * passes it; as with cudaMemcpyAsync, host memory that is not pinned may make the call wait.
 * Setting read-only values (see csparse_mutable_values) is CSPARSE_BAD_ARGUMENT. */
CSPARSE_API csparse_status csparse_set_values_async(csparse_matrix *matrix, const void *values,
                                                    csparse_place place);
CSPARSE_API csparse_status csparse_get_values_async(void *values, const csparse_matrix *matrix,
                                                    csparse_place place);

#ifdef __cplusplus
}
#endif

#endif
