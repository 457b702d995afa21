/* Taking a chunk apart into the streams and words of its stages, by a given plan. */
#ifndef CSPARSE_CODEC_STAGES_H
#define CSPARSE_CODEC_STAGES_H

#include "serialize/codec/dictionary.h"
#include "serialize/codec/digits.h"

/* The stages to try. Each of the last three is left out again unless it pays. */
typedef struct chunk_plan {
    bool delta, rows;       /* one at most; rows need words of 4 or 8 bytes */
    uint32_t shortest_copy; /* 0 for no copies */
    bool dictionary;
    bool floats; /* corrections and decimal, for words that are f64 */
    bool thorough;
} chunk_plan;

typedef struct corrections {
    uint32_t shift;
    uint32_t low[MAX_WORDS], high[MAX_WORDS];
} corrections;

/* The latest chunk, and room for the searches. Pages that a chunk does not reach are never touched.
 */
typedef struct staged_chunk {
    const shrink_loops *loops;
    csparse_type type; /* of a word */

    uint32_t flags;
    uint64_t start;
    uint32_t residuals, literals;
    word_list words; /* what is left for the terms */

    copy_search copies;
    dictionary_search dictionary;
    union { /* only words that are f64 have corrections, and those have no rows and are wide */
        struct {
            row_search rows;
            uint64_t widened[MAX_WORDS];
        };
        struct {
            corrections of_literals, of_decimals;
        };
    };
    uint32_t integers[MAX_WORDS + 1];
} staged_chunk;

/* `words` are `count` of s->type, and must last as long as the result is used. */
void stage_chunk(staged_chunk *s, const void *words, uint32_t count, chunk_plan plan);

/* About the bytes of the latest chunk as packed data. */
size_t estimate_chunk(const staged_chunk *s);

#endif
