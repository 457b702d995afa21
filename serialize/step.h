/* A public writer, and its steps. A call checks its arguments and makes a step, which writes an
 * entry or commits: at once, or from a snapshot in the background. */
#ifndef CSPARSE_SERIALIZE_STEP_H
#define CSPARSE_SERIALIZE_STEP_H

#include "serialize/csp/write/block_entry.h"
#include "serialize/output.h"
#include "src/matrix/snapshot.h"

#include <csparse/background.h>

typedef struct step step;

/* What makes a writer collective. */
typedef struct team_calls {
    csparse_status (*commit)(csparse_task **out, csparse_writer *w, bool has_handle);
    void (*leave)(csparse_writer *w); /* before the writer is freed */
} team_calls;

struct csparse_writer {
    /* These are fixed once it is open. */
    csparse_write_options usual; /* for each call's progress, times and codec version */
    csparse_endpoint to;
    uint64_t key;   /* of its tasks */
    pid_t process;  /* which alone may use it; 0 for any */
    bool is_helper; /* a rank other than 0, which has no output of its own */
    const team_calls *team_calls;
    struct team *team;

    /* These are the calling thread's. */
    bool has_ended;
    void *names; /* a tree of tsearch: those that this writer has added */
    bool has_kind[CSPARSE_ENTRY_VALUES + 1];
    int64_t records;      /* at most, in the open commit, once the steps under way are done */
    block_entry *growing; /* the matrix that is waiting for blocks */
    spare *spares;        /* for snapshots of dense arrays */

    /* These are the running step's. */
    output file;
    failure first_failure; /* whole once has_failed is set, which is done atomically */
    bool has_failed;

    char path[];
};

/* Where a rank's block lies in the whole. */
typedef struct tiling {
    csparse_info whole, block;
    int64_t first_line, first_entry;
} tiling;

struct step {
    csparse_writer *w;
    /* Runs even after a failure, which it is given, since other ranks must hear of that. */
    csparse_status (*run)(const step *s, csparse_status so_far);
    csparse_write_options options; /* resolved */
    bool is_commit;
    const csparse_matrix *matrix; /* else `dense`, if it is no commit */
    csparse_dense dense;
    tiling tiles; /* of a collective step */
};

static inline csparse_entry_kind step_kind(const step *s)
{
    return !s->matrix               ? CSPARSE_ENTRY_DENSE
           : s->options.values_only ? CSPARSE_ENTRY_VALUES
                                    : CSPARSE_ENTRY_MATRIX;
}

/* A step that needs only to be run. All zero is none. */
typedef struct ready_step {
    step now;
    struct later_step *later;
    csparse_task *task;
} ready_step;

/* Waits for the stream, or takes a snapshot. This may fail, and then changes nothing. */
csparse_status step_prepare(ready_step *out, step s);
void step_cancel(ready_step *ready);

/* A commit in the background gives its task in *out, or with NULL is waited for. */
csparse_status step_launch(csparse_task **out, ready_step *ready);

/* The end of all that has begun to write: a failure ends the writer, and is kept. */
csparse_status after_writing(csparse_writer *w, csparse_status status);

/* That failure, if there has been one. */
csparse_status earlier_failure(const csparse_writer *w);

/* Lets the calling thread use the output. */
void steps_await(const csparse_writer *w);

#endif
