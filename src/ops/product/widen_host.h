/* TYPED(value_at) and TYPED(values_from), by which the host's products read a matrix of any type.
 */
#ifndef CSPARSE_OPS_PRODUCT_WIDEN_HOST_H
#define CSPARSE_OPS_PRODUCT_WIDEN_HOST_H

#include "src/matrix/matrix.h"
#include "src/ops/common/number.h"

enum {
    LANES = 4 /* the entries that a line takes at a time, for one column */
};

SPECIALIZED float float_of_bits(uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* These two give what half_to_double does, without its calls to the maths library. */
SPECIALIZED float bf16_to_float(uint32_t bits)
{
    return float_of_bits(bits << 16);
}

SPECIALIZED float f16_to_float(uint32_t bits)
{
    const uint32_t sign = (bits & 0x8000) << 16, size = bits & 0x7fff;
    if (size < 0x400) /* subnormal, so it counts units of 2^-24 */
        return (float)size * float_of_bits(sign | (127 - 24) << 23);
    const uint32_t exponent_gap = size < 0x7c00 ? 127 - 15 : 255 - 31;
    return float_of_bits(sign | ((size << 13) + (exponent_gap << 23)));
}

/* X(tag, the type in memory, what makes a number of it) */
#define EACH_NARROW_TYPE(X)                                                                        \
    X(CSPARSE_PATTERN, void, ALWAYS_ONE)                                                           \
    X(CSPARSE_BOOL, uint8_t, (bool))                                                               \
    X(CSPARSE_I8, int8_t, +)                                                                       \
    X(CSPARSE_I16, int16_t, +)                                                                     \
    X(CSPARSE_I32, int32_t, +)                                                                     \
    X(CSPARSE_I64, int64_t, +)                                                                     \
    X(CSPARSE_U8, uint8_t, +)                                                                      \
    X(CSPARSE_U16, uint16_t, +)                                                                    \
    X(CSPARSE_U32, uint32_t, +)                                                                    \
    X(CSPARSE_U64, uint64_t, +)                                                                    \
    X(CSPARSE_F16, uint16_t, f16_to_float)                                                         \
    X(CSPARSE_BF16, uint16_t, bf16_to_float)                                                       \
    X(CSPARSE_F32, float, +)
#define ALWAYS_ONE(unread) 1

#define NUMBER_LOOPS "src/ops/product/widen_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

#endif
