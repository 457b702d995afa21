/* An f64 as decimal digits and an exponent. They lie in a word where the float's own fraction and
 * exponent do, under the same sign. All of this needs the default rounding mode. */
#ifndef CSPARSE_CODEC_DECIMAL_H
#define CSPARSE_CODEC_DECIMAL_H

#include "serialize/codec/packed.h"

#include <string.h>

enum {
    DIGIT_BITS = 52,
    LEAST_EXPONENT = -64, /* which 0 stands for */
    EXPONENTS = 128
};

#define SIGN_BIT ((uint64_t)1 << 63)
#define DIGIT_MASK (((uint64_t)1 << DIGIT_BITS) - 1)

SHARED double float_of(uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

SHARED uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Digits, in a way that vectorizes. */
SHARED double float_of_digits(uint64_t digits)
{
    return float_of(digits | bits_of(0x1p52)) - 0x1p52;
}

SHARED double power_of_ten(int power)
{
    static const double powers[] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11, 1e12,
        1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25,
        1e26, 1e27, 1e28, 1e29, 1e30, 1e31, 1e32, 1e33, 1e34, 1e35, 1e36, 1e37, 1e38,
        1e39, 1e40, 1e41, 1e42, 1e43, 1e44, 1e45, 1e46, 1e47, 1e48, 1e49, 1e50, 1e51,
        1e52, 1e53, 1e54, 1e55, 1e56, 1e57, 1e58, 1e59, 1e60, 1e61, 1e62, 1e63, 1e64};
    return powers[power];
}

/* One rounding, since one of the two powers is 1. Up to 10^22 a power is exact, and so the result
 * is what parsing the text gives. */
SHARED double scale_by_ten(double number, int exponent)
{
    const int up = exponent > 0 ? exponent : 0;
    return number * power_of_ten(up) / power_of_ten(up - exponent);
}

SHARED int exponent_of(uint64_t decimal)
{
    return (int)(decimal >> DIGIT_BITS & (EXPONENTS - 1)) + LEAST_EXPONENT;
}

SHARED uint64_t from_decimal(uint64_t decimal)
{
    return bits_of(scale_by_ten(float_of_digits(decimal & DIGIT_MASK), exponent_of(decimal))) |
           (decimal & SIGN_BIT);
}

#endif
