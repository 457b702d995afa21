/* One .csp message as a run of a group's messages, ended by an empty one. Whatever goes wrong, the
 * sender sends that end and the receiver reads up to it, so the two stay in step. */
#ifndef CSPARSE_RANKS_PIPE_H
#define CSPARSE_RANKS_PIPE_H

#include "serialize/ranks/agree.h"

typedef struct pipe_route {
    group *g;
    int peer; /* with `to_all`, the sender, on every rank */
    bool to_all;
} pipe_route;

/* What a receiver needs, to be taken before the ranks agree to start. Release it with free. */
csparse_status pipe_buffer(char **out);

/* A NULL matrix sends only the end, for a sender that has failed already. */
csparse_status pipe_send(pipe_route to, const csparse_matrix *matrix,
                         const csparse_write_options *options);

/* If the sender fails, this succeeds with *out NULL, and leaves the sender to say why. A NULL `out`
 * drops the message. */
csparse_status pipe_receive(csparse_matrix **out, pipe_route from, char *buffer,
                            const csparse_read_options *options);

/* For sending in a collective call, which has only the options for reading. */
static inline csparse_write_options sending_options(const csparse_read_options *options)
{
    return (csparse_write_options){.size = sizeof(csparse_write_options),
                                   .stream = options->place.stream,
                                   .threads = options->threads};
}

#endif
