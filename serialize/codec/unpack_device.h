/* The device decoder of parsed packed chunks. */
#ifndef CSPARSE_CODEC_UNPACK_DEVICE_H
#define CSPARSE_CODEC_UNPACK_DEVICE_H

#include "serialize/codec/packed.h"

BEGIN_C

/* One chunk's work. All pointers are the device's. */
typedef struct unpacking {
    packed_chunk chunk; /* with neither of the forms that need zstd */
    const uint8_t *stored;
    void *out;
    void *entries; /* room for the dictionary's, if it has one */
    uint64_t tag;  /* with its two low bits clear */
} unpacking;

/* Enqueues the chunks on the place's device and stream. A chunk that has a fault lowers *fault to
 * its tag plus the packed_fault, and leaves nothing of use in its output. */
csparse_status unpack_on_device(const unpacking *work, int count, uint64_t *fault,
                                csparse_place place);

END_C

#endif
