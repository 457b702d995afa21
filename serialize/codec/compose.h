/* Writing a staged chunk as packed data. */
#ifndef CSPARSE_CODEC_COMPOSE_H
#define CSPARSE_CODEC_COMPOSE_H

#include "serialize/codec/stages.h"

/* How words are cut into terms. */
typedef enum word_cut {
    CUT_BY_MEANING,
    CUT_NOT /* verbatim */
} word_cut;

/* The most that any plan writes: in planes, 10 streams of the stages and 4 terms. */
#define MAX_COMPOSED_BYTES (14 * sizeof(uint32_t) * MAX_WORDS)

enum {
    MAX_PIECES = 64
};

typedef struct composition {
    uint8_t *to; /* [MAX_COMPOSED_BYTES + CODEC_SLACK] */
    size_t size;
    bool planes;

    /* Where the content changes its nature, for zstd to start new tables. */
    int piece_count;
    size_t piece_ends[MAX_PIECES];
} composition;

composition compose(uint8_t *to, staged_chunk *s, word_cut cut, bool planes);

#endif
