/* The save pipeline. Workers fetch, validate, encode and hash chunks ahead of the calling thread,
 * which writes them in order. */
#ifndef CSPARSE_CSP_WRITE_PIPELINE_H
#define CSPARSE_CSP_WRITE_PIPELINE_H

#include "serialize/csp/write/parts.h"

/* Validates what write_segments does not: the offsets on the host, everything on a device. */
csparse_status validate_for_segments(const csparse_matrix *matrix, void *stream, int threads);

/* The options name a compression. */
csparse_status write_segments(writer *w, const entry_parts *parts,
                              const csparse_write_options *options);

#endif
