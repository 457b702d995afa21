/* Matrix Market files, plain or gzipped. Messages name the line; the caller adds the path. */
#ifndef CSPARSE_FORMATS_MTX_MTX_H
#define CSPARSE_FORMATS_MTX_MTX_H

#include "serialize/formats/common/reading.h"
#include "serialize/transport/sink.h"

/* As format_read. It honours keep_triangle, mirror_all, threads and max_bytes. */
csparse_status mtx_read(csparse_matrix **out, source *in, const window *part,
                        const csparse_read_options *options);

/* Reads up to the size line, and describes the file as csparse_peek says. */
csparse_status mtx_peek(csparse_entry *out, source *in, const csparse_read_options *options);

/* Writes a validated host matrix, gzipped if options->format is CSPARSE_FORMAT_MTX_GZ. */
csparse_status mtx_write(const csparse_matrix *matrix, sink *out,
                         const csparse_write_options *options);

#endif
