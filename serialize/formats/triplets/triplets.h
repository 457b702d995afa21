/* Lines of a row, a column and perhaps a value, as scripts and spreadsheets write them. */
#ifndef CSPARSE_FORMATS_TRIPLETS_TRIPLETS_H
#define CSPARSE_FORMATS_TRIPLETS_TRIPLETS_H

#include "serialize/formats/common/reading.h"

extern const format_calls triplets_calls;

/* Whether the text starts as triplets_write starts it. Other triplets cannot be told by content. */
bool triplets_recognizes(const void *bytes, size_t size);

/* The `write` of triplets_calls. */
csparse_status triplets_write(const csparse_item *items, int64_t count, sink *out,
                              const csparse_write_options *options);

#endif
