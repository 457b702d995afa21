#include "serialize/codec/dictionary.h"

#include "serialize/codec/decimal.h"

enum {
    LAST_BITS = 14,
    MOST_TABLE_BITS = 18,
    MOST_RANKED = 4096, /* a larger dictionary stays in order of first use */
    SAMPLE_BITS = 4,
    STRETCH = 1024 /* words that stay in the first cache between two loops */
};

/* What is left of a word without the differences. It is rounded, so that 0.999... goes with 1. */
typedef struct likeness {
    uint64_t half, mask;
} likeness;

static likeness but_for(int differences)
{
    const uint64_t last = differences & BUT_FOR_LAST_BITS ? (uint64_t)1 << LAST_BITS : 1;
    return (likeness){last / 2, (0 - last) & (differences & BUT_FOR_SIGN ? ~SIGN_BIT : UINT64_MAX)};
}

SPECIALIZED uint64_t key_of(uint64_t word, likeness like)
{
    return (word + like.half) & like.mask;
}

/* For words [first, end), the last one before each that has the same hash, or else 0. */
SPECIALIZED void link_words(uint32_t *links, uint32_t *table, int bits, const uint64_t *words,
                            size_t first, size_t end, likeness like, uint64_t factor)
{
#pragma GCC unroll 8
    for (size_t i = first; i < end; i++) {
        uint32_t *slot = &table[key_of(words[i], like) * factor >> (64 - bits)];
        links[i] = *slot;
        *slot = (uint32_t)i;
    }
}

/* Gives each of those words its link's entry if the two are alike, and else a new one, and its code
 * unless `codes` is NULL. `numbers` may be `links`. Returns the count of entries, which was `count`
 * before. Whether a word is new is beyond prediction, so this has no branch. */
SPECIALIZED size_t number_words(uint32_t *numbers, uint32_t *codes, uint64_t *entries, size_t count,
                                const uint32_t *links, const uint64_t *words, size_t first,
                                size_t end, likeness like)
{
    if (first == 0 && end > 0) {
        numbers[first++] = 0;
        entries[count++] = words[0];
    }
#pragma GCC unroll 8
    for (size_t i = first; i < end; i++) {
        const uint64_t word = words[i];
        const uint32_t link = links[i], old = numbers[link];
        const bool is_new = key_of(word, like) != key_of(words[link], like);
        const uint32_t code = ((uint32_t)count - old) & ((uint32_t)is_new - 1);
        numbers[i] = (uint32_t)count - code;
        if (codes)
            codes[i] = code;
        entries[count] = word;
        count += is_new;
    }
    return count;
}

/* The same as the two loops above, but faster while new words are rare. */
static size_t number_known_words(dictionary_search *d, int bits, size_t count, size_t first,
                                 size_t end)
{
    const uint64_t *words = d->list.words;
#pragma GCC unroll 8
    for (size_t i = first; i < end; i++) {
        uint32_t *slot = &d->table[words[i] * FIRST_FACTOR >> (64 - bits)];
        if (__builtin_expect(words[*slot] == words[i], true)) {
            d->codes[i] = (uint32_t)count - (d->draft_of[i] = d->draft_of[*slot]);
            continue;
        }
        *slot = (uint32_t)i;
        d->codes[i] = 0;
        d->drafts[count] = words[i];
        d->draft_of[i] = (uint32_t)count++;
    }
    return count;
}

static void find_drafts(dictionary_search *d, word_list list)
{
    const int bits = clear_table(d->table, list.count, MOST_TABLE_BITS);
    size_t count = 0;
    d->list = list;
    d->is_recoded = false;
    d->codes[0] = 0;
    for (size_t first = 0, fresh = STRETCH; first < list.count; first += STRETCH) {
        const size_t end = min_size(first + STRETCH, list.count), before = count;
        if (fresh < STRETCH / 8) {
            count = number_known_words(d, bits, count, first, end);
        } else {
            link_words(d->draft_of, d->table, bits, list.words, first, end, but_for(0),
                       FIRST_FACTOR);
            count = number_words(d->draft_of, d->codes, d->drafts, count, d->draft_of, list.words,
                                 first, end, but_for(0));
        }
        fresh = count - before;
    }
    d->draft_count = (uint32_t)count;
}

/* Takes words by their value, not their place, so both of a pair are taken or neither. Half of a
 * long list holds enough pairs. */
static word_list sample_by_value(uint64_t *to, word_list list, likeness like)
{
    if (list.count <= STRETCH)
        return list;
    const size_t looked_at = list.count > 16 * STRETCH ? list.count / 2 : list.count;
    size_t count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < looked_at; i++) {
        to[count] = list.words[i];
        count += key_of(list.words[i], like) * FIRST_FACTOR < UINT64_MAX >> SAMPLE_BITS;
    }
    return (word_list){to, (uint32_t)min_size(count, 2 * (looked_at >> SAMPLE_BITS))};
}

typedef struct repeat_counts {
    uint32_t all, signs, last_bits;
} repeat_counts;

/* Another hash and a sparser table, so that no two words get in each other's way twice. */
static repeat_counts search_again(dictionary_search *d, word_list list, likeness like)
{
    link_words(d->alike, d->table, clear_table(d->table, list.count + 2048, MOST_TABLE_BITS),
               list.words, 0, list.count, like, SECOND_FACTOR);
    repeat_counts found = {0};
    for (uint32_t i = 1; i < list.count; i++) {
        const uint64_t word = list.words[i], other = list.words[d->alike[i]];
        const bool alike = key_of(word, like) == key_of(other, like);
        found.all += alike;
        found.signs += (uint32_t)(alike & (bool)((word ^ other) >> 63));
        found.last_bits += (uint32_t)(alike & (bool)((word ^ other) << 1));
    }
    return found;
}

static int common_differences(repeat_counts found, uint32_t count)
{
    return (found.signs > count / 10 ? BUT_FOR_SIGN : 0) |
           (found.last_bits > count / 6 ? BUT_FOR_LAST_BITS : 0);
}

int dictionary_prepare(dictionary_search *d, word_list list, int allowed, bool thorough)
{
    find_drafts(d, list);
    const word_list drafts = {d->drafts, d->draft_count};
    const likeness like = but_for(allowed);
    d->searched_twice = thorough || drafts.count <= list.count / 8;
    if (!d->searched_twice && allowed) {
        const word_list sample = sample_by_value(d->entries, drafts, like);
        d->searched_twice = common_differences(search_again(d, sample, like), sample.count);
    }
    if (!d->searched_twice)
        return 0;
    const repeat_counts found = search_again(d, drafts, like);
    /* With few entries, corrections would cost more than all the entries do. */
    return drafts.count > list.count / 128 ? common_differences(found, drafts.count) : 0;
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Codes that count back from the next new entry. */
static void code_by_first_use(dictionary_search *d)
{
    const uint32_t count = d->list.count;
#pragma GCC unroll 4
    for (uint32_t i = 0, used = 0; i < count; i++) {
        const uint32_t entry = d->entry_of[d->draft_of[i]];
        d->codes[i] = used - entry;
        used += entry == used;
    }
}

/* With all entries known from the start and the commonest last, common words get small codes. Takes
 * that order if its codes are smaller, as judged on a part of the words. */
static bool code_by_rank(dictionary_search *d, const shrink_loops *loops, uint32_t distinct)
{
    /* The hash table has served, so it holds the counts, the old entries and the new codes. */
    uint64_t *order = (uint64_t *)d->table, *entries = order + distinct;
    uint32_t *code = (uint32_t *)(entries + distinct);
    const uint32_t count = d->list.count, stride = count > 32 * distinct && count > 8192 ? 7 : 1;
    for (uint32_t entry = 0; entry < distinct; entry++)
        order[entry] = entry;
    for (uint32_t i = 0; i < count; i += stride)
        order[d->entry_of[d->draft_of[i]]] += (uint64_t)1 << 32;
    qsort(order, distinct, sizeof *order, ascending);
    for (uint32_t rank = 0; rank < distinct; rank++)
        code[(uint32_t)order[rank]] = distinct - rank;

    uint32_t ranked[JUDGED_BLOCKS * BLOCK], by_use[JUDGED_BLOCKS * BLOCK];
    const uint32_t taken = take_blocks(ranked, d->draft_of, count, sizeof *ranked);
    for (uint32_t i = 0, used = 0; i < taken; i++) {
        const uint32_t entry = d->entry_of[ranked[i]];
        ranked[i] = code[entry];
        by_use[i] = used > entry ? used - entry : 0;
        used = used > entry ? used : entry + 1;
    }
    if (loops->pack(NULL, ranked, taken, false) >= loops->pack(NULL, by_use, taken, false))
        return false;
    memcpy(entries, d->entries, distinct * sizeof *entries);
    for (uint32_t rank = 0; rank < distinct; rank++)
        d->entries[rank] = entries[(uint32_t)order[rank]];
    for (uint32_t i = 0; i < d->draft_count; i++)
        d->entry_of[i] = distinct - code[d->entry_of[i]];
    for (uint32_t i = 0; i < d->draft_count; i++)
        d->table[i] = distinct - d->entry_of[i];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        d->codes[i] = d->table[d->draft_of[i]];
    return true;
}

word_list dictionary_make(dictionary_search *d, const shrink_loops *loops, int differences)
{
    d->known = 0;
    if (!d->searched_twice)
        return (word_list){d->drafts, d->draft_count};
    const uint32_t distinct =
        (uint32_t)number_words(d->entry_of, NULL, d->entries, 0, d->alike, d->drafts, 0,
                               d->draft_count, but_for(differences));
    if (distinct <= MOST_RANKED && distinct <= d->list.count / 8 &&
        code_by_rank(d, loops, distinct))
        d->known = distinct;
    else if (differences || distinct < d->draft_count || d->is_recoded)
        code_by_first_use(d);
    d->is_recoded = d->known || differences || distinct < d->draft_count;
    return (word_list){d->entries, distinct};
}

bool words_recur(dictionary_search *d, word_list list, int allowed)
{
    const word_list sample = sample_by_value(d->entries, list, but_for(allowed));
    return search_again(d, sample, but_for(allowed)).all > sample.count / 16;
}
