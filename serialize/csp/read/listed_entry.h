/* An entry of a seekable message, read in any order. Each record that is read must match its row of
 * the directory, and the rows must match the entry's digest. */
#ifndef CSPARSE_CSP_READ_LISTED_ENTRY_H
#define CSPARSE_CSP_READ_LISTED_ENTRY_H

#include "serialize/csp/read/destination.h"
#include "serialize/csp/read/directory.h"

typedef struct listed_entry {
    walker *walk;     /* its `entry` is the head */
    int64_t position; /* of the source, which closing puts back */
    uint64_t hash;    /* of its end, which covers all of it */
    byte_list segments[ARRAY_COUNT];
} listed_entry;

/* Lists the walker's latest entry. Close it either way, before the walker moves on. */
csparse_status listed_open(listed_entry *entry, walker *w, directory *d);
void listed_close(listed_entry *entry);

static inline const csparse_info *listed_info(const listed_entry *entry)
{
    return &entry->walk->entry.info;
}

int64_t listed_segment_count(const listed_entry *entry, array_id array);

/* Reads the record of one of an array's segments, and leaves the source at its payload. The segment
 * is valid until the next call. */
csparse_status listed_segment(segment *out, listed_entry *entry, array_id array, int64_t number);

/* Runs the load pipeline over the chunks that hold to->part, which lies within the arrays. */
csparse_status listed_read(listed_entry *entry, destination *to, int threads);

/* Elements [first, end) of one array, as `type` and with the stored base, into host memory. */
csparse_status listed_read_elements(void *out, csparse_type type, listed_entry *entry,
                                    array_id array, int64_t first, int64_t end, int threads);

#endif
