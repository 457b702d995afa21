/* Reads one record at the source's position, and checks all that needs no other record. */
#ifndef CSPARSE_CSP_READ_RECORD_READER_H
#define CSPARSE_CSP_READ_RECORD_READER_H

#include "serialize/csp/records/records.h"
#include "serialize/transport/source.h"

/* The latest record. All zero is ready for use. */
typedef struct record_reader {
    int64_t position;
    uint64_t hash;
    record_kind kind;
    msgpack_object map;
    byte_list bytes, chunks;
    msgpack_zone *zone;
} record_reader;

void record_reader_free(record_reader *r);

/* CSPARSE_END_OF_STREAM if there is not one byte. */
csparse_status read_magic(source *in);

csparse_status record_read(record_reader *r, source *in);

/* The label is kept in `storage`. */
csparse_status record_parse_head(head *out, byte_list *storage, const record_reader *r,
                                 const read_limits *limits);

/* Reads on from a segment's record to its payload. */
csparse_status record_read_padding(record_reader *r, source *in, const segment *s);

/* Checks an end against the elements and the rows of its entry. */
csparse_status record_check_end(const record_reader *r, const head *entry,
                                const int64_t seen[ARRAY_COUNT], const byte_list *rows);

/* Adds the record's place to the message of a failure. */
static inline csparse_status in_record(const record_reader *r, csparse_status status)
{
    return status == CSPARSE_OK ? status
                                : fail_within(status, "the record at byte %" PRId64, r->position);
}

/* Reads exactly `size` bytes of `what`, or gives CSPARSE_TRUNCATED. */
csparse_status read_exactly(source *in, void *to, size_t size, const char *what);
csparse_status fail_truncated(int64_t end, const char *what);

#endif
