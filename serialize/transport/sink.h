/* Where bytes go: a file, a descriptor, memory or a callback. */
#ifndef CSPARSE_TRANSPORT_SINK_H
#define CSPARSE_TRANSPORT_SINK_H

#include "serialize/transport/atomic_file.h"
#include "serialize/transport/channel.h"
#include "src/base/memory.h"

#include <csparse/io.h>

BEGIN_C

typedef enum sink_kind {
    SINK_CHANNEL,
    SINK_FILE,
    SINK_GROWING,
    SINK_FIXED,
    SINK_CALLBACK
} sink_kind;

typedef struct sink {
    sink_kind kind;
    int64_t position; /* the bytes written so far */
    channel channel;
    bool owns_fd;
    atomic_file file;
    byte_list memory; /* a growing sink's result, for its opener to take or free */
    csparse_write_fn write;
    void *context;
    byte_list pending; /* small writes wait here to leave together */
} sink;

csparse_status sink_open(sink *out, const char *path, bool durable, int64_t timeout_ms);
csparse_status sink_to_fd(sink *out, int fd, int64_t timeout_ms);
void sink_to_callback(sink *out, csparse_write_fn write, void *context);
void sink_to_new_memory(sink *out);

/* Bytes past the capacity are counted and dropped. */
void sink_to_memory(sink *out, void *bytes, size_t capacity);

/* Advice, before the first write, that at most about `bytes` will follow. */
void sink_expect(sink *out, int64_t bytes);

csparse_status sink_write(sink *out, const void *bytes, size_t size);

/* Changes bytes that a SINK_FILE or SINK_GROWING has taken already. */
csparse_status sink_rewrite(sink *out, const void *bytes, size_t size, int64_t position);

/* Takes back what a SINK_FILE has taken from `position` on. */
csparse_status sink_truncate(sink *out, int64_t position);

/* Ends the sink. With CSPARSE_OK it flushes and puts a file in place, and returns how that went;
 * with any other status it leaves the old file alone and returns that status. */
csparse_status sink_close(sink *out, csparse_status status);

END_C

#endif
