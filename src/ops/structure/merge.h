/* Making a host matrix canonical in place. */
#ifndef CSPARSE_OPS_STRUCTURE_MERGE_H
#define CSPARSE_OPS_STRUCTURE_MERGE_H

#include "src/matrix/matrix.h"

BEGIN_C

/* Sorts every line and adds up its duplicates. The matrix must come from matrix_allocate and be
 * known to nobody else; after a failure it is fit only to be destroyed. */
csparse_status sort_and_merge(csparse_matrix *matrix, int threads);

/* The failure for `count` entries of `line`, counted from 0, at `index` as it is stored. */
csparse_status refuse_sum(const csparse_matrix *matrix, int64_t line, int64_t index, int64_t count);

END_C

#endif
