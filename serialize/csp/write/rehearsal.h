/* A first pass, for whoever must know a length before the bytes go out. Without compression it
 * reads no data. With compression it keeps the bytes if memory allows, so that they are encoded
 * once. */
#ifndef CSPARSE_CSP_WRITE_REHEARSAL_H
#define CSPARSE_CSP_WRITE_REHEARSAL_H

#include "serialize/transport/sink.h"

typedef struct rehearsal {
    csparse_status (*pass)(void *context, sink *out); /* writes everything, and closes the sink */
    void *context;
    csparse_compression mode;
    int64_t bytes; /* of the arrays */
    int64_t most;  /* that the sink takes */
    int processes; /* like this one, that share the machine */
    meter *progress;
} rehearsal;

/* Whatever the status, the caller frees out->memory.data. */
csparse_status rehearse(sink *out, rehearsal how);

static inline bool rehearsal_is_kept(const sink *out)
{
    return out->memory.data != NULL;
}

/* Writes the bytes that were kept. */
csparse_status rehearsal_replay(const sink *kept, sink *out);

/* After a second pass that wrote `bytes`. */
csparse_status rehearsal_check(const sink *out, int64_t bytes);

#endif
