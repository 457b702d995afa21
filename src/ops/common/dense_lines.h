/* A dense view read in the lines of a layout. Host code and kernels share it. */
#ifndef CSPARSE_OPS_COMMON_DENSE_LINES_H
#define CSPARSE_OPS_COMMON_DENSE_LINES_H

#include "src/base/scalar.h"
#include "src/matrix/dense.h"

/* The place in the view's data of the element at `index` of `line`, both counted from 0. */
SHARED int64_t dense_position(csparse_dense view, csparse_layout layout, int64_t line,
                              int64_t index)
{
    return layout == CSPARSE_CSR ? line * row_step(view) + index * column_step(view)
                                 : index * row_step(view) + line * column_step(view);
}

SHARED bool dense_is_zero(csparse_dense view, int64_t position)
{
    const scalar x = scalar_at(view.data, view.type, position);
    return x.real == 0 && x.imaginary == 0;
}

/* Where an entry goes in `out`. The diagonal goes to a vector, so its columns do not count. */
SHARED int64_t dense_target(csparse_dense out, bool diagonal, csparse_layout layout, int64_t line,
                            int64_t index)
{
    return diagonal ? line * row_step(out) : dense_position(out, layout, line, index);
}

#endif
