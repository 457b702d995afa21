#include "src/ops/structure/window.h"

#include "src/ops/common/entries.h"
#include "src/ops/common/index_list.h"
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

csparse_status lines_span(int64_t *first, int64_t *end, const csparse_matrix *matrix, int64_t line,
                          int64_t count, void *stream)
{
    const csparse_place place = matrix_place(matrix, stream);
    TRY(index_fetch(first, matrix->offsets, matrix->offset_type, line, place));
    TRY(index_fetch(end, matrix->offsets, matrix->offset_type, line + count, place));
    *first -= matrix->base;
    *end -= matrix->base;
    return CSPARSE_OK;
}

static bool holds_whole_lines(const csparse_matrix *matrix, window part)
{
    const window lines = window_in_lines(part, matrix->layout);
    const int64_t across = matrix->layout == CSPARSE_CSR ? matrix->cols : matrix->rows;
    return lines.first_col == 0 && lines.end_col == across && lines.lowest <= -lines.end_row &&
           lines.highest >= across;
}

static csparse_status copy_lines_host(csparse_matrix **out, const csparse_info *info,
                                      const csparse_matrix *matrix, int64_t line, int64_t first)
{
    const csparse_place host = csparse_host(NULL);
    csparse_matrix *made;
    TRY(matrix_allocate(&made, info, host));
    const csparse_type type = info->offset_type;
    for (int64_t i = 0; i <= info_lines(info); i++)
        index_set(made->offsets, type, i, index_at(matrix->offsets, type, line + i) - first);
    csparse_status status = CSPARSE_OK;
    for (array_id array = ARRAY_INDICES; array < ARRAY_COUNT && status == CSPARSE_OK; array++) {
        const size_t size = type_size(array_type(info, array)), bytes = size * (size_t)info->nnz;
        if (bytes > 0)
            status = buffer_copy(matrix_array(made, array), host,
                                 element_at(matrix_array(matrix, array), size, first), host, bytes);
    }
    return matrix_publish(out, made, status);
}

static csparse_status take_lines(csparse_matrix **out, csparse_info info,
                                 const csparse_matrix *matrix, int64_t line, void *stream)
{
    int64_t first, end;
    TRY(lines_span(&first, &end, matrix, line, info_lines(&info), stream));
    info.nnz = end - first;
    TRY(on_device(matrix->place) ? copy_lines_device(out, &info, matrix, line, first, stream)
                                 : copy_lines_host(out, &info, matrix, line, first));
    if (__atomic_load_n(&matrix->order, __ATOMIC_RELAXED) == ORDER_CANONICAL)
        matrix_mark_canonical(*out);
    return CSPARSE_OK;
}

csparse_status window_take(csparse_matrix **out, const csparse_matrix *matrix, window part,
                           void *stream)
{
    csparse_info info = window_info(matrix, part);
    if (holds_whole_lines(matrix, part))
        return take_lines(out, info, matrix, window_first_line(&part, matrix->layout), stream);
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
