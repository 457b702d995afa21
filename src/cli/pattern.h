/* Passing over the places of a matrix's entries, and counting them by rows. */
#ifndef CSPARSE_CLI_PATTERN_H
#define CSPARSE_CLI_PATTERN_H

#include "input.h"

/* The entries of one row or column that are still to be visited. */
typedef struct cursor {
    const csparse_arrays *arrays;
    int64_t next, end;
} cursor;

static inline int64_t from_zero(const csparse_arrays *arrays, const void *array, csparse_type type,
                                int64_t i)
{
    return (type == CSPARSE_I32 ? ((const int32_t *)array)[i] : ((const int64_t *)array)[i]) -
           arrays->base;
}

static inline cursor open_line(const csparse_arrays *arrays, int64_t line)
{
    return (cursor){arrays, from_zero(arrays, arrays->offsets, arrays->offset_type, line),
                    from_zero(arrays, arrays->offsets, arrays->offset_type, line + 1)};
}

/* INT64_MAX at the end of the line. */
static inline int64_t next_index(const cursor *at)
{
    const csparse_arrays *arrays = at->arrays;
    return at->next < at->end ? from_zero(arrays, arrays->indices, arrays->index_type, at->next)
                              : INT64_MAX;
}

/* Takes row `line` if the layout is CSR, else that column. Returns false if out of memory. */
typedef bool (*line_visitor)(void *context, csparse_layout layout, int64_t line, cursor entries);

/* Visits, in order and in one layout, every line of the matrix that the entry means: a triangle is
 * mirrored, and so on. Stored zeros and duplicates are entries. A matrix in a .csp file is read a
 * part at a time. The input was opened with INPUT_LISTED; `entry` is as input_choose gives it. */
outcome visit_pattern(const input *in, const csparse_entry *entry, line_visitor visit,
                      void *context);

/* What the three arrays of such a matrix take. A double, since a header may claim any size. */
double array_bytes(csparse_info info);

typedef struct row_lengths {
    bool known;
    int64_t shortest, longest, empty, total;
    int64_t ignored; /* stored entries that the descriptor leaves out */
} row_lengths;

/* Of the pattern that visit_pattern gives. */
outcome count_rows(row_lengths *out, const input *in, const csparse_entry *entry);

#endif
