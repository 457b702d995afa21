/* What the two engines for triangular solves share. */
#ifndef CSPARSE_OPS_SOLVE_SOLVE_H
#define CSPARSE_OPS_SOLVE_SOLVE_H

#include "src/ops/product/plan.h"

static inline csparse_status fail_singular(int64_t row)
{
    return fail(CSPARSE_SINGULAR,
                "A is singular: the diagonal of row %" PRId64
                " (counted from 0) is zero or not stored",
                row);
}

#endif
