/* Sorting the entries of one line. */
#ifndef CSPARSE_OPS_STRUCTURE_SORT_H
#define CSPARSE_OPS_STRUCTURE_SORT_H

#include "src/base/memory.h"
#include "src/matrix/matrix.h"

/* Sorts entries [first, first + count) of a host matrix by index; equal ones keep their order. A
 * long line grows `scratch` to its own size. */
csparse_status sort_entries(csparse_matrix *matrix, int64_t first, int64_t count,
                            byte_list *scratch);

#endif
