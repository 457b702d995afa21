/* The formats other than .csp, behind one set of calls. Messages name the place in the file; the
 * caller adds the path. */
#ifndef CSPARSE_FORMATS_TABLE_H
#define CSPARSE_FORMATS_TABLE_H

#include "serialize/transport/sink.h"
#include "serialize/transport/source.h"
#include "src/ops/structure/window.h"

#define LAST_FORMAT CSPARSE_FORMAT_PETSC

/* The format of an input that is not .csp, from its first 16 bytes or as many as it has. Whatever
 * is not known goes to Matrix Market's reader, which says what it found. */
csparse_format foreign_format_of(const uint8_t *bytes, size_t size);

/* The format that a name ends in, else .csp. */
csparse_format format_of_path(const char *path);

/* Makes a host matrix of options->format, within max_bytes. The caller applies whatever place,
 * layout, types and base the result does not have yet. Unless `part` is NULL, values outside it
 * will be dropped, and need not fit the type asked for. With a NULL `out` the call only checks. */
csparse_status foreign_read(csparse_matrix **out, source *in, const window *part,
                            const csparse_read_options *options);

/* Describes the input as csparse_peek says. */
csparse_status foreign_peek(csparse_info *out, source *in, const csparse_read_options *options);

/* Writes a validated host matrix as options->format. */
csparse_status foreign_write(const csparse_matrix *matrix, sink *out,
                             const csparse_write_options *options);

#endif
