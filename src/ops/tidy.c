#include "src/ops/tidy.h"

#include <csparse/structure.h>

/* Moves on to `next`, and destroys the copy before it. */
static void replace(const csparse_matrix **matrix, csparse_matrix **copy, csparse_matrix *next)
{
    csparse_destroy(*copy);
    *matrix = *copy = next;
}

csparse_status matrix_tidy(const csparse_matrix **matrix, csparse_matrix **copy,
                           csparse_layout layout, bool merged, void *stream)
{
    csparse_matrix *next;
    if (csparse_get_info(*matrix).settings.kind != CSPARSE_GENERAL) {
        TRY(csparse_expand(&next, *matrix, stream));
        replace(matrix, copy, next);
    }
    if ((*matrix)->layout != layout) {
        TRY(csparse_convert(&next, *matrix, layout, stream));
        replace(matrix, copy, next);
    }
    bool canonical = true;
    if (merged)
        TRY(matrix_is_canonical(&canonical, *matrix, stream));
    if (!canonical) {
        TRY(csparse_canonicalize(&next, *matrix, stream));
        replace(matrix, copy, next);
    }
    return CSPARSE_OK;
}
