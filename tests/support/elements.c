/* Elements are read and written here with C's own conversions, apart from the library's. */
#include "tests/support/reference.h"

#include <math.h>

#define EACH_PLAIN_TYPE(X)                                                                         \
    X(CSPARSE_I8, int8_t)                                                                          \
    X(CSPARSE_I16, int16_t)                                                                        \
    X(CSPARSE_I32, int32_t)                                                                        \
    X(CSPARSE_I64, int64_t)                                                                        \
    X(CSPARSE_U8, uint8_t)                                                                         \
    X(CSPARSE_U16, uint16_t)                                                                       \
    X(CSPARSE_U32, uint32_t)                                                                       \
    X(CSPARSE_U64, uint64_t)                                                                       \
    X(CSPARSE_F32, float)                                                                          \
    X(CSPARSE_F64, double)                                                                         \
    X(CSPARSE_C64, float complex)                                                                  \
    X(CSPARSE_C128, double complex)

typedef union single {
    uint32_t bits;
    float number;
} single;

int64_t get_index(const void *array, csparse_type type, int64_t i)
{
    if (type == CSPARSE_I64)
        return ((const int64_t *)array)[i];
    return ((const int32_t *)array)[i];
}

void put_index(void *array, csparse_type type, int64_t i, int64_t index)
{
    if (type == CSPARSE_I64)
        ((int64_t *)array)[i] = index;
    else
        ((int32_t *)array)[i] = (int32_t)index;
}

/* The bits of an f16, moved into an f32, are the number divided by 2^112. */
static float from_f16(uint32_t bits)
{
    const uint32_t moved = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
    if ((bits & 0x7c00) == 0x7c00)
        return (single){.bits = moved | 0x7f800000}.number;
    return (single){.bits = moved}.number * 0x1p112F;
}

static uint16_t to_f16(float number)
{
    const uint32_t bits = (single){.number = number * 0x1p-112F}.bits;
    return (uint16_t)((bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff));
}

double complex get_value(const void *array, csparse_type type, int64_t i)
{
#define GET(tag, c_type)                                                                           \
    case tag:                                                                                      \
        return (double complex)((const c_type *)array)[i];
    switch (type) {
        EACH_PLAIN_TYPE(GET)
    case CSPARSE_BOOL:
        return ((const uint8_t *)array)[i] != 0;
    case CSPARSE_F16:
        return from_f16(((const uint16_t *)array)[i]);
    case CSPARSE_BF16:
        return (single){.bits = (uint32_t)((const uint16_t *)array)[i] << 16}.number;
    default:
        return 1;
    }
}

void put_value(void *array, csparse_type type, int64_t i, double complex value)
{
#define PUT(tag, c_type)                                                                           \
    case tag:                                                                                      \
        ((c_type *)array)[i] = (c_type)value;                                                      \
        break;
    switch (type) {
        EACH_PLAIN_TYPE(PUT)
    case CSPARSE_BOOL:
        ((uint8_t *)array)[i] = value != 0;
        break;
    case CSPARSE_F16:
        ((uint16_t *)array)[i] = to_f16((float)value);
        break;
    case CSPARSE_BF16:
        ((uint16_t *)array)[i] = (uint16_t)((single){.number = (float)value}.bits >> 16);
        break;
    default:
        break;
    }
}
