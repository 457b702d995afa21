/* The host decoder of a parsed packed chunk, built once for any processor and once for AVX2. */
#ifndef CSPARSE_CODEC_UNPACK_H
#define CSPARSE_CODEC_UNPACK_H

#include "serialize/codec/packed.h"

/* `scratch` has 2 * MAX_CHUNK_BYTES. After a fault `out` holds nothing of use. */
packed_fault unpack_portable(void *out, const packed_chunk *chunk, const uint8_t *stored,
                             uint8_t *scratch);
packed_fault unpack_avx2(void *out, const packed_chunk *chunk, const uint8_t *stored,
                         uint8_t *scratch);

#endif
