/* The keys of each kind of record, packed and parsed side by side. */
#ifndef CSPARSE_CONTAINER_RECORDS_H
#define CSPARSE_CONTAINER_RECORDS_H

#include "serialize/container/fields.h"
#include "serialize/container/layout.h"

typedef enum record_kind {
    RECORD_MATRIX,
    RECORD_SEGMENT,
    RECORD_END,
    RECORD_DIRECTORY,
    RECORD_OPTIONAL /* of a kind that we do not know */
} record_kind;

typedef struct chunk {
    codec_id codec;
    int32_t count; /* elements */
    size_t bytes;  /* stored */
    uint64_t hash;
} chunk;

typedef struct segment {
    array_id array;
    int64_t first, count; /* elements */
    int64_t align;
    size_t bytes; /* stored */
    int chunk_count;
    chunk *chunks;
} segment;

const char *record_kind_name(record_kind kind);

/* Refuses an unknown kind that is not optional, and any required feature. */
csparse_status parse_kind(record_kind *out, const msgpack_object *map);

void pack_head(packer *p, const csparse_info *info);
csparse_status parse_head(csparse_info *out, const msgpack_object *map);

/* The parsed chunks are kept in `storage`. They obey the format's limits for `info`. */
void pack_segment(packer *p, const segment *s);
csparse_status parse_segment(segment *out, byte_list *storage, const msgpack_object *map,
                             const csparse_info *info);

void pack_end(packer *p, int64_t nnz, uint64_t digest);
csparse_status parse_end(int64_t *nnz, uint64_t *digest, const msgpack_object *map);

/* The parsed table points into the map, and is not aligned. */
void pack_directory(packer *p, const byte_list *rows);
csparse_status parse_directory(const void **table, size_t *bytes, const msgpack_object *map);

#endif
