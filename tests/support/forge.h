/* A second writer of .csp messages, made from docs/format.md and sharing no code with the library.
 * It writes what the library never would, good and bad, always under valid hashes. */
#ifndef CSPARSE_TESTS_FORGE_H
#define CSPARSE_TESTS_FORGE_H

#include "tests/support/files.h"
#include "tests/support/reference.h"

/* A chunk as it is stored. With no codec it is raw, and comes from the reference. */
typedef struct stored_chunk {
    const char *codec;
    blob bytes;
} stored_chunk;

/* Each map is first spelled as text, which a test may edit:
 *
 *     {is:segment array:values first:0 chunks:[[raw 3 24 #<16 hex digits>]]}
 *
 * A word is a string, unless it is a whole number, `true`, or `#` and the hex digits of a bin.
 * After `!`, hex digits are bytes to put in as they are, counted as one object. */
typedef struct forgery {
    int64_t chunk;          /* elements in a chunk; default 65536 */
    int chunks_per_segment; /* default 1 */
    int align;              /* default: no such key */
    bool interleave;        /* the arrays take turns, values first */
    bool no_segments;       /* as in a hand-over */
    const char *filler;     /* a record to put before every other one */
    const char *from, *to;  /* an edit of the first map whose text holds `from` */

    /* For the offsets, indices and values: NULL, or one for each of the array's chunks. */
    const stored_chunk *stored[3];

    /* These count from 1. */
    int dropped_segment, repeated_segment, spoiled_table_byte;
} forgery;

/* The arrays need not be valid. The caller frees the message. */
blob forge(const reference *r, forgery how);

/* The parts of a message, each appended to what there is of it. The first returns the hash. */
uint64_t forge_record(blob *to, blob map);
void forge_payload(blob *to, blob payload, size_t align);
void forge_trailer(blob *to, uint64_t directory_position, uint64_t directory_hash);

#endif
