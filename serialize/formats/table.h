/* Every format, behind one set of calls. Messages name the place in the file; the caller adds the
 * path. */
#ifndef CSPARSE_FORMATS_TABLE_H
#define CSPARSE_FORMATS_TABLE_H

#include "serialize/transport/sink.h"
#include "serialize/transport/source.h"
#include "src/ops/structure/window.h"

#include <csparse/contents.h>

#define LAST_FORMAT CSPARSE_FORMAT_PETSC

enum {
    SNIFF_BYTES = 16 /* enough to tell the formats apart, and less than the shortest message */
};

/* From an input's first bytes. Whatever is not known goes to Matrix Market's reader, which says
 * what it found. */
csparse_format format_of_bytes(const void *bytes, size_t size);

/* The format that a name ends in, else .csp. */
csparse_format format_of_path(const char *path);

/* The next two are for a file that is one matrix: any options->format but .csp, whose entries the
 * cursor walks. This sets the info, as csparse_peek says, and is_dense. */
csparse_status format_describe(csparse_entry *out, source *in, const csparse_read_options *options);

/* Makes a host matrix, within max_bytes. The caller applies whatever place, layout, types and base
 * the result does not have yet. Unless `part` is NULL, values outside it will be dropped, and need
 * not fit the type asked for. With a NULL `out` the call only checks. */
csparse_status format_read(csparse_matrix **out, source *in, const window *part,
                           const csparse_read_options *options);

/* Validates and writes a matrix from either place, once the work on options->stream is done. */
csparse_status format_write(const csparse_matrix *matrix, sink *out,
                            const csparse_write_options *options);

#endif
