/* The keys by which the head of a hand-over describes the memory that holds its arrays. */
#ifndef CSPARSE_CONTAINER_ATTACHMENT_H
#define CSPARSE_CONTAINER_ATTACHMENT_H

#include "serialize/container/fields.h"
#include "src/device/exported.h"

#include <csparse/matrix.h>

#define HAND_OVER_FEATURE "hand-over"

typedef struct attachment {
    int64_t bytes; /* 0 in any other head */
    csparse_memory memory;
    device_uuid device;
} attachment;

static inline size_t attachment_keys(const attachment *attached)
{
    return attached->bytes ? 2 : 0;
}

void pack_attachment(packer *p, const attachment *attached);

/* For a matrix's head that has passed parse_kind. *out starts as zero. */
csparse_status parse_attachment(attachment *out, const msgpack_object *record,
                                const csparse_info *info);

#endif
