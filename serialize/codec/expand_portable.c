#include "serialize/codec/expand_loops.h"

packed_fault expand_portable(void *out, const packed_chunk *chunk, const uint8_t *stored,
                             uint8_t *scratch)
{
    return expand_chunk(out, chunk, stored, scratch);
}
