/* One element of any type, read into a form that holds it exactly and written with checks. Host
 * code and kernels share it. With a constant type each function folds to a few instructions. */
#ifndef CSPARSE_BASE_SCALAR_H
#define CSPARSE_BASE_SCALAR_H

#include "src/base/types.h"

#include <math.h>
#include <string.h>

typedef struct scalar {
    bool is_integer; /* then `negative` and `magnitude` are exact, and `real` is their rounding */
    bool negative;
    uint64_t magnitude;
    double real, imaginary;
} scalar;

/* f16 has 10 fraction bits and bf16 has 7; the exponent takes the rest. */
SHARED int half_fraction_bits(csparse_type type)
{
    return type == CSPARSE_F16 ? 10 : 7;
}

SHARED double half_to_double(uint16_t bits, csparse_type type)
{
    const int width = half_fraction_bits(type), top = (1 << (15 - width)) - 1;
    const int exponent = (bits & 0x7fff) >> width, fraction = bits & ((1 << width) - 1);
    double size;
    if (exponent == top)
        size = fraction ? (double)NAN : (double)INFINITY;
    else if (exponent == 0)
        size = ldexp((double)fraction, 1 - top / 2 - width);
    else
        size = ldexp((double)(fraction + (1 << width)), exponent - top / 2 - width);
    return bits >> 15 ? -size : size;
}

/* Rounds once, to nearest with ties to even. */
SHARED uint16_t half_from_double(double x, csparse_type type)
{
    const int width = half_fraction_bits(type), top = (1 << (15 - width)) - 1;
    const int sign = signbit(x) ? 0x8000 : 0, infinity = top << width, lowest = 1 - top / 2;
    if (isnan(x))
        return (uint16_t)(sign | infinity | 1 << (width - 1));
    const int exponent = fabs(x) < ldexp(1.0, lowest) ? lowest : ilogb(x);
    if (exponent > top / 2)
        return (uint16_t)(sign | infinity);
    /* A carry out of the fraction moves into the exponent, as it should. */
    const int significand = (int)rint(ldexp(fabs(x), width - exponent));
    return (uint16_t)(sign | (((exponent - lowest) << width) + significand));
}

SHARED uint64_t unsigned_at(const void *array, size_t size, int64_t i)
{
    return size == 1   ? ((const uint8_t *)array)[i]
           : size == 2 ? ((const uint16_t *)array)[i]
           : size == 4 ? ((const uint32_t *)array)[i]
                       : ((const uint64_t *)array)[i];
}

SHARED void unsigned_set(void *array, size_t size, int64_t i, uint64_t bits)
{
    if (size == 1)
        ((uint8_t *)array)[i] = (uint8_t)bits;
    else if (size == 2)
        ((uint16_t *)array)[i] = (uint16_t)bits;
    else if (size == 4)
        ((uint32_t *)array)[i] = (uint32_t)bits;
    else
        ((uint64_t *)array)[i] = bits;
}

SHARED double real_at(const void *array, csparse_type type, int64_t i)
{
    return type == CSPARSE_F64   ? ((const double *)array)[i]
           : type == CSPARSE_F32 ? (double)((const float *)array)[i]
                                 : half_to_double(((const uint16_t *)array)[i], type);
}

/* Returns false if a finite number became infinite. */
SHARED bool real_set(void *array, csparse_type type, int64_t i, double x)
{
    if (type == CSPARSE_F64)
        ((double *)array)[i] = x;
    else if (type == CSPARSE_F32)
        ((float *)array)[i] = (float)x;
    else
        ((uint16_t *)array)[i] = half_from_double(x, type);
    return !isinf(real_at(array, type, i)) || isinf(x);
}

SHARED scalar scalar_integer(bool negative, uint64_t magnitude)
{
    const scalar x = {true, negative, magnitude, negative ? -(double)magnitude : (double)magnitude,
                      0};
    return x;
}

SHARED scalar scalar_floating(double real, double imaginary)
{
    const scalar x = {false, false, 0, real, imaginary};
    return x;
}

/* Element i of the array; one, for a pattern. */
SHARED scalar scalar_at(const void *array, csparse_type type, int64_t i)
{
    const size_t size = type_size(type);
    const csparse_type part = component_type(type);
    switch (class_of(type)) {
    case CLASS_BOOL:
        return scalar_integer(false, unsigned_at(array, 1, i) != 0);
    case CLASS_UNSIGNED:
        return scalar_integer(false, unsigned_at(array, size, i));
    case CLASS_SIGNED: {
        const uint64_t bits = unsigned_at(array, size, i), sign = (uint64_t)1 << (8 * size - 1);
        return bits & sign ? scalar_integer(true, 2 * sign - bits) : scalar_integer(false, bits);
    }
    case CLASS_REAL:
        return scalar_floating(real_at(array, type, i), 0);
    case CLASS_COMPLEX:
        return scalar_floating(real_at(array, part, 2 * i), real_at(array, part, 2 * i + 1));
    default:
        return scalar_integer(false, 1);
    }
}

/* The real part as a double that gives the right result when it is rounded to `type`. An integer
 * past 2^53 is cut short with a sticky last bit, so that it is not rounded twice. */
SHARED double scalar_real_for(scalar x, csparse_type type)
{
    if (!x.is_integer || type == CSPARSE_F64 || x.magnitude >> 53 == 0)
        return x.real;
    const uint64_t kept = x.magnitude >> 11 | ((x.magnitude & 0x7ff) != 0);
    return (x.negative ? -2048.0 : 2048.0) * (double)kept;
}

SHARED bool scalar_set_integer(void *array, csparse_type type, int64_t i, scalar x)
{
    if (!x.is_integer) {
        if (x.imaginary != 0 || !(fabs(x.real) < 0x1p64) || x.real != trunc(x.real))
            return false;
        x = scalar_integer(x.real < 0, (uint64_t)fabs(x.real));
    }
    const size_t size = type_size(type);
    const uint64_t sign = (uint64_t)1 << (8 * size - 1);
    unsigned_set(array, size, i, x.negative ? 0 - x.magnitude : x.magnitude);
    if (class_of(type) == CLASS_SIGNED)
        return x.magnitude <= sign - !x.negative;
    return x.magnitude <= (x.negative ? 0 : 2 * sign - 1);
}

/* Stores x as element i. Returns false if it does not fit, by the rules of csparse_cast. */
SHARED bool scalar_set(void *array, csparse_type type, int64_t i, scalar x)
{
    const csparse_type part = component_type(type);
    switch (class_of(type)) {
    case CLASS_BOOL:
        unsigned_set(array, 1, i, x.real != 0 || x.imaginary != 0);
        return true;
    case CLASS_SIGNED:
    case CLASS_UNSIGNED:
        return scalar_set_integer(array, type, i, x);
    case CLASS_REAL:
        return real_set(array, type, i, scalar_real_for(x, type)) && x.imaginary == 0;
    case CLASS_COMPLEX:
        return real_set(array, part, 2 * i, scalar_real_for(x, part)) &&
               real_set(array, part, 2 * i + 1, x.imaginary);
    default:
        return true;
    }
}

#endif
