/* The public calls that rearrange a matrix: their checks, and the choice of where they run. */
#include <csparse/structure.h>

#include "src/matrix/retype.h"
#include "src/ops/common/entries.h"
#include "src/ops/structure/rearrange.h"
#include "src/ops/structure/rearrange_device.h"

static csparse_status begin(csparse_matrix **out, csparse_info *info, const csparse_matrix *matrix,
                            void *stream)
{
    REQUIRE(out);
    *out = NULL;
    TRY(matrix_describe(info, matrix));
    return place_wait(matrix_place(matrix, stream));
}

static csparse_status switch_layout(csparse_matrix **out, const csparse_matrix *matrix,
                                    void *stream)
{
    return on_device(matrix->place) ? switch_layout_device(out, matrix, stream)
                                    : switch_layout_host(out, matrix, 0);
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
    return switch_layout(out, matrix, stream);
}

static csparse_status conjugate_values(csparse_matrix *matrix, void *stream)
{
    if (on_device(matrix->place))
        return conjugate_device(matrix, stream);
    for (int64_t k = 0; k < matrix->nnz; k++)
        value_conjugate(matrix->values, k, type_size(matrix->value_type));
    return CSPARSE_OK;
}

/* The arrays of a matrix in one layout are those of its transpose in the other. */
csparse_status csparse_transpose(csparse_matrix **out, const csparse_matrix *matrix, csparse_op op,
                                 void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    if ((unsigned)op > CSPARSE_OP_H)
        return fail(CSPARSE_BAD_ARGUMENT, "op is %d, expected CSPARSE_OP_N, _T or _H", (int)op);
    if (op == CSPARSE_OP_N)
        return csparse_copy(out, matrix, matrix_place(matrix, stream));
    csparse_matrix *made;
    TRY(switch_layout(&made, matrix, stream));
    made->layout = info.layout;
    made->rows = info.cols;
    made->cols = info.rows;
    info.settings.fill = info.settings.fill == CSPARSE_LOWER ? CSPARSE_UPPER : CSPARSE_LOWER;
    descriptor_set(made->descr, info.settings);
    const bool conjugated = op == CSPARSE_OP_H && class_of(info.value_type) == CLASS_COMPLEX;
    return matrix_publish(out, made, conjugated ? conjugate_values(made, stream) : CSPARSE_OK);
}

csparse_status csparse_canonicalize(csparse_matrix **out, const csparse_matrix *matrix,
                                    void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    return on_device(matrix->place) ? canonicalize_device(out, matrix, stream)
                                    : canonicalize_host(out, matrix, 0);
}

csparse_status csparse_expand(csparse_matrix **out, const csparse_matrix *matrix, void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    if (info.settings.kind == CSPARSE_GENERAL)
        return csparse_copy(out, matrix, matrix_place(matrix, stream));
    return on_device(matrix->place) ? expand_triangle_device(out, matrix, NULL, stream)
                                    : expand_host(out, matrix, NULL, 0);
}

/* The window's part of the matrix that the descriptor means. */
static csparse_status take_part(csparse_matrix **out, const csparse_matrix *matrix, window part,
                                void *stream)
{
    if (descriptor_get(matrix->descr).kind == CSPARSE_GENERAL)
        return window_take(out, matrix, part, stream);
    return on_device(matrix->place) ? expand_triangle_device(out, matrix, &part, stream)
                                    : expand_host(out, matrix, &part, 0);
}

csparse_status csparse_slice(csparse_matrix **out, const csparse_matrix *matrix, int64_t first_row,
                             int64_t end_row, int64_t first_col, int64_t end_col, void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    TRY(check_range("rows", first_row, end_row, info.rows));
    TRY(check_range("columns", first_col, end_col, info.cols));
    const window part = {first_row, end_row, first_col, end_col, INT64_MIN, INT64_MAX};
    return take_part(out, matrix, part, stream);
}

csparse_status csparse_triangle(csparse_matrix **out, const csparse_matrix *matrix,
                                csparse_fill fill, int64_t k, void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    if ((unsigned)fill > CSPARSE_UPPER)
        return fail(CSPARSE_BAD_ARGUMENT, "fill is %d, expected CSPARSE_LOWER or CSPARSE_UPPER",
                    (int)fill);
    const bool lower = fill == CSPARSE_LOWER;
    const window part = {0, info.rows, 0, info.cols, lower ? INT64_MIN : k, lower ? k : INT64_MAX};
    return take_part(out, matrix, part, stream);
}

csparse_status csparse_cast(csparse_matrix **out, const csparse_matrix *matrix,
                            csparse_type offset_type, csparse_type index_type,
                            csparse_type value_type, void *stream)
{
    csparse_info info;
    TRY(begin(out, &info, matrix, stream));
    TRY(info_retype(&info, offset_type, index_type, value_type, info.settings.base));
    return on_device(matrix->place) ? retype_device(out, matrix, &info, stream)
                                    : retype_host(out, matrix, &info, 0);
}
