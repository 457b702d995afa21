/* The encoder's inner loops, built once for any processor and once for AVX2. The encoder holds
 * every word in 64 bits, with integers sign-extended. */
#ifndef CSPARSE_CODEC_SHRINK_H
#define CSPARSE_CODEC_SHRINK_H

#include "serialize/codec/digits.h"
#include "serialize/codec/terms.h"
#include "serialize/codec/word_hash.h"

typedef struct word_list {
    const uint64_t *words;
    uint32_t count;
} word_list;

/* The rows among a chunk's indices. A row is a run of rising words, so no offsets are needed. */
typedef struct row_search {
    uint32_t count;
    bool anchor_is_last;
    uint64_t anchor;
    uint32_t kinds[MAX_WORDS], steps[MAX_WORDS];
} row_search;

enum {
    COPY_TABLE_BITS = 17
};

typedef struct copy_search {
    uint32_t table[1 << COPY_TABLE_BITS];
    uint32_t count;
    uint32_t runs[MAX_WORDS / 2], lengths[MAX_WORDS / 2], distances[MAX_WORDS / 2];
    uint64_t literals[MAX_WORDS];
} copy_search;

typedef struct shrink_loops {
    /* With `delta`, each word less the one before it, and 0 first. */
    void (*widen)(uint64_t *to, const void *from, uint32_t count, size_t size, bool is_signed,
                  bool delta);
    word_survey (*survey)(const uint64_t *words, uint32_t count);
    void (*extract)(uint32_t *to, const uint64_t *words, uint32_t count, word_field field);

    /* Writes a stream, with its base and size, and returns its bytes. A NULL `to` only measures. */
    size_t (*pack)(uint8_t *to, const uint32_t *integers, uint32_t count, bool planes);

    /* Writes the residuals of words of 4 or 8 bytes to `room`, and returns them. Gives a NULL list
     * if a step does not fit a stream. `spare` has MAX_WORDS + 1 integers. */
    word_list (*find_rows)(row_search *found, uint64_t *room, const void *words, uint32_t count,
                           size_t size, uint32_t *spare);

    /* Finds copies of at least `shortest` words, which is 2 or more. Returns the words left over.
     */
    word_list (*find_copies)(copy_search *found, word_list list, uint32_t shortest, bool thorough);

    /* Each word's decimal, and the two integers that correct it. */
    void (*to_decimals)(uint64_t *to, uint32_t *low, uint32_t *high, word_list list,
                        decimal_form form);
} shrink_loops;

enum {
    JUDGED_BLOCKS = 16
};

/* Copies evenly spread blocks of a longer list to `to`, and returns their items. A list that is not
 * longer is copied whole. */
static inline uint32_t take_blocks(void *to, const void *from, uint32_t count, size_t size)
{
    if (count <= JUDGED_BLOCKS * BLOCK) {
        memcpy(to, from, count * size);
        return count;
    }
    const size_t stride = (count - BLOCK) / (JUDGED_BLOCKS - 1) * size;
    for (size_t i = 0; i < JUDGED_BLOCKS; i++)
        memcpy((char *)to + i * BLOCK * size, (const char *)from + i * stride, BLOCK * size);
    return JUDGED_BLOCKS * BLOCK;
}

/* About the bytes of a stream of blocks. */
static inline size_t estimate_stream(const shrink_loops *loops, const uint32_t *integers,
                                     uint32_t count)
{
    uint32_t sample[JUDGED_BLOCKS * BLOCK];
    const uint32_t taken = take_blocks(sample, integers, count, sizeof *sample);
    return taken ? loops->pack(NULL, sample, taken, false) * count / taken : 0;
}

/* Clears a hash table of a size that suits `count` keys, and returns the bits of an index into it.
 */
static inline int clear_table(uint32_t *table, uint32_t count, int most_bits)
{
    int bits = 6;
    while (bits < most_bits && 1U << bits < 2 * count)
        bits++;
    memset(table, 0, sizeof *table << bits);
    return bits;
}

extern const shrink_loops shrink_portable, shrink_avx2;

#endif
