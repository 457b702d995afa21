/* The save pipeline. Workers fetch, validate, encode and hash segments ahead of the calling thread,
 * which writes them in order. */
#ifndef CSPARSE_CSP_WRITE_PIPELINE_H
#define CSPARSE_CSP_WRITE_PIPELINE_H

#include "serialize/csp/write/writer.h"
#include "src/base/arithmetic.h"

#define SEGMENT_BYTES (4 * MIB)

/* How many segments so many bytes of one array take, unless they are written finely. */
static inline int64_t segments_for(int64_t bytes)
{
    return divide_up(bytes, SEGMENT_BYTES);
}

/* Elements [first, first + count) of one of an entry's arrays. */
typedef struct array_part {
    const void *data; /* the first of them */
    int64_t first, count;
    bool partial; /* the array has more */
} array_part;

/* What to write of the entry that `info` describes, all in one place and ready to be read. Indices
 * on the host are validated here, while they are in cache; all else by validate_for_segments. */
typedef struct entry_parts {
    const csparse_info *info;
    csparse_place place;
    array_part arrays[ARRAY_COUNT];
    bool finely; /* in quarter segments, so that a few MiB keep all the encoders busy */
} entry_parts;

/* Validates what write_segments does not: the offsets on the host, everything on a device. */
csparse_status validate_for_segments(const csparse_matrix *matrix, void *stream, int threads);

/* The options name a compression. */
csparse_status write_segments(writer *w, const entry_parts *parts,
                              const csparse_write_options *options);

#endif
