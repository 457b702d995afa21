/* Where a message comes from or goes to, as a plain value. */
#ifndef CSPARSE_TRANSPORT_ENDPOINT_H
#define CSPARSE_TRANSPORT_ENDPOINT_H

#include "src/base/status.h"

#include <csparse/io.h>

typedef enum csparse_endpoint_kind {
    CSPARSE_ENDPOINT_PATH = 1,
    CSPARSE_ENDPOINT_FD,
    CSPARSE_ENDPOINT_BUFFER,
    CSPARSE_ENDPOINT_NEW_BUFFER,
    CSPARSE_ENDPOINT_FIXED_BUFFER,
    CSPARSE_ENDPOINT_CALLBACKS
} csparse_endpoint_kind;

typedef struct csparse_endpoint {
    csparse_endpoint_kind kind;
    int32_t fd;
    const char *path;
    const void *bytes;
    size_t size;
    void **new_bytes;
    size_t *written;
    csparse_read_fn read;
    csparse_write_fn write;
    void *context;
} csparse_endpoint;

#define ENDPOINT(name, ...) ((csparse_endpoint){CSPARSE_ENDPOINT_##name, __VA_ARGS__})

/* Puts the name of a path or a file descriptor before the message of a failure. */
static inline csparse_status at_endpoint(const csparse_endpoint *where, csparse_status status)
{
    if (status != CSPARSE_OK && where->kind == CSPARSE_ENDPOINT_FD)
        return fail_within(status, "descriptor %d", where->fd);
    return status != CSPARSE_OK && where->path ? fail_within(status, "%s", where->path) : status;
}

#endif
