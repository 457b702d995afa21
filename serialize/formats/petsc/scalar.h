/* Working out what the values of a PETSc matrix are. docs/other-formats.md gives the rules. */
#ifndef CSPARSE_FORMATS_PETSC_SCALAR_H
#define CSPARSE_FORMATS_PETSC_SCALAR_H

#include "serialize/transport/source.h"

/* `count` values start at `position`. `given` is the option petsc_scalar, which the file must not
 * contradict. On success the source is long enough for them. *may_be_complex says that f64
 * was chosen in spite of good signs of c64. */
csparse_status petsc_find_scalar(csparse_type *out, bool *may_be_complex, const source *in,
                                 int64_t position, int64_t count, size_t integer_size,
                                 csparse_type given);

#endif
