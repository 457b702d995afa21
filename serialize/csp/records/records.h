/* The keys of each kind of record, packed and parsed side by side. */
#ifndef CSPARSE_CSP_RECORDS_RECORDS_H
#define CSPARSE_CSP_RECORDS_RECORDS_H

#include "serialize/csp/records/head.h"

typedef enum record_kind {
    RECORD_MATRIX = CSPARSE_ENTRY_MATRIX, /* the three heads */
    RECORD_DENSE = CSPARSE_ENTRY_DENSE,
    RECORD_VALUES = CSPARSE_ENTRY_VALUES,
    RECORD_SEGMENT,
    RECORD_END,
    RECORD_DIRECTORY,
    RECORD_PREAMBLE, /* these two only in a file that can be appended to */
    RECORD_COMMIT,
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

/* Refuses an unknown kind that is not optional, and an unknown required feature. */
csparse_status parse_kind(record_kind *out, const msgpack_object *map);

/* Restarts the packer with a map of "is" and `other_keys` more. */
void start_record(packer *p, record_kind kind, size_t other_keys);

/* The same for an optional record of any kind. */
void start_optional_record(packer *p, const char *kind, size_t other_keys);

/* The parsed chunks are kept in `storage`. They obey the format's limits for the entry. */
void pack_segment(packer *p, const segment *s);
csparse_status parse_segment(segment *out, byte_list *storage, const msgpack_object *map,
                             const head *entry);

void pack_end(packer *p, int64_t nnz, uint64_t digest);
csparse_status parse_end(int64_t *nnz, uint64_t *digest, const msgpack_object *map);

/* The parsed table points into the map, and is not aligned. */
void pack_directory(packer *p, const byte_list *rows);
csparse_status parse_directory(const void **table, size_t *bytes, const msgpack_object *map);

#endif
