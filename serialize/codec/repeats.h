/* Finding what repeats among a chunk's words: runs of them, and single ones. */
#ifndef CSPARSE_CODEC_REPEATS_H
#define CSPARSE_CODEC_REPEATS_H

#include "serialize/codec/shrink.h"

typedef struct word_list {
    const uint64_t *words;
    uint32_t count;
} word_list;

/* Room for the searches and their results. Pages that a chunk does not reach are never touched. */
typedef struct repeats {
    uint32_t table[2 * MAX_WORDS];

    uint32_t copies;
    uint32_t runs[MAX_WORDS / 2], lengths[MAX_WORDS / 2], distances[MAX_WORDS / 2];
    uint64_t literals[MAX_WORDS];

    uint32_t known;
    uint32_t codes[MAX_WORDS];
    uint64_t entries[MAX_WORDS];
} repeats;

/* Finds copies of at least `shortest` words, which is 2 or more. Returns the words left over. */
word_list find_copies(repeats *r, const shrink_loops *loops, word_list list, uint32_t shortest);

/* Gives each word a code, and returns the dictionary's entries. `spare` has MAX_WORDS integers. */
word_list find_dictionary(repeats *r, const shrink_loops *loops, word_list list, uint32_t *spare);

/* Whether a fair share of the words occur twice, however far apart. Much cheaper than the above. */
bool words_recur(repeats *r, word_list list);

#endif
