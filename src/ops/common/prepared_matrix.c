#include "src/ops/common/prepared_matrix.h"

#include <csparse/structure.h>

csparse_status prepared_advance(prepared_matrix *steps, csparse_status status)
{
    TRY(status);
    csparse_destroy(steps->owned);
    steps->now = steps->owned = steps->next;
    return CSPARSE_OK;
}

csparse_status prepared_tidy(prepared_matrix *steps, csparse_layout layout, bool merged,
                             void *stream)
{
    if (csparse_get_info(steps->now).settings.kind != CSPARSE_GENERAL)
        TRY(prepared_advance(steps, csparse_expand(&steps->next, steps->now, stream)));
    if (steps->now->layout != layout)
        TRY(prepared_advance(steps, csparse_convert(&steps->next, steps->now, layout, stream)));
    bool canonical = true;
    if (merged)
        TRY(matrix_is_canonical(&canonical, steps->now, stream));
    return canonical
               ? CSPARSE_OK
               : prepared_advance(steps, csparse_canonicalize(&steps->next, steps->now, stream));
}
