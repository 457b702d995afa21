/* Walks the records of a message in order, and checks everything but the payloads' content. */
#ifndef CSPARSE_CSP_READ_WALKER_H
#define CSPARSE_CSP_READ_WALKER_H

#include "serialize/csp/read/read_preamble.h"
#include "serialize/csp/records/commit.h"

typedef enum walk_stage {
    WALK_AT_MAGIC,
    WALK_BETWEEN_ENTRIES,
    WALK_IN_ENTRY,
    WALK_ENDED
} walk_stage;

/* Start from {.in = source}. */
typedef struct walker {
    source *in;
    bool takes_hand_over; /* else one is refused */
    walk_stage stage;
    record_reader record;
    byte_list rows;  /* of directory_row: what the directory must say */
    bool jumped;     /* then they are only its last rows */
    byte_list names; /* of name_row: what an index of names must say, unless it has jumped */

    /* Of an appendable file, where `rows` and `names` start anew with each commit. */
    preamble preamble;
    commit_log log; /* what the commit records must say, unless it has jumped */

    /* The latest entry. */
    int64_t entries; /* read so far, with this one */
    head entry;
    byte_list label;
    size_t head_row;           /* its byte in `rows` */
    int64_t body;              /* the position after its head */
    int64_t seen[ARRAY_COUNT]; /* elements in its segments so far */
} walker;

void walker_close(walker *w);

/* Starts again at the magic, at position 0. An appendable file keeps the length that it had. */
void walker_rewind(walker *w);

static inline const directory_row *walker_head_row(const walker *w)
{
    return (const directory_row *)(w->rows.data + w->head_row);
}

/* Known once a seekable source has begun, or a stream has taken a step. */
static inline bool walker_has_commits(const walker *w)
{
    return w->preamble.pointer.start > 0;
}

/* Reads the magic, and a seekable source's preamble, unless that is done. */
csparse_status walker_begin(walker *w);

/* Skips what is left of the latest entry, and reads the next head into w->entry. With no entry
 * left, checks the directory and the trailer, or the last commit. */
csparse_status walker_next_entry(walker *w, bool *found);

/* Goes to any position of a seekable source that is between entries. A jump also steps from there.
 */
void walker_move(walker *w, int64_t position);
csparse_status walker_jump(walker *w, int64_t position, bool *found);

/* Goes back to right after the latest head. On a stream, nothing must have been read since. */
void walker_restart_entry(walker *w);

/* Reads up to the next segment's payload, which the caller must read or skip; the segment is valid
 * until the next call. With no segment left, checks the entry's end. */
csparse_status walker_next_segment(walker *w, segment *out, bool *found);

/* Passes a segment's payload without checking it. */
csparse_status walker_skip_payload(walker *w, const segment *s);

/* Passes all of the latest entry, checking only its records. Unless `storage` is NULL, it sums up
 * each array's chunks there. */
csparse_status walker_skip_entry(walker *w, csparse_storage storage[ARRAY_COUNT]);

#endif
