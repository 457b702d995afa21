/* The body of shrink.h's find_copies. */
#ifndef CSPARSE_CODEC_COPY_LOOPS_H
#define CSPARSE_CODEC_COPY_LOOPS_H

#include "serialize/codec/bits.h"
#include "serialize/codec/shrink.h"

enum {
    HASHED_WORDS = 4, /* of a copy's start, at most */
    SHORT_RUN = 8
};

SPECIALIZED uint32_t *slot_of(copy_search *found, int bits, const uint64_t *words, uint32_t hashed)
{
    return &found->table[hash_of_start(words, hashed) >> (64 - bits)];
}

/* How many of the first `most` words are the same in both. */
SPECIALIZED uint32_t match_length(const uint64_t *a, const uint64_t *b, uint32_t most)
{
    uint32_t same = 0;
    for (; same + 16 <= most; same += 16) {
        const uint32_t differing = bits_differing(a + same, b + same);
        if (differing)
            return same + (uint32_t)__builtin_ctz(differing);
    }
    while (same < most && a[same] == b[same])
        same++;
    return same;
}

/* Greedy, as in LZ4, but the last distance is tried too: a regular mesh keeps repeating it. */
SPECIALIZED word_list search(copy_search *found, word_list list, uint32_t shortest, uint32_t hashed)
{
    const uint64_t *words = list.words;
    const int bits = clear_table(found->table, list.count, COPY_TABLE_BITS);
    uint32_t done = 0, literals = 0, last_distance = 1, copies = 0;
    for (uint32_t at = 1; at + shortest <= list.count;) {
        const uint64_t *here = words + at;
        uint32_t *slot = slot_of(found, bits, here, hashed);
        uint32_t distance = at - *slot, length = 0;
        *slot = at;
        const bool hit = distance > 0 && starts_alike(here, here - distance, hashed);
        const bool again = starts_alike(here, here - last_distance, hashed);
        if (hit && distance != last_distance)
            length = match_length(here, here - distance, list.count - at);
        const uint32_t usual =
            again ? match_length(here, here - last_distance, list.count - at) : 0;
        if (usual >= shortest && usual + 1 >= length) {
            length = usual;
            distance = last_distance;
        }
        if (length < shortest) {
            at += 1 + (at - done) / 64; /* hurry through data that does not repeat */
            continue;
        }
        for (; at > done && at > distance && words[at - 1] == words[at - 1 - distance]; at--)
            length++;
        if (at - done <= SHORT_RUN && done + SHORT_RUN <= list.count)
            memcpy(found->literals + literals, words + done, SHORT_RUN * sizeof *words);
        else
            memcpy(found->literals + literals, words + done, (at - done) * sizeof *words);
        literals += at - done;
        found->runs[copies] = at - done;
        found->lengths[copies] = length;
        found->distances[copies++] = last_distance = distance;
        if (at + length + hashed <= list.count) {
            const uint32_t inside[] = {at + 1, at + length / 2, at + length - 1};
            for (size_t i = 0; i < COUNT_OF(inside); i++)
                *slot_of(found, bits, words + inside[i], hashed) = inside[i];
        }
        done = at += length;
    }
    found->count = copies;
    if (copies == 0)
        return list;
    memcpy(found->literals + literals, words + done, (list.count - done) * sizeof *words);
    return (word_list){found->literals, literals + list.count - done};
}

static inline word_list find_copies(copy_search *found, word_list list, uint32_t shortest)
{
    return shortest < HASHED_WORDS ? search(found, list, shortest, 2)
                                   : search(found, list, shortest, HASHED_WORDS);
}

#endif
