/* The device encoder, which works in the mode `fast`. */
#ifndef CSPARSE_CODEC_SHRINK_DEVICE_H
#define CSPARSE_CODEC_SHRINK_DEVICE_H

#include "serialize/codec/packed.h"
#include "src/base/hash.h"

BEGIN_C

enum {
    DEVICE_CHUNK_WORDS = 1 << 16,
    DEVICE_WAVE_CHUNKS = 128 /* about one for each multiprocessor of a large GPU */
};

/* What became of one chunk. */
typedef struct shrunk_chunk {
    uint64_t hash; /* only if it has more bytes than `few` */
    uint32_t bytes;
    codec_id codec;
    uint8_t few[SHORT_HASH_BYTES];
} shrunk_chunk;

/* Consecutive chunks, each of DEVICE_CHUNK_WORDS words but for the last. All pointers are the
 * device's, and the last three are aligned to 16 bytes. */
typedef struct shrinking {
    element_run run; /* at most DEVICE_WAVE_CHUNKS chunks */
    int version;
    void *workspace;      /* device_workspace_bytes for each chunk */
    shrunk_chunk *chunks; /* the results */
    uint8_t *stored;      /* their bytes, back to back; with room for the run uncompressed */
} shrinking;

SHARED int32_t device_chunk_elements(csparse_type type)
{
    return DEVICE_CHUNK_WORDS / (class_of(type) == CLASS_COMPLEX ? 2 : 1);
}

size_t device_workspace_bytes(void);

/* Enqueues the work on the place's device and stream. The bytes depend on nothing but the run and
 * the version. */
csparse_status shrink_on_device(shrinking work, csparse_place place);

END_C

#endif
