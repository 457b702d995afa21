/* What the save pipelines of the host and of a device are given, and how both cut it up. */
#ifndef CSPARSE_CSP_WRITE_PARTS_H
#define CSPARSE_CSP_WRITE_PARTS_H

#include "serialize/csp/write/writer.h"
#include "src/base/arithmetic.h"

#define SEGMENT_BYTES (4 * MIB)

enum {
    CHUNK_ELEMENTS = 1 << 16,
    SEGMENT_CHUNKS = SEGMENT_BYTES / CHUNK_ELEMENTS
};

/* How many segments so many bytes of one array take. */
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
} entry_parts;

/* Raw chunks are aligned so that they can be mapped. Others gain nothing from padding. */
static inline int64_t usual_alignment(const segment *s)
{
    for (int i = 0; i < s->chunk_count; i++)
        if (s->chunks[i].codec == CODEC_RAW)
            return DEFAULT_ALIGN;
    return 1;
}

/* Consecutive elements of one array. */
typedef struct slice {
    array_id array;
    int64_t first; /* in the whole array */
    element_run run;
    bool ends_part;
} slice;

/* All zero is the start of the parts. */
typedef struct slicer {
    array_id array;
    int64_t done;
} slicer;

/* Takes up to `bytes` of the present array, and says whether there were any left. */
static inline bool next_slice(slice *out, slicer *at, const entry_parts *parts, size_t bytes)
{
    for (; at->array < ARRAY_COUNT && at->done == parts->arrays[at->array].count; at->array++)
        at->done = 0;
    if (at->array == ARRAY_COUNT)
        return false;
    const array_part *part = &parts->arrays[at->array];
    const csparse_type type = array_type(parts->info, at->array);
    const size_t size = element_size(type);
    const int64_t count = min_i64((int64_t)(bytes / size), part->count - at->done);
    const element_order order = at->array == ARRAY_OFFSETS   ? ORDER_RISING
                                : at->array == ARRAY_INDICES ? ORDER_ROWS
                                                             : ORDER_NONE;
    *out = (slice){
        at->array,
        part->first + at->done,
        {(const uint8_t *)part->data + (size_t)at->done * size, type, (int32_t)count, order, false},
        at->done + count == part->count};
    at->done += count;
    return true;
}

#endif
