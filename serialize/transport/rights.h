/* File descriptors that travel with the bytes of a Unix socket (SCM_RIGHTS). */
#ifndef CSPARSE_TRANSPORT_RIGHTS_H
#define CSPARSE_TRANSPORT_RIGHTS_H

#include "src/base/status.h"

#include <sys/types.h>

BEGIN_C

/* Start from {.fd = -1} to receive, and from {.fd = fd} to send. */
typedef struct rights {
    int fd;        /* the first that came, for the holder to close; or the one still to be sent */
    int64_t count; /* of those that came; all but the first are closed */
    bool dropped;  /* the system discarded some */
} rights;

/* Refuses a descriptor that is not a Unix socket. */
csparse_status rights_check_socket(int socket);

/* Like send and recv. What is received is close-on-exec. */
ssize_t rights_send(rights *passed, int socket, const void *bytes, size_t size, int flags);
ssize_t rights_receive(rights *passed, int socket, void *to, size_t size, int flags);

/* After a whole message: exactly one descriptor must have come. */
csparse_status rights_check_one(const rights *passed);

END_C

#endif
