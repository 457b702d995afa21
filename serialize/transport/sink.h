/* Where bytes go: a file, a descriptor, memory or a callback. */
#ifndef CSPARSE_TRANSPORT_SINK_H
#define CSPARSE_TRANSPORT_SINK_H

#include "serialize/transport/atomic_file.h"
#include "serialize/transport/background_sync.h"
#include "serialize/transport/channel.h"
#include "serialize/transport/endpoint.h"
#include "serialize/transport/write_behind.h"
#include "src/base/memory.h"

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
    channel channel;  /* its meter serves every kind */
    bool owns_fd;
    atomic_file file;
    bool is_lent;        /* the file is its opener's to finish */
    bool spares_device;  /* a solver is using the GPU, so the host does the encoding */
    write_behind behind; /* these two serve a durable file */
    background_sync syncing;
    byte_list memory; /* a growing sink's result, for its opener to take or free */
    csparse_endpoint to;
    int64_t measures_up_to; /* if not 0, only the length is wanted, and it must not pass this */
    byte_list pending;      /* small writes wait here to leave together */
} sink;

/* Waits for what the background is writing there. A sink that fails to open needs no closing. Past
 * a fixed buffer, bytes are counted and dropped. */
csparse_status sink_open(sink *out, csparse_endpoint to, const csparse_write_options *options,
                         meter *progress);
void sink_to_new_memory(sink *out);

/* A SINK_FILE that goes on writing a file which another has opened, from `position`. */
csparse_status sink_resume(sink *out, const atomic_file *file, int64_t position, meter *progress);

/* Has a SINK_FILE pass over bytes that others write. */
csparse_status sink_skip_to(sink *out, int64_t position);

/* Lets a durable file be synced on a thread of its own, unless the option `threads` comes to 1.
 * Only for a sink that is closed within the call that opened it, since no thread outlives a call.
 */
void sink_allow_thread(sink *out, int threads);

/* Advice, before the first write, that at most about `bytes` will follow. */
void sink_expect(sink *out, int64_t bytes);

csparse_status sink_write(sink *out, const void *bytes, size_t size);

/* Passes on the small writes that are waiting. The second does so only for a stream. */
csparse_status sink_flush(sink *out);
csparse_status sink_flush_stream(sink *out);

/* Changes bytes that a SINK_FILE or SINK_GROWING has taken already. */
csparse_status sink_rewrite(sink *out, const void *bytes, size_t size, int64_t position);

/* Takes back what a SINK_FILE has taken from `position` on. */
csparse_status sink_truncate(sink *out, int64_t position);

/* Ends the sink. With CSPARSE_OK it flushes, puts a file in place or hands over a buffer, and
 * returns how that went; with any other status it leaves the old file alone and returns that
 * status. */
csparse_status sink_close(sink *out, csparse_status status);

END_C

#endif
