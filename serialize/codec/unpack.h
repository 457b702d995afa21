/* The host decoder of a parsed packed chunk, built once for any processor and once for AVX2. */
#ifndef CSPARSE_CODEC_UNPACK_H
#define CSPARSE_CODEC_UNPACK_H

#include "serialize/codec/packed.h"

/* Two lists of words, with room to read around each. */
#define SCRATCH_LIST_BYTES (MAX_CHUNK_BYTES + 2 * CODEC_SLACK)
#define SCRATCH_BYTES (2 * SCRATCH_LIST_BYTES)

/* `scratch` has SCRATCH_BYTES, and the float mode is the default one. After a fault `out` holds
 * nothing of use. */
packed_fault unpack_portable(void *out, const packed_chunk *chunk, const uint8_t *stored,
                             uint8_t *scratch);
packed_fault unpack_avx2(void *out, const packed_chunk *chunk, const uint8_t *stored,
                         uint8_t *scratch);

#endif
