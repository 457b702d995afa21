/* The public calls that rearrange a matrix: their checks, and the choice of where they run. */
#include <csparse/structure.h>

#include "src/matrix/retype.h"
#include "src/ops/rearrange.h"

typedef enum operation {
    OPERATION_SWITCH_LAYOUT,
    OPERATION_CANONICALIZE,
    OPERATION_EXPAND,
    OPERATION_CAST
} operation;

/* `wanted` is the result's info, for an operation that needs it. */
static csparse_status run_on_host(csparse_matrix **out, const csparse_matrix *matrix,
                                  operation which, const csparse_info *wanted)
{
    switch (which) {
    case OPERATION_SWITCH_LAYOUT:
        return switch_layout_host(out, matrix, 0);
    case OPERATION_CANONICALIZE:
        return canonicalize_host(out, matrix, 0);
    case OPERATION_EXPAND:
        return expand_host(out, matrix, 0);
    default:
        return retype_host(out, matrix, wanted, 0);
    }
}

/* A device matrix makes a round trip through host memory. */
static csparse_status run(csparse_matrix **out, const csparse_matrix *matrix, operation which,
                          const csparse_info *wanted, void *stream)
{
    if (!on_device(matrix->place))
        return run_on_host(out, matrix, which, wanted);
    csparse_matrix *input, *result;
    TRY(csparse_copy(&input, matrix, csparse_host(stream)));
    csparse_status status = run_on_host(&result, input, which, wanted);
    csparse_destroy(input);
    TRY(status);
    status = csparse_copy(out, result, matrix_place(matrix, stream));
    csparse_destroy(result);
    return status;
}

static csparse_status begin(csparse_matrix **out, csparse_info *info, const csparse_matrix *matrix,
                            void *stream)
{
    REQUIRE(out);
    *out = NULL;
    TRY(matrix_describe(info, matrix));
    return place_wait(matrix_place(matrix, stream));
}

csparse_status csparse_convert(csparse_matrix **out, const csparse_matrix *matrix,
                               csparse_layout layout, void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    if (layout == CSPARSE_SAME_LAYOUT || layout == info.layout)
        return csparse_copy(out, matrix, matrix_place(matrix, stream));
    if (layout != CSPARSE_CSR && layout != CSPARSE_CSC)
        return fail(CSPARSE_BAD_ARGUMENT, "layout is %d, expected CSPARSE_CSR or CSPARSE_CSC",
                    (int)layout);
    return run(out, matrix, OPERATION_SWITCH_LAYOUT, NULL, stream);
}

csparse_status csparse_canonicalize(csparse_matrix **out, const csparse_matrix *matrix,
                                    void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    return run(out, matrix, OPERATION_CANONICALIZE, NULL, stream);
}

csparse_status csparse_expand(csparse_matrix **out, const csparse_matrix *matrix, void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    if (info.settings.kind == CSPARSE_GENERAL)
        return csparse_copy(out, matrix, matrix_place(matrix, stream));
    return run(out, matrix, OPERATION_EXPAND, NULL, stream);
}

csparse_status csparse_cast(csparse_matrix **out, const csparse_matrix *matrix,
                            csparse_type offset_type, csparse_type index_type,
                            csparse_type value_type, void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    TRY(info_retype(&info, offset_type, index_type, value_type, info.settings.base));
    return run(out, matrix, OPERATION_CAST, &info, stream);
}
