/* The caller's options, checked and with their defaults filled in. `given` may be NULL, or come
 * from a program built against another version of the header. */
#ifndef CSPARSE_SERIALIZE_OPTIONS_H
#define CSPARSE_SERIALIZE_OPTIONS_H

#include "serialize/formats/table.h"

csparse_status read_options_resolve(csparse_read_options *out, const csparse_read_options *given);
csparse_status write_options_resolve(csparse_write_options *out,
                                     const csparse_write_options *given);

/* Replaces CSPARSE_COMPRESS_AUTO. */
void choose_compression(csparse_write_options *options, const sink *out);

#endif
