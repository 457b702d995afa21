/* The body of shrink.h's find_copies. */
#ifndef CSPARSE_CODEC_COPY_LOOPS_H
#define CSPARSE_CODEC_COPY_LOOPS_H

#include "serialize/codec/bits.h"
#include "serialize/codec/shrink.h"

enum {
    QUICK_TABLE_BITS = 14,
    SHORT_RUN = 8,
    LOOK_AHEAD =
        8 /* no copy starts among these last words, so hashes and short runs need no check */
};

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

typedef struct copy_finder {
    const uint64_t *words;
    uint32_t count;
    uint32_t *table;
    int bits;
    uint32_t hashed;
    bool thorough; /* then a second table has longer starts, and every word enters both */
} copy_finder;

/* Enters the place, and returns how far back the last one with its hash was. */
SPECIALIZED uint32_t enter(const copy_finder *f, uint32_t at, bool longer)
{
    const uint64_t *here = f->words + at;
    const uint64_t hash = longer
                              ? hash_of_start(here, 4) * SECOND_FACTOR + hash_of_start(here + 2, 4)
                              : hash_of_start(here, f->hashed);
    uint32_t *slot = &f->table[(hash >> (64 - f->bits) & ~(uint64_t)f->thorough) + longer];
    const uint32_t distance = at - *slot;
    *slot = at;
    return distance;
}

typedef struct match {
    uint32_t length, distance;
} match;

SPECIALIZED match better_match(const copy_finder *f, match best, uint32_t at, uint32_t distance)
{
    const uint64_t *here = f->words + at;
    if (distance == 0 || !starts_alike(here, here - distance, f->hashed))
        return best;
    const uint32_t length = match_length(here, here - distance, f->count - at);
    return length > best.length + 1 ? (match){length, distance} : best;
}

/* Greedy, as in LZ4, but soon after a copy its distance is tried first: a regular mesh keeps
 * repeating it. */
SPECIALIZED word_list search(copy_search *found, word_list list, uint32_t shortest, uint32_t hashed,
                             bool thorough)
{
    const uint64_t *words = list.words;
    const int bits =
        clear_table(found->table, list.count, thorough ? COPY_TABLE_BITS : QUICK_TABLE_BITS);
    const copy_finder f = {words, list.count, found->table, bits, hashed, thorough};
    const uint32_t end = list.count > LOOK_AHEAD ? list.count - LOOK_AHEAD : 0;
    uint32_t done = 0, literals = 0, last_distance = 1, copies = 0;
    for (uint32_t at = 1; at < end;) {
        match best = {0, 0};
        if (at - done <= 1)
            best = better_match(&f, best, at, last_distance);
        const uint32_t distance = enter(&f, at, false);
        if (distance != best.distance)
            best = better_match(&f, best, at, distance);
        if (thorough)
            best = better_match(&f, best, at, enter(&f, at, true));
        if (best.length < shortest) {
            at += 1 +
                  (at - done) / (thorough ? 256 : 64); /* hurry through data that does not repeat */
            continue;
        }
        const uint32_t first = at, last = at + best.length - 1;
        while (at > done && at > best.distance && words[at - 1] == words[at - 1 - best.distance])
            at--;
        if (at - done <= SHORT_RUN)
            memcpy(found->literals + literals, words + done, SHORT_RUN * sizeof *words);
        else
            memcpy(found->literals + literals, words + done, (at - done) * sizeof *words);
        literals += at - done;
        found->runs[copies] = at - done;
        found->lengths[copies] = last + 1 - at;
        found->distances[copies++] = last_distance = best.distance;
        for (uint32_t i = first + 1; thorough && i < last && i < end; i += 1 + (i - first) / 16) {
            enter(&f, i, false);
            enter(&f, i, true);
        }
        if (last < end) {
            enter(&f, (first + last + 1) / 2, false);
            enter(&f, thorough ? last : first + 1, thorough);
            enter(&f, last, false);
        }
        done = at = last + 1;
    }
    found->count = copies;
    if (copies == 0)
        return list;
    memcpy(found->literals + literals, words + done, (list.count - done) * sizeof *words);
    return (word_list){found->literals, literals + list.count - done};
}

static inline word_list find_copies(copy_search *found, word_list list, uint32_t shortest,
                                    bool thorough)
{
    if (thorough)
        return search(found, list, shortest, shortest < 4 ? 2 : 4, true);
    return shortest < 4 ? search(found, list, shortest, 2, false)
                        : search(found, list, shortest, 4, false);
}

#endif
