/* The calls that only read a matrix, each with a check of its answer. They assert nothing, so that
 * other threads and forked children can run them. */
#ifndef CSPARSE_TESTS_USES_H
#define CSPARSE_TESTS_USES_H

#include "tests/codec/samples.h"
#include "tests/support/gpu.h"

typedef struct subject {
    reference stored; /* both triangles of a symmetric matrix */
    csparse_matrix *matrix;
    csparse_place place;
    double *row_sums; /* of the whole matrix */
    const char *folder;
} subject;

enum {
    USE_COUNT = 14
};

subject subject_new(int64_t side, csparse_kind kind, csparse_place place);
void subject_free(subject *s);

/* Runs use `number % USE_COUNT`, with a file named after `owner`. Returns NULL or what went wrong.
 */
const char *use(const subject *s, int number, int owner);

#endif
