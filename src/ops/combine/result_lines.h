/* The host builds a sum or a product in two passes over parts of its lines. The first counts each
 * line's entries, and the second writes them to the arrays that are allocated in between. */
#ifndef CSPARSE_OPS_COMBINE_RESULT_LINES_H
#define CSPARSE_OPS_COMBINE_RESULT_LINES_H

#include "src/ops/combine/combine.h"

typedef struct result_part {
    int64_t first_line, end_line;
    int64_t first_entry, end_entry; /* counted from 0; for the second pass */
    int64_t *lengths;               /* for each line of the result; the first pass sets its own */
    const csparse_matrix *result;   /* for the second pass; the part's offsets are written */
    int worker;                     /* below the thread count, and no two running parts share one */
} result_part;

typedef csparse_status (*result_pass)(const void *context, const result_part *part);

/* The caller destroys *out, even after a failure. */
csparse_status result_build(csparse_matrix **out, const combination *c, int threads,
                            result_pass count, result_pass fill, const void *context);

#endif
