/* The encoder's inner loops, built once for any processor and once for AVX2. The encoder holds
 * every word in 64 bits, with integers sign-extended. */
#ifndef CSPARSE_CODEC_SHRINK_H
#define CSPARSE_CODEC_SHRINK_H

#include "serialize/codec/packed.h"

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

typedef struct shrink_loops {
    /* With `delta`, each word less the one before it, and 0 first. */
    void (*widen)(uint64_t *to, const void *from, uint32_t count, size_t size, bool is_signed,
                  bool delta);
    word_survey (*survey)(const uint64_t *words, uint32_t count);
    void (*extract)(uint32_t *to, const uint64_t *words, uint32_t count, word_field field);

    /* Writes a stream, with its base and size, and returns its bytes. A NULL `to` only measures. */
    size_t (*pack)(uint8_t *to, const uint32_t *integers, uint32_t count, bool planes);

    /* How many of the first `most` words are the same in both. */
    uint32_t (*match)(const uint64_t *a, const uint64_t *b, uint32_t most);
} shrink_loops;

extern const shrink_loops shrink_portable, shrink_avx2;

#endif
