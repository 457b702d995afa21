/* The one reader of .csp messages. `options` have passed read_options_resolve. */
#ifndef CSPARSE_CONTAINER_READER_H
#define CSPARSE_CONTAINER_READER_H

#include "serialize/transport/source.h"

/* Reads and checks a whole message, and makes its first matrix in the place, types and base of the
 * options. With a NULL `out` it only checks. */
csparse_status container_read(csparse_matrix **out, source *in,
                              const csparse_read_options *options);

/* Reads as far as the first matrix's head. */
csparse_status container_peek(csparse_info *out, source *in);

/* Whether the bytes are the start of a message, as far as they go. */
bool container_recognizes(const void *bytes, size_t size);

/* Changes *info to the types and base of the options, and holds it against their byte limit. */
csparse_status info_as_requested(csparse_info *info, const csparse_read_options *options);

#endif
