/* A caller's row or column numbers, in either place. */
#ifndef CSPARSE_OPS_COMMON_INDEX_LIST_H
#define CSPARSE_OPS_COMMON_INDEX_LIST_H

#include "src/matrix/dense.h"

#include <csparse/reduce.h>

BEGIN_C

/* Each of the vector's elements, which lie side by side, is one of `limit` rows or columns counted
 * from `base`. The check follows the work on list.place.stream. */
csparse_status indices_check_range(csparse_dense list, const char *name, csparse_axis axis,
                                   int64_t limit, int base);

/* The view is an index list, as csparse_select describes it, of the matrix's rows or columns. */
csparse_status index_list_check(csparse_dense list, const char *name, csparse_axis axis,
                                const csparse_matrix *matrix, void *stream);

/* Refuses a well formed vector with gaps between its elements. */
csparse_status vector_check_packed(csparse_dense vector, const char *name);

/* *out = array[i], for a message. */
csparse_status index_fetch(int64_t *out, const void *array, csparse_type type, int64_t i,
                           csparse_place place);

END_C

#endif
