/* A whole problem as one message, and a reader of it over each kind of endpoint. */
#ifndef CSPARSE_TESTS_PROBLEM_H
#define CSPARSE_TESTS_PROBLEM_H

#include "tests/support/gpu.h"
#include "tests/support/transports.h"

/* The entries "A", "b" and "step", which is an update of A. b[i] is i + 0.5. */
typedef struct problem {
    reference A, step;
    double *b;
} problem;

problem problem_new(int64_t rows, int64_t nnz);
void problem_free(problem *p);

/* From copies in `place`. The endpoint is given the whole message. */
void write_problem(const problem *p, csparse_endpoint to, csparse_place place,
                   csparse_compression mode);
blob problem_message(const problem *p, csparse_compression mode);

typedef enum way_in {
    FROM_BUFFER,
    FROM_PATH,
    FROM_OPEN_FILE, /* at an odd offset. From here on, messages may follow one another */
    FROM_CALLBACK,  /* from here on they are streams */
    FROM_SOCKET,
    WAY_IN_COUNT
} way_in;

/* Holds what the endpoint needs until supply_end. */
typedef struct supply {
    csparse_endpoint endpoint;
    blob_reader bytes;
    int ends[2];
    pthread_t thread;
} supply;

void supply_begin(supply *s, blob bytes, way_in way);
void supply_end(supply *s);

/* The entry after the present one has that name, or with NULL the message ends there. */
const csparse_entry *expect_next(csparse_reader *reader, const char *name);

#endif
