/* Setting rows, or rows and columns, to zero. Host code and kernels share these steps. */
#ifndef CSPARSE_OPS_EDIT_ZERO_H
#define CSPARSE_OPS_EDIT_ZERO_H

#include "src/matrix/dense.h"
#include "src/ops/common/entries.h"

BEGIN_C

typedef struct zeroing {
    csparse_matrix matrix;
    csparse_dense list;
    bool by_line, by_index; /* whether a listed line, and a listed index, makes an entry zero */
    bool canonical, sets_diagonal;
    uint64_t diagonal[MAX_VALUE_BYTES / sizeof(uint64_t)];
} zeroing;

SHARED int64_t listed_row(const zeroing *job, int64_t i)
{
    return index_at(job->list.data, job->list.type, i);
}

/* The first stored entry on the diagonal of listed row i, or -1. */
SHARED int64_t listed_diagonal(const zeroing *job, int64_t i)
{
    const csparse_matrix *m = &job->matrix;
    const int64_t line = listed_row(job, i);
    if (line >= matrix_lines(m))
        return -1;
    if (job->canonical)
        return find_entry(m, line, line);
    for (int64_t k = line_start(m, line), end = line_start(m, line + 1); k < end; k++)
        if (index_at(m->indices, m->index_type, k) - m->base == line)
            return k;
    return -1;
}

/* Sets *missing to the first i that has no listed_diagonal although one is to be set, and then
 * changes nothing; else to -1. Returns finished. */
csparse_status zero_device(int64_t *missing, const zeroing *job, void *stream);

END_C

#endif
