/* The files of scipy.sparse.save_npz, as table.h describes its calls. The source is seekable. */
#ifndef CSPARSE_FORMATS_NPZ_NPZ_H
#define CSPARSE_FORMATS_NPZ_NPZ_H

#include "serialize/formats/common/reading.h"
#include "serialize/transport/sink.h"

csparse_status npz_read(csparse_matrix **out, source *in, const window *wanted,
                        const csparse_read_options *options);
csparse_status npz_peek(csparse_entry *out, source *in, const csparse_read_options *options);
csparse_status npz_write(const csparse_matrix *matrix, sink *out,
                         const csparse_write_options *options);

#endif
