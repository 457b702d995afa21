/* What all public reading calls share: they open a source, and hand it to a function of their own.
 */
#ifndef CSPARSE_SERIALIZE_INPUT_H
#define CSPARSE_SERIALIZE_INPUT_H

#include "serialize/transport/source.h"

/* The options have passed read_options_resolve, and their format is the source's. */
typedef csparse_status (*input_reader)(void *context, source *in,
                                       const csparse_read_options *options);

/* Each resolves the caller's options, and puts the source's name before the message of a failure.
 * Only a path may have another format than .csp. */
csparse_status read_from_path(input_reader reader, void *context, const char *path,
                              const csparse_read_options *given);
csparse_status read_from_fd(input_reader reader, void *context, int fd,
                            const csparse_read_options *given);
csparse_status read_from_memory(input_reader reader, void *context, const void *bytes, size_t size,
                                const csparse_read_options *given);
csparse_status read_from_callback(input_reader reader, void *context, csparse_read_fn read,
                                  void *read_context, const csparse_read_options *given);

/* For a call on the whole file, in which the options `name` and `position` play no part. */
csparse_status read_all_from_path(input_reader reader, void *context, const char *path,
                                  const csparse_read_options *given);

#endif
