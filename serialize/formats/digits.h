/* Quick, exact readers for the plainest numbers. Each returns the end of the field, or NULL for
 * anything else, which is left to number.h. They may load eight bytes from the field's end. */
#ifndef CSPARSE_FORMATS_DIGITS_H
#define CSPARSE_FORMATS_DIGITS_H

#include "serialize/formats/text.h"

#include <string.h>

enum {
    SAFE_DIGITS = 19, /* never overflow 64 bits */
    MAX_DECIMALS = 27 /* 5^27 is the last power that fits 63 bits */
};

SPECIALIZED uint64_t power_of_five(int64_t exponent)
{
#define FOUR_FROM(x) (x), (x)*5, (x)*25, (x)*125
#define FOURTH UINT64_C(625)
#define TWELFTH (FOURTH * FOURTH * FOURTH)
#define TWELVE_FROM(x) FOUR_FROM(x), FOUR_FROM((x)*FOURTH), FOUR_FROM((x)*FOURTH *FOURTH)
    static const uint64_t powers[MAX_DECIMALS + 1] = {TWELVE_FROM(1), TWELVE_FROM(TWELFTH),
                                                      FOUR_FROM(TWELFTH * TWELFTH)};
#undef FOUR_FROM
#undef FOURTH
#undef TWELFTH
#undef TWELVE_FROM
    return powers[exponent];
}

/* Counts up to eight leading digits, all at once, and adds them up in pairs, fours and eights. */
SPECIALIZED int eight_digits(const char *text, uint64_t *out)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word ^= ones * '0';
    const uint64_t others = ((word + ones * (0x80 - 10)) | word) & ones * 0x80;
    const int length = others ? __builtin_ctzll(others) / 8 : 8;
    word = length ? word << (64 - 8 * length) : 0;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *out = (word * 10000 + (word >> 32)) & 0xffffffff;
    return length;
}

/* Appends a run of digits to *number, which may wrap, and returns the run's end. */
SPECIALIZED char *append_digits(char *text, uint64_t *number)
{
    uint64_t part;
    int length;
    for (; (length = eight_digits(text, &part)) == 8; text += 8)
        *number = *number * 100000000 + part;
    *number = *number * (power_of_five(length) << length) + part;
    return text + length;
}

/* Digits alone. */
SPECIALIZED char *plain_whole(char *field, uint64_t *out)
{
    *out = 0;
    char *end = append_digits(field, out);
    return end > field && end - field <= SAFE_DIGITS && ends_field(*end) ? end : NULL;
}

/* A number as significand x 2^exponent. If it is inexact, the significand has 62 bits or more and
 * its last one is set, so that converting it rounds as the exact number would. */
typedef struct binary_number {
    int64_t significand;
    int exponent;
} binary_number;

/* digits / 10^decimals, which is digits / 5^decimals x 2^-decimals. */
SPECIALIZED binary_number divide_exactly(uint64_t digits, int decimals)
{
    __extension__ typedef unsigned __int128 wide;
    const uint64_t power = power_of_five(decimals);
    const int digits_shift = __builtin_clzll(digits | 1), power_shift = __builtin_clzll(power);
    const wide dividend = (wide)(digits << digits_shift) << 62;
    const uint64_t divisor = power << power_shift, quotient = (uint64_t)(dividend / divisor);
    const bool inexact = quotient * divisor != (uint64_t)dividend;
    return (binary_number){(int64_t)(quotient | inexact),
                           power_shift - digits_shift - 62 - decimals};
}

/* No sign, at most SAFE_DIGITS digits that count, and a last digit worth 1 down to
 * 10^-MAX_DECIMALS. Such a number is zero or normal in f32 and f64 alike. */
SPECIALIZED char *plain_real(char *field, binary_number *out)
{
    uint64_t digits = 0;
    char *end = field;
    for (; *end >= '0' && *end <= '9'; end++)
        digits = digits * 10 + (uint64_t)(*end - '0');
    int64_t length = end - field, decimals = 0;
    if (length < SAFE_DIGITS && ends_field(*end)) {
        *out = (binary_number){(int64_t)digits, 0};
        return length > 0 ? end : NULL;
    }
    if (*end == '.') {
        char *fraction = end + 1;
        const bool lone_zero = length == 1 && digits == 0;
        end = append_digits(fraction, &digits);
        decimals = end - fraction;
        length += decimals - (lone_zero && decimals > 0);
    }
    if ((*end | 0x20) == 'e') {
        const bool negative = end[1] == '-';
        char *first = end + 1 + (negative || end[1] == '+');
        int64_t exponent = 0;
        for (end = first; *end >= '0' && *end <= '9' && end < first + 3; end++)
            exponent = exponent * 10 + (*end - '0');
        if (end == first)
            return NULL;
        decimals += negative ? exponent : -exponent;
    }
    if (length == 0 || length > SAFE_DIGITS || decimals < 0 || decimals > MAX_DECIMALS ||
        !ends_field(*end))
        return NULL;
    *out = divide_exactly(digits, (int)decimals);
    return end;
}

/* 2^exponent, within the range of normal doubles. */
SPECIALIZED double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

#endif
