/* Assembling and rearranging matrices. Each call works for every value type, leaves its input
 * alone, and unless it says otherwise makes a new matrix in the input's place, which the caller
 * destroys. Offsets and indices keep their base and their types, but widen to 64 bits where the
 * result needs it.
 *
 * On a device the calls run kernels after the work on `stream`, and return finished. Those that
 * sort borrow 32 bytes of device memory for each entry. Results and errors are the same in either
 * place and for any number of threads, except for the bits of a NaN that a sum or a cast makes. */
#ifndef CSPARSE_STRUCTURE_H
#define CSPARSE_STRUCTURE_H

#include <csparse/dense.h>
#include <csparse/matrix.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A view of entries in any order; it owns nothing. The arrays are aligned as in csparse_arrays. */
typedef struct csparse_triplets {
    int64_t rows, cols, count;
    const void *row_indices, *col_indices; /* count each, counted from base */
    const void *values;                    /* count; unused for CSPARSE_PATTERN */
    csparse_type index_type;               /* I32 or I64 */
    csparse_type value_type;
    int32_t base;
    csparse_place place; /* where the arrays are, and the stream that is writing them, if any */
} csparse_triplets;

/* Makes a general, canonical matrix in `place`, whose offsets and indices have the triplets' index
 * type. Duplicates add up in the order given, as in csparse_canonicalize. The work is done where
 * the triplets are. CSPARSE_BAD_ARGUMENT names the first row that is out of range, or else the
 * first such column. */
CSPARSE_API csparse_status csparse_from_triplets(csparse_matrix **out,
                                                 const csparse_triplets *triplets,
                                                 csparse_layout layout, csparse_place place);

/* Makes a general, canonical matrix of the elements that are not zero: NaN is kept and -0 is not.
 * Its offsets and indices have `index_type`, I32 or I64, and `base`, 0 or 1. */
CSPARSE_API csparse_status csparse_from_dense(csparse_matrix **out, csparse_dense dense,
                                              csparse_layout layout, csparse_type index_type,
                                              int base, void *stream);

/* Writes every element of the matrix that the descriptor means. `out` has the matrix's shape, place
 * and value type, and does not overlap it; a pattern is first cast to whichever type `out` has.
 * Duplicates add up as in csparse_canonicalize, and if their sum does not fit nothing is written.
 */
CSPARSE_API csparse_status csparse_to_dense(csparse_dense out, const csparse_matrix *matrix,
                                            void *stream);

/* Likewise for the main diagonal alone, into a vector of min(rows, cols) elements. */
CSPARSE_API csparse_status csparse_get_diagonal(csparse_dense out, const csparse_matrix *matrix,
                                                void *stream);

/* The same stored entries and settings in the given layout. After a change of layout the indices
 * are sorted, and duplicates lie side by side in their stored order. */
CSPARSE_API csparse_status csparse_convert(csparse_matrix **out, const csparse_matrix *matrix,
                                           csparse_layout layout, void *stream);

/* op(matrix) in the same layout. CSPARSE_OP_N copies. Otherwise every stored entry moves across the
 * diagonal, in the order that csparse_convert gives; the fill changes sides with them, and the
 * other settings stay. */
CSPARSE_API csparse_status csparse_transpose(csparse_matrix **out, const csparse_matrix *matrix,
                                             csparse_op op, void *stream);

/* The same matrix with ascending indices and duplicates added up, in their stored order. Zeros
 * stay. Duplicates of a pattern become one entry, and those of bool their "or". An integer sum that
 * does not fit its type gives CSPARSE_OVER_LIMIT. */
CSPARSE_API csparse_status csparse_canonicalize(csparse_matrix **out, const csparse_matrix *matrix,
                                                void *stream);

/* The same mathematical matrix as a general one: a symmetric or Hermitian triangle is mirrored,
 * ignored entries are dropped, and a unit diagonal is stored. Fill and diagonal return to their
 * defaults, and a canonical matrix stays canonical. A general matrix is copied as it is. */
CSPARSE_API csparse_status csparse_expand(csparse_matrix **out, const csparse_matrix *matrix,
                                          void *stream);

/* Rows [first_row, end_row) and columns [first_col, end_col), counted from 0 whatever the base. A
 * range may be empty, but must lie within the matrix. This call and the next take their part of
 * what csparse_expand gives, in its order, so the result is general. */
CSPARSE_API csparse_status csparse_slice(csparse_matrix **out, const csparse_matrix *matrix,
                                         int64_t first_row, int64_t end_row, int64_t first_col,
                                         int64_t end_col, void *stream);

/* The entries with column - row <= k for CSPARSE_LOWER, or >= k for CSPARSE_UPPER, in a matrix of
 * the same shape. So k = 0 takes a triangle with its diagonal. */
CSPARSE_API csparse_status csparse_triangle(csparse_matrix **out, const csparse_matrix *matrix,
                                            csparse_fill fill, int64_t k, void *stream);

/* out(i, j) = matrix(rows[i], cols[j]), for the matrix that the descriptor means; NULL stands for
 * all rows, or all columns, in order. So one permutation as both lists reorders a square matrix.
 *
 * An index list is a vector of i32 or i64 in the matrix's place, with its elements side by side.
 * They count from 0 whatever the base, and may repeat and come in any order. CSPARSE_BAD_ARGUMENT
 * names the first that is out of range.
 *
 * The result is general, and canonical if the matrix is. For CSR, the listed rows are first copied
 * whole, once for each time they are listed. Listing columns then takes two changes of layout, with
 * an offset for each column of the matrix. For CSC, swap rows and columns. */
CSPARSE_API csparse_status csparse_select(csparse_matrix **out, const csparse_matrix *matrix,
                                          const csparse_dense *rows, const csparse_dense *cols,
                                          void *stream);

/* Joins a grid of blocks, given row by row, into one general matrix, which is canonical if they all
 * are. Each block is the matrix that its descriptor means, and NULL is a block of zeros. The blocks
 * have one value type and one place. Those of a block row have one height, those of a block column
 * one width, and neither may be all NULL. The result has the layout, base and index types of the
 * first block. */
CSPARSE_API csparse_status csparse_stack(csparse_matrix **out, const csparse_matrix *const *blocks,
                                         int64_t block_rows, int64_t block_cols, void *stream);

/* The same entries with other types; CSPARSE_SAME_TYPE keeps one. Values round to the nearest of a
 * floating type, become true in bool unless zero, and are dropped for a pattern, whose entries
 * become ones in any other type. CSPARSE_OVER_LIMIT names the first number that would change in any
 * other way: an index or integer out of range, a fraction or NaN made an integer, a finite number
 * made infinite, or an imaginary part lost. */
CSPARSE_API csparse_status csparse_cast(csparse_matrix **out, const csparse_matrix *matrix,
                                        csparse_type offset_type, csparse_type index_type,
                                        csparse_type value_type, void *stream);

#ifdef __cplusplus
}
#endif

#endif
