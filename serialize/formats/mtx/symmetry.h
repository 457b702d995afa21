/* From the entries that a Matrix Market file lists to the matrix that its banner means. */
#ifndef CSPARSE_FORMATS_MTX_SYMMETRY_H
#define CSPARSE_FORMATS_MTX_SYMMETRY_H

#include "serialize/formats/mtx/header.h"

/* Replaces a general, canonical host matrix of base 0 by another such, or with keep_triangle by its
 * lower triangle. After a failure *matrix is still the caller's to destroy. */
csparse_status mtx_apply_symmetry(csparse_matrix **matrix, mtx_symmetry symmetry,
                                  const csparse_read_options *options);

#endif
