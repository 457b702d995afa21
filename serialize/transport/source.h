/* Where bytes come from: a file, a descriptor, memory or a callback. */
#ifndef CSPARSE_TRANSPORT_SOURCE_H
#define CSPARSE_TRANSPORT_SOURCE_H

#include "serialize/transport/channel.h"
#include "serialize/transport/endpoint.h"
#include "serialize/transport/limits.h"

BEGIN_C

enum {
    SOURCE_PEEK_BYTES = 512
};

typedef struct source {
    int64_t size;         /* of a source that can be read at any position; -1 for a stream */
    int64_t position;     /* of the next source_read, counted from the start */
    const uint8_t *bytes; /* all of them, if they are in memory */
    channel channel;      /* fd is -1 for memory and callbacks */
    bool owns_fd;
    csparse_read_fn read;
    void *context;
    read_limits limits;   /* the defaults, until its opener sets others */
    int64_t unkept_bytes; /* so far, for check_unkept_bytes */
    size_t peeked;        /* how much of `ahead` holds the source's first bytes */
    uint8_t ahead[SOURCE_PEEK_BYTES];
} source;

/* A buffer and the path of a regular file can be read at any position; anything else is a stream.
 * Close the source either way. */
csparse_status source_open(source *in, csparse_endpoint from, int64_t timeout_ms);
void source_from_memory(source *in, const void *bytes, size_t size);
void source_close(source *in);

static inline bool source_is_seekable(const source *in)
{
    return in->size >= 0;
}

/* Reads the next `size` bytes and never more. *got is less only at the end of the input. */
csparse_status source_read(source *in, void *to, size_t size, size_t *got);

/* The same at any position of a seekable source, from any number of threads. */
csparse_status source_read_at(const source *in, void *to, size_t size, int64_t position,
                              size_t *got);

/* Before the first read: puts the first `size` bytes, or as many as there are, in `ahead`. Reads
 * still return them. */
csparse_status source_peek(source *in, size_t size);

END_C

#endif
