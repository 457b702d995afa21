/* Cutting words into terms, for the host's encoder and the device's. Both hold every word in 64
 * bits, with integers sign-extended. */
#ifndef CSPARSE_CODEC_TERMS_H
#define CSPARSE_CODEC_TERMS_H

#include "serialize/codec/packed.h"
#include "src/base/scalar.h"

/* What a field's bits are taken from. */
typedef enum field_source {
    FROM_WORD,
    FROM_INVERSE,  /* the word with every bit inverted */
    FROM_POSITIVE, /* the word, or 0 if it is negative */
    FROM_NEGATIVE  /* minus the word, or 0 if it is positive */
} field_source;

/* Up to 32 bits of every word, which become one term. */
typedef struct word_field {
    field_source source;
    uint32_t shift, width;
} word_field;

/* The bits that are set in any word. */
typedef struct word_survey {
    uint64_t changing; /* after exclusive or with the first word */
    uint64_t positive, negative;
} word_survey;

typedef struct term_list {
    uint64_t base;
    int count;
    word_field fields[MAX_TERMS];
} term_list;

SHARED uint64_t field_bits(uint64_t word, field_source source)
{
    const uint64_t if_negative = 0 - (word >> 63);
    return source == FROM_WORD       ? word
           : source == FROM_INVERSE  ? ~word
           : source == FROM_POSITIVE ? word & ~if_negative
                                     : (0 - word) & if_negative;
}

/* The byte that holds the term's shift. */
SHARED uint32_t term_byte(word_field field)
{
    const bool negated = field.source == FROM_INVERSE || field.source == FROM_NEGATIVE;
    return field.shift | (negated ? (uint32_t)TERM_NEGATED : 0);
}

/* Covers the set bits of `bits` with fields, and moves what those cover out of the base. */
SHARED void add_fields(term_list *terms, field_source source, uint64_t bits)
{
    while (bits) {
        word_field *field = &terms->fields[terms->count++];
        field->source = source;
        field->shift = bit_length(bits & (0 - bits)) - 1;
        field->width = bit_length((uint32_t)(bits >> field->shift));
        const uint64_t covered = (uint64_t)low_mask(field->width) << field->shift;
        terms->base = source == FROM_INVERSE ? terms->base | covered : terms->base & ~covered;
        bits &= ~covered;
    }
}

/* Integers by sign; floats into sign, exponent and fraction. `type` is that of a word. */
SHARED void terms_by_meaning(term_list *terms, word_survey seen, uint64_t first, csparse_type type)
{
    terms->count = 0;
    terms->base = first;
    if (class_of(type) == CLASS_REAL) {
        const int fraction_bits = type == CSPARSE_F64   ? 52
                                  : type == CSPARSE_F32 ? 23
                                                        : half_fraction_bits(type);
        const uint64_t sign = (uint64_t)1 << (type == CSPARSE_F64   ? 63
                                              : type == CSPARSE_F32 ? 31
                                                                    : 15);
        const uint64_t fraction = ((uint64_t)1 << fraction_bits) - 1;
        add_fields(terms, FROM_WORD, seen.changing & fraction);
        /* Magnitudes crowd below the largest, so the exponent counts down from it. */
        add_fields(terms, FROM_INVERSE, seen.changing & (sign - 1 - fraction));
        add_fields(terms, FROM_WORD, seen.changing & sign);
    } else if (seen.changing) {
        /* Indices rise along a line and fall only between lines, so the two are kept apart. */
        terms->base = 0;
        add_fields(terms, FROM_POSITIVE, seen.positive);
        add_fields(terms, FROM_NEGATIVE, seen.negative);
    }
}

#endif
