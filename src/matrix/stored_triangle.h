/* What the stored entries of a matrix stand for, under its descriptor. Host code and
 * kernels share it. */
#ifndef CSPARSE_MATRIX_STORED_TRIANGLE_H
#define CSPARSE_MATRIX_STORED_TRIANGLE_H

#include "src/base/arithmetic.h"
#include "src/base/scalar.h"
#include "src/matrix/matrix.h"

typedef struct stored_triangle {
    bool ends_at_diagonal; /* its indices are at most their line, rather than at least */
    bool general, unit, mirrored, conjugated;
    int64_t ones; /* the length of a unit diagonal, else 0 */
    size_t value_size;
    uint64_t one[MAX_VALUE_BYTES / sizeof(uint64_t)];
} stored_triangle;

static inline stored_triangle stored_triangle_of(csparse_info info)
{
    const csparse_settings settings = info.settings;
    const csparse_type type = info.value_type;
    stored_triangle stored;
    memset(&stored, 0, sizeof stored);
    stored.ends_at_diagonal = (settings.fill == CSPARSE_LOWER) == (info.layout == CSPARSE_CSR);
    stored.general = settings.kind == CSPARSE_GENERAL;
    stored.unit = !stored.general && settings.diagonal == CSPARSE_UNIT;
    stored.mirrored = !stored.general && settings.kind != CSPARSE_TRIANGULAR;
    stored.conjugated = settings.kind == CSPARSE_HERMITIAN && class_of(type) == CLASS_COMPLEX;
    stored.ones = stored.unit ? min_i64(info.rows, info.cols) : 0;
    stored.value_size = type_size(type);
    (void)scalar_set(stored.one, type, 0, scalar_integer(false, 1)); /* fits any type */
    return stored;
}

/* How many entries of the whole matrix a stored one stands for. */
SHARED int copies_of(const stored_triangle *stored, int64_t line, int64_t index)
{
    if (stored->general || index == line)
        return !stored->unit;
    return (index < line) == stored->ends_at_diagonal ? 1 + stored->mirrored : 0;
}

#endif
