/* Working out what the values of a PETSc matrix are. docs/other-formats.md gives the rules. */
#ifndef CSPARSE_FORMATS_PETSC_SCALAR_H
#define CSPARSE_FORMATS_PETSC_SCALAR_H

#include "serialize/transport/source.h"

/* `count` values start at `position`. `given` is the option petsc_scalar, which the file must not
 * contradict. On success the source is long enough for them. */
csparse_status petsc_find_scalar(csparse_type *out, const source *in, int64_t position,
                                 int64_t count, size_t integer_size, csparse_type given);

#endif
