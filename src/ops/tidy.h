/* Bringing an operand to the plain form that most loops take. */
#ifndef CSPARSE_OPS_TIDY_H
#define CSPARSE_OPS_TIDY_H

#include "src/matrix/matrix.h"

/* Points *matrix at a general matrix of the same meaning in `layout`, canonical if `merged`. If
 * that takes a copy, it replaces *copy, which is NULL or owned; the caller destroys *copy either
 * way. */
csparse_status matrix_tidy(const csparse_matrix **matrix, csparse_matrix **copy,
                           csparse_layout layout, bool merged, void *stream);

#endif
