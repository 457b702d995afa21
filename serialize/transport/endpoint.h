/* What the library needs to know of an endpoint before it is a source or a sink. */
#ifndef CSPARSE_TRANSPORT_ENDPOINT_H
#define CSPARSE_TRANSPORT_ENDPOINT_H

#include "src/base/status.h"

#include <csparse/endpoint.h>

/* Puts the name of a path or a file descriptor before the message of a failure. */
static inline csparse_status at_endpoint(const csparse_endpoint *where, csparse_status status)
{
    if (status != CSPARSE_OK && where->kind == CSPARSE_ENDPOINT_FD)
        return fail_within(status, "descriptor %d", where->fd);
    return status != CSPARSE_OK && where->path ? fail_within(status, "%s", where->path) : status;
}

/* Clears the results of a buffer that is to be written, before anything can fail. */
void endpoint_clear(csparse_endpoint to);

/* A number that is the same for every path or descriptor that leads to one place. */
csparse_status endpoint_key(uint64_t *out, csparse_endpoint to);

/* Waits for what the background is writing to a path or a descriptor. */
csparse_status endpoint_await(csparse_endpoint to);

#endif
