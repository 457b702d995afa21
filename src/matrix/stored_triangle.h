/* What the stored entries of a symmetric, Hermitian or triangular matrix stand for. Host code and
 * kernels share it. */
#ifndef CSPARSE_MATRIX_STORED_TRIANGLE_H
#define CSPARSE_MATRIX_STORED_TRIANGLE_H

#include "src/base/arithmetic.h"
#include "src/base/scalar.h"
#include "src/matrix/matrix.h"

typedef struct stored_triangle {
    const csparse_matrix *matrix; /* for the host only */
    bool ends_at_diagonal;        /* its indices are at most their line, rather than at least */
    bool unit, mirrored, conjugated;
    int64_t ones; /* the length of a unit diagonal, else 0 */
    size_t value_size;
    uint64_t one[MAX_VALUE_BYTES / sizeof(uint64_t)];
} stored_triangle;

static inline stored_triangle stored_triangle_of(const csparse_matrix *matrix)
{
    const csparse_settings settings = descriptor_get(matrix->descr);
    const csparse_type type = matrix->value_type;
    stored_triangle stored;
    memset(&stored, 0, sizeof stored);
    stored.matrix = matrix;
    stored.ends_at_diagonal = (settings.fill == CSPARSE_LOWER) == (matrix->layout == CSPARSE_CSR);
    stored.unit = settings.diagonal == CSPARSE_UNIT;
    stored.mirrored = settings.kind != CSPARSE_TRIANGULAR;
    stored.conjugated = settings.kind == CSPARSE_HERMITIAN && class_of(type) == CLASS_COMPLEX;
    stored.ones = stored.unit ? min_i64(matrix->rows, matrix->cols) : 0;
    stored.value_size = type_size(type);
    (void)scalar_set(stored.one, type, 0, scalar_integer(false, 1)); /* fits any type */
    return stored;
}

/* How many entries of the whole matrix a stored one stands for. */
SHARED int copies_of(const stored_triangle *stored, int64_t line, int64_t index)
{
    if (index == line)
        return !stored->unit;
    return (index < line) == stored->ends_at_diagonal ? 1 + stored->mirrored : 0;
}

#endif
