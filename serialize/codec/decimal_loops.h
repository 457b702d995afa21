/* The body of shrink.h's to_decimals: to_decimal and its corrections, in a form that vectorizes. */
#ifndef CSPARSE_CODEC_DECIMAL_LOOPS_H
#define CSPARSE_CODEC_DECIMAL_LOOPS_H

#include "serialize/codec/shrink.h"

enum {
    BINADES = 2048, /* the exponents of an f64 */
    KEPT_BINADES = 128
};

/* The floats of one binary exponent have at most two decimal ones. */
typedef struct binade {
    uint64_t number;
    uint64_t threshold; /* the magnitude from which the second applies */
    struct scaling {
        double up, down;
        uint64_t field;
    } scalings[2];
} binade;

static inline void describe_binade(binade *out, uint64_t number, decimal_form form)
{
    int exponent = 0;
    for (int i = 0; i < 2; i++) {
        exponent = choose_exponent(number << DIGIT_BITS | (i ? DIGIT_MASK : 0), form);
        const int raised = exponent > 0 ? exponent : 0;
        out->scalings[i] = (struct scaling){power_of_ten(raised), power_of_ten(raised - exponent),
                                            exponent_field(exponent)};
    }
    out->number = number;
    out->threshold = bits_of(scale_by_ten(power_of_ten(form.digits - 1), exponent));
}

static inline void make_decimals(uint64_t *restrict to, uint32_t *restrict low,
                                 uint32_t *restrict high, word_list list, decimal_form form)
{
    binade kept[KEPT_BINADES];
    for (size_t i = 0; i < KEPT_BINADES; i++)
        kept[i].number = BINADES;
    for (size_t first = 0; first < list.count; first += BLOCK) {
        const size_t end = first + block_count(list.count, (uint32_t)first);
        double up[BLOCK], down[BLOCK];
        for (size_t i = first; i < end; i++) {
            const uint64_t magnitude = list.words[i] & ~SIGN_BIT, number = magnitude >> DIGIT_BITS;
            binade *own = &kept[number % KEPT_BINADES];
            if (own->number != number)
                describe_binade(own, number, form);
            const struct scaling *by = &own->scalings[magnitude >= own->threshold];
            up[i - first] = by->up;
            down[i - first] = by->down;
            to[i] = by->field;
        }
        for (size_t i = first; i < end; i++) {
            const uint64_t word = list.words[i], sign = word & SIGN_BIT;
            const uint64_t digits =
                digits_of(float_of(word ^ sign) * down[i - first] / up[i - first]);
            const uint64_t back =
                bits_of(float_of_digits(digits) * up[i - first] / down[i - first]);
            to[i] |= sign | digits;
            low[i] = correction_low(word - (back | sign));
            high[i] = correction_high(word - (back | sign));
        }
    }
}

#endif
