/* What the two modes of the host's encoder share. No choice of theirs is part of the format. */
#ifndef CSPARSE_CODEC_ENCODER_H
#define CSPARSE_CODEC_ENCODER_H

#include "serialize/codec/compose.h"

#include <zstd.h>

enum {
    SAMPLE_WORDS = 2048
};

struct encoder {
    ZSTD_CCtx *zstd;
    element_run run;
    uint32_t count; /* its words */
    bool may_use_second;
    chunk_plan last_plan;
    size_t last_bytes; /* that it packed a run into; 0 if it did not */
    staged_chunk staged;
    uint8_t composed[MAX_COMPOSED_BYTES + CODEC_SLACK];
    uint8_t frame[MAX_CHUNK_BYTES];
};

/* The best encoding so far. `out` has room for the chunk uncompressed. */
typedef struct encoding {
    codec_id codec;
    void *out;
    size_t bytes;
} encoding;

/* Tries the stages on a sample. *hopeful is false if that shows that packing will not pay. */
chunk_plan plan_from_sample(bool *hopeful, encoder *work);

/* Replaces *best by any smaller encoding that it finds. */
csparse_status encode_small(encoding *best, encoder *work);

#endif
