/* Walks the records of a message and checks everything but the payloads' content. */
#ifndef CSPARSE_CSP_READ_WALKER_H
#define CSPARSE_CSP_READ_WALKER_H

#include "serialize/csp/records/records.h"
#include "serialize/transport/source.h"

typedef struct walker {
    source *in;
    bool takes_hand_over; /* else one is refused */

    /* The latest record. */
    int64_t position;
    uint64_t hash;
    record_kind kind;
    msgpack_object map;
    byte_list bytes;
    msgpack_zone *zone;

    /* The present entry. */
    int64_t entries; /* read so far, with this one */
    head entry;
    byte_list label;
    int64_t seen[ARRAY_COUNT]; /* elements in its segments so far */
    byte_list chunks;

    byte_list rows; /* of directory_row: what the directory must say */
} walker;

/* Reads the magic. CSPARSE_END_OF_STREAM if there is not one byte. Close the walker either way. */
csparse_status walker_open(walker *w, source *in);
void walker_close(walker *w);

/* Reads the next head into w->entry. With no entry left, checks the directory and the trailer. */
csparse_status walker_next_entry(walker *w, bool *found);

/* Reads up to the next segment's payload, which the caller must read or skip; the segment is valid
 * until the next call. With no segment left, checks the entry's end. */
csparse_status walker_next_segment(walker *w, segment *out, bool *found);

/* Passes a segment's payload without checking it. */
csparse_status walker_skip_payload(walker *w, const segment *s);

/* Passes the rest of the present entry, checking only its records. */
csparse_status walker_skip_entry(walker *w);

typedef struct directory_place {
    int64_t position, end;
    uint64_t hash; /* which covers all of the message's content */
} directory_place;

/* Right after walker_open, on a seekable source: reads the trailer, and then perhaps the directory
 * that it points to, whose table is copied. */
csparse_status walker_read_trailer(walker *w, directory_place *out);
csparse_status walker_read_directory(walker *w, directory_place place, byte_list *table);

/* Reads exactly `size` bytes of `what`, or gives CSPARSE_TRUNCATED. */
csparse_status read_exactly(source *in, void *to, size_t size, const char *what);
csparse_status fail_truncated(int64_t end, const char *what);

#endif
