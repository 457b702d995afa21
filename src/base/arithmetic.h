/* Small integer helpers. */
#ifndef CSPARSE_BASE_ARITHMETIC_H
#define CSPARSE_BASE_ARITHMETIC_H

#include "src/base/compiler.h"

#include <stddef.h>
#include <stdint.h>

SHARED int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

SHARED int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

SHARED size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

SHARED size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* For a >= 0 and b > 0. */
SHARED int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

SHARED size_t round_up(size_t a, size_t multiple)
{
    return (a + multiple - 1) / multiple * multiple;
}

/* For counts, which are never negative: INT64_MAX stands for anything larger, and no limit or
 * allocation accepts it. */
static inline int64_t add_saturated(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static inline int64_t multiply_saturated(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

#endif
