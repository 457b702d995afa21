/* A digest that tells one sparsity pattern from another, as docs/format.md specifies it. */
#ifndef CSPARSE_MATRIX_PATTERN_H
#define CSPARSE_MATRIX_PATTERN_H

#include "src/matrix/matrix.h"

/* The same in every place, index width and base. The first call on a matrix reads its offsets and
 * indices on the host. */
csparse_status matrix_pattern_digest(uint64_t *out, const csparse_matrix *matrix, int threads);

#endif
