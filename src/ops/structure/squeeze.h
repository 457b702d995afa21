/* A change of layout needs an offset for each index that the matrix could have. Where those are far
 * more than its entries, an operation first gives the indices small numbers, in the same order.
 * Host code and kernels share the numbering. */
#ifndef CSPARSE_OPS_STRUCTURE_SQUEEZE_H
#define CSPARSE_OPS_STRUCTURE_SQUEEZE_H

#include "src/ops/common/prepared_matrix.h"

BEGIN_C

/* Indices below `kept` stay. Past them, used[i] becomes kept + 2 i + 1, and the even numbers stand
 * for the gaps. */
typedef struct numbering {
    const void *used; /* [count], ascending */
    csparse_type type;
    int base;
    int64_t count, kept;
} numbering;

/* Both are counted from 0. */
SHARED int64_t squeezed_index(const numbering *numbers, int64_t index)
{
    if (index < numbers->kept)
        return index;
    if (numbers->count == 0)
        return numbers->kept;
    const int64_t i =
        line_of_entry(numbers->used, numbers->type, numbers->count, numbers->base, index);
    const int64_t found = index_at(numbers->used, numbers->type, i) - numbers->base;
    return numbers->kept + 2 * i + (index >= found) + (index > found);
}

/* The index that became `squeezed`, which is past `kept` and stands for no gap. */
SHARED int64_t original_index(const numbering *numbers, int64_t squeezed)
{
    return index_at(numbers->used, numbers->type, (squeezed - numbers->kept) / 2) - numbers->base;
}

/* All zero is one that was not needed. The holder destroys `used`. */
typedef struct squeeze {
    csparse_matrix *used; /* one line of the distinct indices */
    numbering numbers;
} squeeze;

/* If a general matrix is far wider than its entry count, numbers its indices and moves the steps on
 * to the squeezed matrix. With `keeps_first`, so many indices stay that they hold the first
 * implicit zero. */
csparse_status squeeze_if_wide(squeeze *out, prepared_matrix *steps, bool keeps_first,
                               void *stream);

/* Moves the steps on to a general matrix, and does that if it is not in `layout`. */
csparse_status squeeze_for_layout(squeeze *out, prepared_matrix *steps, csparse_layout layout,
                                  bool keeps_first, void *stream);

/* Moves on to a matrix with the same numbering. Indices that fall in one gap become duplicates. */
csparse_status squeeze_alike(const squeeze *s, prepared_matrix *steps, void *stream);

/* The index that one of the squeezed matrix's own came from. */
csparse_status squeeze_undo(int64_t *index, const squeeze *s, void *stream);

/* In place, on the matrix's device. Returns finished. */
csparse_status renumber_device(csparse_matrix *matrix, numbering numbers, void *stream);

END_C

#endif
