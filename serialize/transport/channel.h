/* Whole reads and writes on a descriptor, blocking or not, with an optional timeout. */
#ifndef CSPARSE_TRANSPORT_CHANNEL_H
#define CSPARSE_TRANSPORT_CHANNEL_H

#include "serialize/transport/meter.h"
#include "serialize/transport/rights.h"

BEGIN_C

typedef struct channel {
    int fd;
    bool is_socket;
    bool is_file; /* a regular file or block device, which never makes us wait */
    bool is_blocking;
    bool awaits_writer; /* a FIFO that may have none yet, so that a read would report the end */
    int64_t timeout_ms; /* the longest wait for progress; 0 for none */
    rights *passed;     /* of a Unix socket that passes a descriptor; else NULL */
    meter *meter;       /* may be NULL */
} channel;

csparse_status channel_init(channel *out, int fd, int64_t timeout_ms, meter *progress);

/* *got is less than `size` only at the end of the input, or on failure. */
csparse_status channel_read(const channel *from, void *to, size_t size, size_t *got);

csparse_status channel_write(const channel *to, const void *bytes, size_t size);

/* At the end of a message: makes a TCP socket send all that it holds, and leaves its options as
 * they were. */
csparse_status channel_push(const channel *to);

/* The descriptor that /dev/stdin, /dev/stdout, /dev/stderr or /dev/fd/N stands for, else -1.
 * Opening such a path would fail on a socket, and would lose the position in a file. */
int channel_named_fd(const char *path);

END_C

#endif
