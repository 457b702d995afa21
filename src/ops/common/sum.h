/* What repeated entries add up to. Host code and kernels share it. */
#ifndef CSPARSE_OPS_COMMON_SUM_H
#define CSPARSE_OPS_COMMON_SUM_H

#include "src/base/scalar.h"

/* Exact, so only the final sum has to fit. */
SHARED bool sum_integers(void *values, csparse_type type, int64_t first, int64_t end)
{
    __extension__ __int128 sum = 0;
    for (int64_t k = first; k < end; k++) {
        const scalar x = scalar_at(values, type, k);
        sum = x.negative ? sum - x.magnitude : sum + x.magnitude;
    }
    const bool negative = sum < 0;
    sum = negative ? -sum : sum;
    return sum >> 64 == 0 &&
           scalar_set(values, type, first, scalar_integer(negative, (uint64_t)sum));
}

/* values[first] = values[first] + ... + values[end - 1], from the left in the type's own
 * arithmetic; for bool that is "or". Returns false if an integer sum does not fit. */
SHARED bool sum_values(void *values, csparse_type type, int64_t first, int64_t end)
{
    if (class_of(type) != CLASS_REAL && class_of(type) != CLASS_COMPLEX)
        return sum_integers(values, type, first, end);
    const csparse_type part = component_type(type);
    const int parts = part == type ? 1 : 2;
    for (int64_t k = first + 1; k < end; k++)
        for (int c = 0; c < parts; c++) {
            const int64_t to = first * parts + c;
            /* As in any floating sum, overflow gives infinity. */
            (void)real_set(values, part, to,
                           real_at(values, part, to) + real_at(values, part, k * parts + c));
        }
    return true;
}

#endif
