/* The part of a matrix that lies in a rectangle and between two diagonals. */
#ifndef CSPARSE_OPS_STRUCTURE_WINDOW_H
#define CSPARSE_OPS_STRUCTURE_WINDOW_H

#include "src/base/arithmetic.h"
#include "src/matrix/matrix.h"

BEGIN_C

/* All counted from 0. */
typedef struct window {
    int64_t first_row, end_row, first_col, end_col;
    int64_t lowest, highest; /* of column - row, inclusive */
} window;

static inline window window_of_all(const csparse_matrix *matrix)
{
    const window all = {0, matrix->rows, 0, matrix->cols, INT64_MIN, INT64_MAX};
    return all;
}

SHARED int64_t window_first_line(const window *part, csparse_layout layout)
{
    return layout == CSPARSE_CSR ? part->first_row : part->first_col;
}

SHARED bool window_holds(const window *part, int64_t row, int64_t col)
{
    return row >= part->first_row && row < part->end_row && col >= part->first_col &&
           col < part->end_col && col - row >= part->lowest && col - row <= part->highest;
}

/* The same window over the lines and indices of a layout, as its rows and columns. */
static inline window window_in_lines(window part, csparse_layout layout)
{
    if (layout == CSPARSE_CSR)
        return part;
    const window turned = {part.first_col,
                           part.end_col,
                           part.first_row,
                           part.end_row,
                           -max_i64(part.highest, -INT64_MAX),
                           -max_i64(part.lowest, -INT64_MAX)};
    return turned;
}

/* The info of a general matrix that fills the window; nnz is left as it is. */
csparse_info window_info(const csparse_matrix *matrix, window part);

/* The index in the window, from 0, of entry k, which is in one of its lines; -1 if it is outside.
 */
SHARED int64_t window_index(const window *part, const csparse_matrix *matrix, int64_t line,
                            int64_t k)
{
    const int64_t index = index_at(matrix->indices, matrix->index_type, k) - matrix->base;
    const bool by_rows = matrix->layout == CSPARSE_CSR;
    const int64_t row = by_rows ? line : index, col = by_rows ? index : line;
    if (!window_holds(part, row, col))
        return -1;
    return by_rows ? col - part->first_col : row - part->first_row;
}

/* Entries [*first, *end) are those of `count` lines from `line` on, of a matrix in either place. */
csparse_status lines_span(int64_t *first, int64_t *end, const csparse_matrix *matrix, int64_t line,
                          int64_t count, void *stream);

/* A general matrix of the stored entries in the window, in their order, whatever the descriptor
 * says. For a matrix in either place. */
csparse_status window_take(csparse_matrix **out, const csparse_matrix *matrix, window part,
                           void *stream);

/* Refuses a caller's [first, end) that does not lie within [0, count); `name` is like "rows". */
csparse_status check_range(const char *name, int64_t first, int64_t end, int64_t count);

END_C

#endif
