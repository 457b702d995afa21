/* A(rows, cols). Lines are copied whole. Indices are selected as the lines of the other layout,
 * and the change back sorts them. */
#include "src/ops/common/index_list.h"
#include "src/ops/common/prepared_matrix.h"
#include "src/ops/structure/pieces.h"

#include <csparse/structure.h>

/* Moves on to the listed lines of the matrix in `layout`. */
static csparse_status take_lines(prepared_matrix *steps, csparse_layout layout,
                                 const csparse_dense *list, void *stream)
{
    if (!list)
        return CSPARSE_OK;
    TRY(prepared_tidy(steps, layout, false, stream));
    csparse_info info = csparse_get_info(steps->now);
    *(layout == CSPARSE_CSR ? &info.rows : &info.cols) = list->rows;
    const piece listed = {*steps->now, list->data, list->type, .lines = list->rows};
    return prepared_advance(steps, join_pieces(&steps->next, info_as_general(info), &listed,
                                               list->rows > 0, matrix_place(steps->now, stream)));
}

csparse_status csparse_select(csparse_matrix **out, const csparse_matrix *matrix,
                              const csparse_dense *rows, const csparse_dense *cols, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    if (!rows && !cols)
        return csparse_expand(out, matrix, stream);
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    TRY(place_wait(matrix_place(matrix, stream)));
    if (rows)
        TRY(index_list_check(*rows, "rows", CSPARSE_EACH_ROW, matrix, stream));
    if (cols)
        TRY(index_list_check(*cols, "cols", CSPARSE_EACH_COLUMN, matrix, stream));

    const bool csr = info.layout == CSPARSE_CSR;
    prepared_matrix steps = {.now = matrix};
    csparse_status status = take_lines(&steps, info.layout, csr ? rows : cols, stream);
    if (status == CSPARSE_OK)
        status = take_lines(&steps, csr ? CSPARSE_CSC : CSPARSE_CSR, csr ? cols : rows, stream);
    if (status == CSPARSE_OK)
        status = prepared_tidy(&steps, info.layout, false, stream);
    return matrix_publish(out, steps.owned, status);
}
