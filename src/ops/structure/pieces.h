/* Making a matrix from whole lines of others, which is what selecting lines and stacking blocks
 * come to. Host code and kernels share the steps. */
#ifndef CSPARSE_OPS_STRUCTURE_PIECES_H
#define CSPARSE_OPS_STRUCTURE_PIECES_H

#include "src/matrix/dense.h"
#include "src/ops/common/entries.h"

BEGIN_C

/* Line first_line + i of the result takes line list[i] of `from`, or with no list its line i, after
 * what earlier pieces gave it. A piece with a list is the only one. */
typedef struct piece {
    csparse_matrix from; /* in the result's layout, value type and place */
    const void *list;
    csparse_type list_type;
    int64_t lines, first_line, first_index;
} piece;

/* `info` is the result's, but for nnz and for types that may have to widen. Returns finished. */
csparse_status join_pieces(csparse_matrix **out, csparse_info info, const piece *pieces,
                           int64_t count, csparse_place place);
csparse_status join_pieces_device(csparse_matrix **out, const csparse_info *info,
                                  const piece *pieces, int64_t count, csparse_place place);

SHARED int64_t piece_line(const piece *p, int64_t i)
{
    return p->list ? index_at(p->list, p->list_type, i) : i;
}

SHARED int64_t piece_length(const piece *p, int64_t i)
{
    const int64_t line = piece_line(p, i);
    return line_start(&p->from, line + 1) - line_start(&p->from, line);
}

/* A matrix whose lines have the lengths of the piece's, by which its entries are shared out. */
SHARED const csparse_matrix *piece_outline(const piece *p, const csparse_matrix *result)
{
    return p->list ? result : &p->from;
}

/* The result's stored index for entry k of `from`. */
SHARED int64_t piece_index(const piece *p, int64_t k, const csparse_matrix *result)
{
    return index_at(p->from.indices, p->from.index_type, k) - p->from.base + p->first_index +
           result->base;
}

END_C

#endif
