/* Finding the single words that recur in a chunk. A search looks at one earlier word for each, so
 * no input makes it slow. A second search, over what the first left, finds the repeats that it
 * missed and those that are not exact. */
#ifndef CSPARSE_CODEC_DICTIONARY_H
#define CSPARSE_CODEC_DICTIONARY_H

#include "serialize/codec/shrink.h"

/* How words of 8 bytes may differ and still share an entry. */
enum {
    BUT_FOR_SIGN = 1,
    BUT_FOR_LAST_BITS = 2
};

typedef struct dictionary_search {
    uint32_t table[2 * MAX_WORDS];
    word_list list;
    uint32_t draft_count;
    uint64_t drafts[MAX_WORDS];   /* the first search's entries */
    uint32_t draft_of[MAX_WORDS]; /* each word's */
    uint32_t alike[MAX_WORDS];    /* for each draft, an earlier one that may be much the same */
    uint32_t entry_of[MAX_WORDS]; /* each draft's */

    bool searched_twice;
    bool is_recoded; /* the codes are no longer those of the drafts */
    uint32_t known;
    uint32_t codes[MAX_WORDS];
    uint64_t entries[MAX_WORDS];
} dictionary_search;

/* Runs the searches, and returns those of the `allowed` differences that many words show. Unless it
 * is `thorough`, it spares a long second search that would find only exact repeats. */
int dictionary_prepare(dictionary_search *d, word_list list, int allowed, bool thorough);

/* Gives each word a code, and returns the entries. */
word_list dictionary_make(dictionary_search *d, const shrink_loops *loops, int differences);

/* The entry for word i, of a dictionary that was made with differences. */
static inline uint64_t dictionary_entry(const dictionary_search *d, uint32_t i)
{
    return d->entries[d->entry_of[d->draft_of[i]]];
}

/* Whether a fair share of the words occur twice, however far apart. Much cheaper than the above. */
bool words_recur(dictionary_search *d, word_list list, int allowed);

#endif
