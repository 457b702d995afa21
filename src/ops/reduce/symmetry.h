/* Comparing each entry with its mirror image. Host code and kernels share the step. */
#ifndef CSPARSE_OPS_REDUCE_SYMMETRY_H
#define CSPARSE_OPS_REDUCE_SYMMETRY_H

#include "src/base/scalar.h"
#include "src/ops/common/entries.h"

#include <csparse/reduce.h>

BEGIN_C

enum {
    EVERY_SYMMETRY = CSPARSE_HAS_SYMMETRIC_PATTERN | CSPARSE_IS_SYMMETRIC | CSPARSE_IS_HERMITIAN
};

SHARED double distance_between(double a, double b)
{
    return a == b || (a != a && b != b) ? 0 : fabs(a - b);
}

/* Integers are subtracted before they are rounded. */
SHARED bool scalars_are_close(scalar a, scalar b, double tolerance)
{
    if (a.is_integer && b.is_integer && a.negative == b.negative)
        return (double)(a.magnitude > b.magnitude ? a.magnitude - b.magnitude
                                                  : b.magnitude - a.magnitude) <= tolerance;
    const double real = distance_between(a.real, b.real);
    const double imaginary = distance_between(a.imaginary, b.imaginary);
    return (imaginary == 0 ? real : hypot(real, imaginary)) <= tolerance;
}

/* The symmetries that entry k, which is in `line`, leaves possible. The matrix is square, general
 * and canonical, and `type` is that of its values. */
SHARED int entry_symmetry(const csparse_matrix *m, int64_t line, int64_t k, double tolerance,
                          csparse_type type)
{
    const int64_t mirror = find_entry(m, index_at(m->indices, m->index_type, k) - m->base, line);
    const scalar own = scalar_at(m->values, type, k);
    scalar other = mirror < 0 ? scalar_integer(false, 0) : scalar_at(m->values, type, mirror);
    const bool symmetric = scalars_are_close(own, other, tolerance);
    other.imaginary = -other.imaginary;
    const bool hermitian =
        class_of(type) == CLASS_COMPLEX ? scalars_are_close(own, other, tolerance) : symmetric;
    return (mirror >= 0) * CSPARSE_HAS_SYMMETRIC_PATTERN | symmetric * CSPARSE_IS_SYMMETRIC |
           hermitian * CSPARSE_IS_HERMITIAN;
}

/* What all the entries leave. Returns finished. */
csparse_status symmetry_device(int *out, const csparse_matrix *matrix, double tolerance,
                               void *stream);

END_C

#endif
