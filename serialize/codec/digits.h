/* Finding the decimal form of floats that came from text, for the host's encoder and the device's.
 */
#ifndef CSPARSE_CODEC_DIGITS_H
#define CSPARSE_CODEC_DIGITS_H

#include "serialize/codec/decimal.h"

enum {
    MOST_DIGITS = 14, /* more save next to nothing */
    PROBED_WORDS = 64,
    FEWEST_DECIMALS = 16
};

/* So many significant digits, but none below a place, as "%.5e" and "%.2f" print. */
typedef struct decimal_form {
    int digits; /* 0 if the words are not decimal */
    int least;  /* exponent */
} decimal_form;

/* For a float that is out of reach it is any. */
SHARED int choose_exponent(uint64_t bits, decimal_form form)
{
    /* The place of the first digit is this or one less. The bias keeps the product positive. */
    const int binary = (int)(bits >> DIGIT_BITS & 0x7ff) - 1023;
    int place = ((binary * 78913 + (400 << 18)) >> 18) - 400 + 1;
    place = place < LEAST_EXPONENT        ? LEAST_EXPONENT
            : place > -LEAST_EXPONENT - 1 ? -LEAST_EXPONENT - 1
                                          : place;
    const int raised = place > 0 ? place : 0;
    const bool reaches =
        float_of(bits & ~SIGN_BIT) * power_of_ten(raised - place) >= power_of_ten(raised);
    const int exponent = place + reaches - form.digits;
    return exponent > form.least ? exponent : form.least;
}

SHARED uint64_t exponent_field(int exponent)
{
    return (uint64_t)(exponent - LEAST_EXPONENT) << DIGIT_BITS;
}

/* The nearest integer, or 0 if that has too many digits. Adding 2^52 leaves it in the low bits. */
SHARED uint64_t digits_of(double scaled)
{
    const uint64_t digits = bits_of(scaled + 0x1p52) - bits_of(0x1p52);
    return digits & (0 - (uint64_t)(digits >> (DIGIT_BITS - 4) == 0));
}

/* A decimal word close to the float, or a zero if the float is out of reach. */
SHARED uint64_t to_decimal(uint64_t bits, decimal_form form)
{
    const int exponent = choose_exponent(bits, form);
    return (bits & SIGN_BIT) | exponent_field(exponent) |
           digits_of(scale_by_ten(float_of(bits & ~SIGN_BIT), -exponent));
}

/* The shortest form that gives the float back, but for the last bit. */
SHARED decimal_form shortest_form(uint64_t bits)
{
    decimal_form form = {MOST_DIGITS, LEAST_EXPONENT};
    const uint64_t decimal = to_decimal(bits, form);
    uint64_t digits = decimal & DIGIT_MASK;
    form.least = exponent_of(decimal);
    if (digits == 0 || bits - from_decimal(decimal) + 1 > 2)
        form.digits = 0;
    for (; form.digits > 1 && digits % 10 == 0; digits /= 10) {
        form.digits--;
        form.least++;
    }
    return form;
}

/* The form that suits a sample of words, from their own. */
SHARED decimal_form common_form(const decimal_form *forms, int count)
{
    decimal_form common = {0, LEAST_EXPONENT + EXPONENTS - 2};
    int decimal = 0, cut_short = 0;
    for (const decimal_form *form = forms; form < forms + count; form++)
        if (form->digits) {
            decimal++;
            common.digits = form->digits > common.digits ? form->digits : common.digits;
            common.least = form->least < common.least ? form->least : common.least;
        }
    for (const decimal_form *form = forms; form < forms + count; form++)
        cut_short += form->digits && form->least + form->digits - common.digits < common.least;
    /* Unless many stop at that place, smaller words than the sample's would go on past it. */
    if (8 * cut_short < decimal)
        common.least = LEAST_EXPONENT;
    if (2 * decimal < count)
        common.digits = 0;
    return common;
}

/* The two integers that add_correction makes a difference from, the second with a shift of 32. */
SHARED uint32_t correction_low(uint64_t difference)
{
    return (uint32_t)difference << 1 ^ (0 - ((uint32_t)difference >> 31));
}

SHARED uint32_t correction_high(uint64_t difference)
{
    return (uint32_t)((difference + 0x80000000) >> 32);
}

#endif
