/* What the calls that change some of a matrix's values ask of it. */
#ifndef CSPARSE_OPS_EDIT_EDITABLE_H
#define CSPARSE_OPS_EDIT_EDITABLE_H

#include "src/matrix/stored_triangle.h"

/* Describes the matrix, and waits for the stream. */
static inline csparse_status edit_begin(csparse_info *out, const csparse_matrix *A, void *stream)
{
    REQUIRE(A);
    TRY(matrix_describe(out, A));
    if (stored_triangle_of(*out).unit)
        return fail(CSPARSE_BAD_ARGUMENT, "A has a unit diagonal, which is not stored and cannot "
                                          "change; csparse_expand makes a matrix that stores it");
    return place_wait(matrix_place(A, stream));
}

static inline const char *mirrored_kind(const csparse_info *info)
{
    return info->settings.kind == CSPARSE_SYMMETRIC ? "symmetric" : "Hermitian";
}

#endif
