/* The elements of a dense view that are not zero, as a matrix. */
#include <csparse/structure.h>

#include "src/base/float_mode.h"
#include "src/matrix/retype.h"
#include "src/matrix/validate.h"
#include "src/ops/common/dense_lines.h"
#include "src/ops/common/entries.h"
#include "src/ops/structure/rearrange_device.h"

/* Counts the entries, and copies them if `to` is not NULL. */
static int64_t walk_dense(csparse_matrix *to, const csparse_info *info, csparse_dense dense)
{
    const size_t size = type_size(dense.type);
    int64_t kept = 0;
    for (int64_t line = 0; line < info_lines(info); line++) {
        for (int64_t index = 0; index < info_across(info); index++) {
            const int64_t position = dense_position(dense, info->layout, line, index);
            if (dense_is_zero(dense, position))
                continue;
            if (to) {
                index_set(to->indices, to->index_type, kept, index + to->base);
                value_copy(to->values, kept, dense.data, position, size);
            }
            kept++;
        }
        if (to)
            index_set(to->offsets, to->offset_type, line + 1, kept + to->base);
    }
    return kept;
}

static csparse_status from_dense_host(csparse_matrix **out, csparse_info info, csparse_dense dense)
{
    info.nnz = dense_span(dense) ? walk_dense(NULL, &info, dense) : 0;
    info_widen(&info);
    TRY(matrix_allocate(out, &info, dense.place));
    index_set((*out)->offsets, info.offset_type, 0, info.settings.base);
    walk_dense(*out, &info, dense);
    return CSPARSE_OK;
}

csparse_status csparse_from_dense(csparse_matrix **out, csparse_dense dense, csparse_layout layout,
                                  csparse_type index_type, int base, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    TRY(dense_check_form(dense, "dense"));
    TRY(dense_check_data(dense, "dense", NULL));
    csparse_info info = {.layout = layout,
                         .offset_type = index_type,
                         .index_type = index_type,
                         .value_type = dense.type,
                         .settings.base = base};
    TRY(validate_info(&info, CSPARSE_BAD_ARGUMENT)); /* with no shape yet, which may widen it */
    info.rows = dense.rows;
    info.cols = dense.cols;
    dense.place.stream = stream;
    TRY(place_wait(dense.place));
    if (on_device(dense.place))
        return from_dense_device(out, &info, dense);
    const fenv_t callers = float_mode_enter();
    return float_mode_leave(&callers, from_dense_host(out, info, dense));
}
