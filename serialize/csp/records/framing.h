/* The fixed parts of the .csp format, as docs/format.md gives them. */
#ifndef CSPARSE_CSP_RECORDS_FRAMING_H
#define CSPARSE_CSP_RECORDS_FRAMING_H

#include "serialize/codec/codec.h"
#include "src/matrix/matrix.h"

#define MAGIC                                                                                      \
    "\x92\xa7"                                                                                     \
    "csparse"                                                                                      \
    "\x01"

#define MAX_RECORD_BYTES (64 * MIB)
#define MAX_SEGMENT_BYTES (64 * MIB)

enum {
    FORMAT_VERSION = 1,
    MAGIC_BYTES = 10, /* the last is the version */
    PREFIX_BYTES = 21,
    BIN_HEADER_BYTES = 5,
    TRAILER_BYTES = 29,
    MAX_RECORD_OBJECTS = 1 << 18,
    MAX_SEGMENT_CHUNKS = 4096,
    DEFAULT_ALIGN = 64,
    MAX_ALIGN = 1 << 16
};

/* What a record is to the directory. The first three are the array_id of a segment. */
typedef enum record_role {
    ROLE_HEAD = ARRAY_COUNT,
    ROLE_END,
    ROLE_OPTIONAL
} record_role;

/* A row of the directory's table, as it is stored. */
typedef struct directory_row {
    uint64_t position, hash;
    uint32_t count, role;
} directory_row;

static inline uint64_t big_endian_at(const uint8_t *bytes, int size)
{
    uint64_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* Whether the bytes are the start of a message, as far as they go. */
bool framing_recognizes(const void *bytes, size_t size);

void framing_prefix(uint8_t out[PREFIX_BYTES], uint32_t length, uint64_t hash);
void framing_bin_header(uint8_t out[BIN_HEADER_BYTES], size_t length);

/* `position` is where the trailer starts. */
void framing_trailer(uint8_t out[TRAILER_BYTES], int64_t position, int64_t directory_position,
                     uint64_t directory_hash);

/* The zeros in the padding of a segment whose record ends at `position`. */
size_t framing_padding(int64_t position, int64_t align);

/* The digest of the entry whose head is the last one among `rows`, a list of directory_row. */
csparse_status framing_digest(uint64_t *out, const byte_list *rows);

#endif
