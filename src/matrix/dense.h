/* Checking and addressing dense views. */
#ifndef CSPARSE_MATRIX_DENSE_H
#define CSPARSE_MATRIX_DENSE_H

#include "src/matrix/matrix.h"

#include <csparse/dense.h>

BEGIN_C

/* The elements from one row to the next, and from one column to the next. */
SHARED int64_t row_step(csparse_dense view)
{
    return view.order == CSPARSE_ROW_MAJOR ? view.leading : 1;
}

SHARED int64_t column_step(csparse_dense view)
{
    return view.order == CSPARSE_ROW_MAJOR ? 1 : view.leading;
}

/* The bytes from the first element to the end of the last; 0 with no elements. */
int64_t dense_span(csparse_dense view);

/* The view is well formed. `name` is the argument's, for the messages. */
csparse_status dense_check_form(csparse_dense view, const char *name);

/* It is well formed, and has this type, shape and place. */
csparse_status dense_check_like(csparse_dense view, const char *name, csparse_type type,
                                int64_t rows, int64_t cols, csparse_place place);

/* The data of a well formed view is there and aligned, and on a device, kernels can reach both of
 * its ends. `stream` is that of a call which a graph may capture, else NULL. */
csparse_status dense_check_data(csparse_dense view, const char *name, void *stream);

/* Whether two well formed views share an element's bytes. Views that interleave without sharing,
 * such as two columns of one row-major block, do not. */
bool dense_overlap(csparse_dense a, csparse_dense b);

/* A well formed output shares no bytes with the matrix's arrays. Writing over validated indices
 * would send the next read anywhere. */
csparse_status dense_check_apart(csparse_dense view, const char *name,
                                 const csparse_matrix *matrix);

/* The elements side by side in that order, in new host memory for the caller to free either way.
 * The work on the view's stream is done. */
csparse_status dense_pack_on_host(void **out, csparse_dense view, csparse_order order);

/* "the host" or "CUDA device N". */
printable_text place_name(csparse_place place);

static inline bool same_place(csparse_place a, csparse_place b)
{
    return a.memory == b.memory && a.device == b.device;
}

END_C

#endif
