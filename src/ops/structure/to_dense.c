/* A matrix, or its diagonal, into a dense view. It is first made general and canonical, so that
 * each element has at most one entry and nothing can fail once writing has begun. */
#include <csparse/structure.h>

#include "src/ops/common/dense_lines.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/prepared_matrix.h"
#include "src/ops/structure/rearrange_device.h"

static void scatter_host(csparse_dense out, bool diagonal, const csparse_matrix *matrix)
{
    const size_t size = type_size(out.type);
    const bool by_rows = out.order == CSPARSE_ROW_MAJOR;
    for (int64_t i = 0; i < (by_rows ? out.rows : out.cols); i++)
        memset((char *)out.data + (size_t)(i * out.leading) * size, 0,
               (size_t)(by_rows ? out.cols : out.rows) * size);
    for (int64_t line = 0; line < matrix_lines(matrix); line++)
        for (int64_t k = line_start(matrix, line); k < line_start(matrix, line + 1); k++) {
            const int64_t index = index_at(matrix->indices, matrix->index_type, k) - matrix->base;
            value_copy(out.data, dense_target(out, diagonal, matrix->layout, line, index),
                       matrix->values, k, size);
        }
}

static csparse_status write_dense(csparse_dense out, bool diagonal, prepared_matrix *at,
                                  void *stream)
{
    const csparse_info info = csparse_get_info(at->now);
    if (diagonal) {
        const window part = {0, info.rows, 0, info.cols, 0, 0};
        TRY(prepared_advance(at, window_take(&at->next, at->now, part, stream)));
        descriptor_set(at->owned->descr, info.settings);
    }
    if (info.value_type == CSPARSE_PATTERN)
        TRY(prepared_advance(at, csparse_cast(&at->next, at->now, CSPARSE_SAME_TYPE,
                                              CSPARSE_SAME_TYPE, out.type, stream)));
    TRY(prepared_tidy(at, info.layout, true, stream));
    if (on_device(out.place))
        return scatter_device(out, diagonal, at->now, stream);
    scatter_host(out, diagonal, at->now);
    return CSPARSE_OK;
}

static csparse_status to_dense(csparse_dense out, bool diagonal, const csparse_matrix *matrix,
                               void *stream)
{
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    TRY(dense_check_like(out, "out",
                         info.value_type == CSPARSE_PATTERN ? out.type : info.value_type,
                         diagonal ? min_i64(info.rows, info.cols) : info.rows,
                         diagonal ? 1 : info.cols, matrix->place));
    TRY(dense_check_data(out, "out", NULL));
    TRY(dense_check_apart(out, "out", matrix));
    TRY(place_wait(matrix_place(matrix, stream)));
    if (dense_span(out) == 0)
        return CSPARSE_OK;
    prepared_matrix at = {.now = matrix};
    const csparse_status status = write_dense(out, diagonal, &at, stream);
    csparse_destroy(at.owned);
    return status;
}

csparse_status csparse_to_dense(csparse_dense out, const csparse_matrix *matrix, void *stream)
{
    return to_dense(out, false, matrix, stream);
}

csparse_status csparse_get_diagonal(csparse_dense out, const csparse_matrix *matrix, void *stream)
{
    return to_dense(out, true, matrix, stream);
}
