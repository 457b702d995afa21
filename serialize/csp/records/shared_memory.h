/* The keys by which the head of a hand-over describes the memory that holds its arrays. */
#ifndef CSPARSE_CSP_RECORDS_SHARED_MEMORY_H
#define CSPARSE_CSP_RECORDS_SHARED_MEMORY_H

#include "serialize/csp/records/fields.h"
#include "src/device/exported.h"

#include <csparse/matrix.h>

#define HAND_OVER_FEATURE "hand-over"

typedef struct shared_memory {
    int64_t bytes; /* 0 in any other head */
    csparse_memory memory;
    device_uuid device;
} shared_memory;

static inline size_t shared_memory_keys(const shared_memory *shared)
{
    return shared->bytes ? 2 : 0;
}

void pack_shared_memory(packer *p, const shared_memory *shared);

/* For a matrix's head that has passed parse_kind. *out starts as zero. */
csparse_status parse_shared_memory(shared_memory *out, const msgpack_object *record,
                                   const csparse_info *info);

#endif
