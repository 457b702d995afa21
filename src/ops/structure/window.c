#include "src/ops/structure/window.h"

#include "src/ops/common/entries.h"
#include "src/ops/structure/rearrange_device.h"

/* Counts the entries of the window's `lines` lines, and copies them if `to` is not NULL. */
static int64_t walk_window(csparse_matrix *to, const csparse_matrix *from, const window *part,
                           int64_t lines)
{
    const int64_t first = window_first_line(part, from->layout);
    const size_t size = type_size(from->value_type);
    int64_t kept = 0;
    for (int64_t line = first; line < first + lines; line++) {
        for (int64_t k = line_start(from, line), end = line_start(from, line + 1); k < end; k++) {
            const int64_t index = window_index(part, from, line, k);
            if (to && index >= 0) {
                index_set(to->indices, to->index_type, kept, index + to->base);
                value_copy(to->values, kept, from->values, k, size);
            }
            kept += index >= 0;
        }
        if (to)
            index_set(to->offsets, to->offset_type, line - first + 1, kept + to->base);
    }
    return kept;
}

csparse_info window_info(const csparse_matrix *matrix, window part)
{
    csparse_info info = csparse_get_info(matrix);
    info.rows = part.end_row - part.first_row;
    info.cols = part.end_col - part.first_col;
    info.settings = (csparse_settings){.base = matrix->base};
    return info;
}

csparse_status window_take(csparse_matrix **out, const csparse_matrix *matrix, window part,
                           void *stream)
{
    csparse_info info = window_info(matrix, part);
    if (on_device(matrix->place))
        return window_take_device(out, &info, matrix, part, stream);
    info.nnz = walk_window(NULL, matrix, &part, info_lines(&info));
    TRY(matrix_allocate(out, &info, matrix->place));
    index_set((*out)->offsets, info.offset_type, 0, matrix->base);
    walk_window(*out, matrix, &part, info_lines(&info));
    return CSPARSE_OK;
}

csparse_status check_range(const char *name, int64_t first, int64_t end, int64_t count)
{
    if (first >= 0 && first <= end && end <= count)
        return CSPARSE_OK;
    return fail(CSPARSE_BAD_ARGUMENT,
                "%s [%" PRId64 ", %" PRId64 ") are not a range within [0, %" PRId64 ")", name,
                first, end, count);
}
