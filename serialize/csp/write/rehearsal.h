/* A first pass, for whoever must know a length before the bytes go out. Without compression it
 * reads no data. With compression it keeps the bytes if memory allows, so that they are encoded
 * once. */
#ifndef CSPARSE_CSP_WRITE_REHEARSAL_H
#define CSPARSE_CSP_WRITE_REHEARSAL_H

#include "serialize/transport/sink.h"

/* `bytes` are those of the arrays, and `processes` like this one share the machine. The sink
 * refuses to pass `most`. Once it is closed, the caller frees out->memory.data. */
void rehearsal_open(sink *out, csparse_compression mode, int64_t bytes, int64_t most, int processes,
                    meter *progress);

static inline bool rehearsal_is_kept(const sink *out)
{
    return out->memory.data && (size_t)out->position <= out->memory.capacity;
}

/* Writes the bytes that were kept. */
csparse_status rehearsal_replay(const sink *kept, sink *out);

/* After a second pass that wrote `bytes`. */
csparse_status rehearsal_check(const sink *out, int64_t bytes);

#endif
