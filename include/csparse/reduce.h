/* Reducing each row, each column or the whole matrix to one number, and testing for symmetry. */
#ifndef CSPARSE_REDUCE_H
#define CSPARSE_REDUCE_H

#include <csparse/dense.h>
#include <csparse/matrix.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Beside each is the type of its results: "value" is the matrix's, and "real" is f32 for an f32 or
 * c64 matrix, else f64. */
typedef enum csparse_reduction {
    CSPARSE_REDUCE_SUM = 0,       /* value */
    CSPARSE_REDUCE_PRODUCT = 1,   /* value */
    CSPARSE_REDUCE_MIN = 2,       /* value */
    CSPARSE_REDUCE_MAX = 3,       /* value */
    CSPARSE_REDUCE_ARGMIN = 4,    /* i64 */
    CSPARSE_REDUCE_ARGMAX = 5,    /* i64 */
    CSPARSE_REDUCE_STORED = 6,    /* i64: the number of entries */
    CSPARSE_REDUCE_NONZERO = 7,   /* i64: the number of elements that are not zero */
    CSPARSE_REDUCE_ANY = 8,       /* bool: some element is not zero */
    CSPARSE_REDUCE_ALL = 9,       /* bool: no element is zero */
    CSPARSE_REDUCE_NORM_1 = 10,   /* real: the sum of magnitudes */
    CSPARSE_REDUCE_NORM_INF = 11, /* real: the largest magnitude */
    CSPARSE_REDUCE_FROBENIUS = 12 /* real: the root of the sum of squared magnitudes */
} csparse_reduction;

typedef enum csparse_axis {
    CSPARSE_EACH_ROW = 0,    /* `rows` results */
    CSPARSE_EACH_COLUMN = 1, /* `cols` results */
    CSPARSE_WHOLE_MATRIX = 2 /* one result */
} csparse_axis;

/* Writes the results to `out`, a vector of their type and number that shares no memory with the
 * matrix. It is in the matrix's place, but for the whole matrix it may also be on the host. Runs
 * after the work on `stream` and returns finished.
 *
 * The elements are those of the dense matrix that the arrays and the descriptor mean:
 *   - Implicit zeros count like any other, so a row without entries is a row of zeros. Duplicates
 *     add up first. Only STORED differs: it counts the entries that csparse_expand would give,
 *     explicit zeros and each duplicate among them. (SUM adds duplicates in with the other
 *     entries, which may round differently.)
 *   - A product with an implicit zero is 0, or NaN if a factor is infinite or NaN.
 *   - NaN, in either part of a complex number, is not zero. It wins both MIN and MAX, and makes a
 *     norm NaN. Otherwise complex numbers are ordered by real part, then by imaginary part.
 *   - ARGMIN and ARGMAX give the lowest position among equals, or that of the first NaN. (So does
 *     NumPy; SciPy prefers an implicit zero to a NaN.) Positions count from 0 whatever the base; in
 *     the whole matrix they are row * cols + column, in either layout.
 *   - -0 equals 0, and a result of zero may have either sign.
 *   - NORM_1 and NORM_INF of the whole matrix are the matrix norms: the largest sum of magnitudes
 *     in a column, and in a row. FROBENIUS overflows or underflows only if its result does.
 *   - Over no elements at all, a product is 1, ALL is true, MIN, MAX and their positions are
 *     CSPARSE_BAD_ARGUMENT, and the rest are 0.
 *
 * Arithmetic is in f64, in an order that depends on the matrix and on host or device alone, so a
 * call repeats bit for bit. The rows of a general canonical CSR matrix, and the columns of such a
 * CSC one, are reduced where they lie; other cases may work on a temporary copy.
 *
 * CSPARSE_BAD_ARGUMENT: `out` has another type, shape or place, or overlaps the matrix.
 * CSPARSE_UNSUPPORTED: values other than f32, f64, c64 and c128, except for STORED.
 * CSPARSE_OVER_LIMIT: a position in a whole matrix of 2^63 - 1 elements or more. */
CSPARSE_API csparse_status csparse_reduce(csparse_dense out, const csparse_matrix *matrix,
                                          csparse_reduction reduction, csparse_axis axis,
                                          void *stream);

/* The flags that csparse_symmetry sets. */
enum {
    CSPARSE_HAS_SYMMETRIC_PATTERN = 1, /* each entry has a mirror image; stored zeros are entries */
    CSPARSE_IS_SYMMETRIC = 2,          /* A equals its transpose */
    CSPARSE_IS_HERMITIAN = 4           /* A equals its conjugate transpose; for a type that is not
                                          complex, the same as symmetric */
};

/* Sets *out to the flags that hold for the matrix that the descriptor means, of any value type; to
 * 0 if it is not square. Two elements count as equal if the magnitude of their difference is at
 * most `tolerance`, so 0 asks for exact equality. A NaN equals only a NaN. Duplicates add up first,
 * as in csparse_canonicalize, whose errors apply; that and a stored triangle take a temporary copy.
 * Runs after the work on `stream` and returns finished. */
CSPARSE_API csparse_status csparse_symmetry(int *out, const csparse_matrix *matrix,
                                            double tolerance, void *stream);

#ifdef __cplusplus
}
#endif

#endif
