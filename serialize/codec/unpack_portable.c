#include "serialize/codec/unpack_loops.h"

packed_fault unpack_portable(void *out, const packed_chunk *chunk, const uint8_t *stored,
                             uint8_t *scratch)
{
    return unpack_chunk(out, chunk, stored, scratch);
}
