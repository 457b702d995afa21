/* One scenario, run once with one request refused. */
#ifndef CSPARSE_TESTS_TRIAL_H
#define CSPARSE_TESTS_TRIAL_H

#include "tests/faults/inject.h"
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

/* All are square and hold whole numbers in f64, so that every route computes the same bits. */
typedef enum subject {
    UNSORTED,
    CANONICAL,
    SYMMETRIC,
    TRIANGULAR, /* unsorted, with a unit diagonal */
    LARGE       /* enough for threads and for several segments */
} subject;

typedef struct trial trial;

typedef struct scenario {
    const char *name;
    csparse_status (*run)(trial *t);
    int variant; /* for `run` */
    subject subject;
    const char *file; /* its ending picks the format; NULL for .csp */
    csparse_compression compression;
    bool makes_lanes; /* on a device, it starts with no pinned lane in the cache */
} scenario;

/* What the trials of one scenario share. They leave it as it is, but for `y` and the output. */
typedef struct fixture {
    csparse_place place;
    reference r;
    csparse_matrix *matrix;
    csparse_read_options read;
    csparse_write_options write;
    const char *input, *output; /* the first holds the matrix */
    blob message;               /* the input's bytes */
    csparse_dense x, y;         /* square blocks */
} fixture;

struct trial {
    const fixture *with;
    int variant;
    csparse_matrix *made; /* starts as a wild pointer */
    uint64_t answer;      /* a hash of all that the calls gave */
    const char *complaint;
};

/* What outputs hold before a call. */
extern void *const unset;

void expect(trial *t, bool holds, const char *complaint);
void note_bytes(trial *t, const void *bytes, size_t size);
void note_dense(trial *t, csparse_dense dense);
void note_matrix(trial *t, const csparse_matrix *matrix);

/* Ends a scenario whose call was to set t->made. */
csparse_status made_matrix(trial *t, csparse_status status);

/* Refuses each request of the scenario in turn, and reports what goes wrong without ending the
 * test. Returns the number of requests. */
long sweep(const scenario *which, fault how, csparse_place place);

#endif
