/* The save pipeline. Workers fetch, validate, encode and hash segments ahead of the calling thread,
 * which writes them in order. */
#ifndef CSPARSE_CONTAINER_SEGMENTS_H
#define CSPARSE_CONTAINER_SEGMENTS_H

#include "serialize/container/writer.h"

/* Writes a message that holds one matrix, which `info` describes. The options name a compression.
 */
csparse_status container_write(const csparse_matrix *matrix, const csparse_info *info, sink *out,
                               const csparse_write_options *options);

#endif
