#include "serialize/codec/repeats.h"

#include <string.h>

enum {
    COPY_TABLE_BITS = 14,
    HASHED_WORDS = 4,   /* of a copy's start, at most */
    MOST_PROBES = 16,   /* past these a word counts as new, so no input makes the search slow */
    MOST_RANKED = 4096, /* a larger dictionary stays in order of first use */
    RECUR_SAMPLE_BITS = 4
};

/* The top bits are the well mixed ones. The fold matters for floats, which differ at the top. */
static uint64_t mix(uint64_t hash, uint64_t word)
{
    return (hash ^ word ^ word >> 32) * 0x9e3779b97f4a7c15;
}

/* Clears a table of a size that suits `count` keys, and returns the bits of an index into it. */
static int clear_table(repeats *r, uint32_t count, int most_bits)
{
    int bits = 6;
    while (bits < most_bits && 1U << bits < 2 * count)
        bits++;
    memset(r->table, 0, sizeof *r->table << bits);
    return bits;
}

static uint32_t *copy_slot(repeats *r, int bits, const uint64_t *words, uint32_t hashed)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < hashed; i++)
        hash = mix(hash, words[i]);
    return &r->table[hash >> (64 - bits)];
}

static uint32_t length_at(const shrink_loops *loops, word_list list, uint32_t at, uint32_t distance)
{
    const uint64_t *here = list.words + at, *there = here - distance;
    if (distance == 0 || here[0] != there[0] || here[1] != there[1])
        return 0;
    return 2 + loops->match(here + 2, there + 2, list.count - at - 2);
}

/* Greedy, as in LZ4, but the last distance is tried too: a regular mesh keeps repeating it. */
word_list find_copies(repeats *r, const shrink_loops *loops, word_list list, uint32_t shortest)
{
    const uint64_t *words = list.words;
    const uint32_t hashed = shortest < HASHED_WORDS ? shortest : HASHED_WORDS;
    const int bits = clear_table(r, list.count, COPY_TABLE_BITS);
    uint32_t done = 0, literals = 0, last_distance = 0;
    r->copies = 0;
    for (uint32_t at = 1; at + shortest <= list.count;) {
        uint32_t *slot = copy_slot(r, bits, words + at, hashed);
        uint32_t distance = at - *slot, length = length_at(loops, list, at, distance);
        *slot = at;
        const uint32_t again =
            distance == last_distance ? 0 : length_at(loops, list, at, last_distance);
        if (again >= shortest && again + 1 >= length) {
            length = again;
            distance = last_distance;
        }
        if (length < shortest) {
            at += 1 + (at - done) / 256; /* hurry through data that does not repeat */
            continue;
        }
        for (; at > done && at > distance && words[at - 1] == words[at - 1 - distance]; at--)
            length++;
        memcpy(r->literals + literals, words + done, (at - done) * sizeof *words);
        literals += at - done;
        r->runs[r->copies] = at - done;
        r->lengths[r->copies] = length;
        r->distances[r->copies++] = last_distance = distance;
        for (uint32_t i = at + 1; i < at + length && i < at + 8 && i + hashed <= list.count; i++)
            *copy_slot(r, bits, words + i, hashed) = i;
        done = at += length;
    }
    memcpy(r->literals + literals, words + done, (list.count - done) * sizeof *words);
    return (word_list){r->literals, literals + list.count - done};
}

/* The place of the word among r->entries[0, *distinct), to which it is added if it is new. */
static uint32_t enter(repeats *r, int bits, uint32_t *distinct, uint64_t word)
{
    uint32_t slot = (uint32_t)(mix(0, word) >> (64 - bits));
    for (int probe = 0; probe < MOST_PROBES && r->table[slot]; probe++) {
        if (r->entries[r->table[slot] - 1] == word)
            return r->table[slot] - 1;
        slot = (slot + 1) & low_mask((uint32_t)bits);
    }
    r->entries[*distinct] = word;
    r->table[slot] = ++*distinct;
    return *distinct - 1;
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* With all entries known from the start and the commonest last, common words get small codes.
 * Takes that order if its codes are smaller. `places` holds each word's entry, and is spent. */
static void rank_if_smaller(repeats *r, const shrink_loops *loops, uint32_t *places, uint32_t count,
                            uint32_t distinct)
{
    /* The hash table has served, so it holds the counts, the new codes and the old entries. */
    uint64_t *order = (uint64_t *)r->table, *entries = order + distinct;
    uint32_t *code = (uint32_t *)(entries + distinct);
    for (uint32_t entry = 0; entry < distinct; entry++)
        order[entry] = entry;
    for (uint32_t i = 0; i < count; i++)
        order[places[i]] += (uint64_t)1 << 32;
    qsort(order, distinct, sizeof *order, ascending);
    for (uint32_t rank = 0; rank < distinct; rank++)
        code[(uint32_t)order[rank]] = distinct - rank;
    for (uint32_t i = 0; i < count; i++)
        places[i] = code[places[i]];
    if (loops->pack(NULL, places, count, false) >= loops->pack(NULL, r->codes, count, false))
        return;
    memcpy(r->codes, places, count * sizeof *places);
    memcpy(entries, r->entries, distinct * sizeof *entries);
    for (uint32_t rank = 0; rank < distinct; rank++)
        r->entries[rank] = entries[(uint32_t)order[rank]];
    r->known = distinct;
}

word_list find_dictionary(repeats *r, const shrink_loops *loops, word_list list, uint32_t *spare)
{
    const int bits = clear_table(r, list.count, __builtin_ctz(COUNT_OF(r->table)));
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        const uint32_t used = distinct;
        spare[i] = enter(r, bits, &distinct, list.words[i]);
        r->codes[i] = used - spare[i];
    }
    r->known = 0;
    if (distinct <= MOST_RANKED && distinct <= list.count / 3)
        rank_if_smaller(r, loops, spare, list.count, distinct);
    return (word_list){r->entries, distinct};
}

/* Words are sampled by their value, not their place, so both of a pair are seen or neither. */
bool words_recur(repeats *r, word_list list)
{
    const uint32_t most = 2 * (list.count >> RECUR_SAMPLE_BITS);
    const int bits = clear_table(r, most, __builtin_ctz(COUNT_OF(r->table)));
    uint32_t sampled = 0, distinct = 0;
    for (uint32_t i = 0; i < list.count && sampled < most; i++) {
        r->literals[sampled] = list.words[i];
        sampled += (mix(0, list.words[i]) >> 32 & low_mask(RECUR_SAMPLE_BITS)) == 0;
    }
    for (uint32_t i = 0; i < sampled; i++)
        enter(r, bits, &distinct, r->literals[i]);
    return sampled - distinct > sampled / 16;
}
