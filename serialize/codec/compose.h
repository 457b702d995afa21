/* Writing a packed chunk by a given plan. */
#ifndef CSPARSE_CODEC_COMPOSE_H
#define CSPARSE_CODEC_COMPOSE_H

#include "serialize/codec/repeats.h"

/* How words are cut into terms. */
typedef enum word_cut {
    CUT_BY_MEANING, /* integers by sign; floats into sign, exponent and fraction */
    CUT_IN_HALVES,
    CUT_NOT /* verbatim */
} word_cut;

typedef struct chunk_plan {
    bool delta;
    uint32_t shortest_copy; /* 0 for no copies */
    bool dictionary;        /* if it pays */
    word_cut cut;
    bool planes;
} chunk_plan;

/* The most that any plan writes: in planes, 4 streams of copies and codes and 4 terms. */
#define MAX_COMPOSED_BYTES (8 * sizeof(uint32_t) * MAX_WORDS)

enum {
    MAX_PIECES = 40
};

typedef struct composer {
    const shrink_loops *loops;
    csparse_type type; /* of a word */
    uint8_t *to;       /* NULL to measure only */
    size_t size;
    uint32_t flags; /* of the latest chunk */

    /* Where the latest chunk's content changes its nature, for zstd to start new tables. */
    int piece_count;
    size_t piece_ends[MAX_PIECES];

    uint32_t integers[MAX_WORDS];
    repeats found;
} composer;

/* Writes the chunk to `to`, or measures it if that is NULL, and returns its bytes. With plan.delta
 * the list holds differences already, and `start` is the first word. */
size_t compose(composer *c, uint8_t *to, word_list list, uint64_t start, chunk_plan plan);

#endif
