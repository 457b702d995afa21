/* Bringing a matrix, step by step, to the form that a loop or a file needs. */
#ifndef CSPARSE_OPS_COMMON_PREPARED_MATRIX_H
#define CSPARSE_OPS_COMMON_PREPARED_MATRIX_H

#include "src/matrix/matrix.h"

BEGIN_C

/* A chain of calls, each on the result of the one before. Start with `now` alone, and destroy
 * `owned` at the end, whatever the outcome. */
typedef struct prepared_matrix {
    const csparse_matrix *now;
    csparse_matrix *owned; /* NULL while `now` is still the caller's */
    csparse_matrix *next;
} prepared_matrix;

/* Moves on to steps->next, which a call with this status has made. */
csparse_status prepared_advance(prepared_matrix *steps, csparse_status status);

/* Moves on to a general matrix of the same meaning in `layout`, canonical if `merged`. */
csparse_status prepared_tidy(prepared_matrix *steps, csparse_layout layout, bool merged,
                             void *stream);

END_C

#endif
