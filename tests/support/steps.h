/* A file of time steps. Step k is the entries "A k", an update of the example matrix with the
 * values k, k + 1 and k + 2, and "x k", a vector of those numbers; step 0 has the whole matrix. */
#ifndef CSPARSE_TESTS_STEPS_H
#define CSPARSE_TESTS_STEPS_H

#include "tests/support/transports.h"

static inline csparse_write_options appending(void)
{
    return (csparse_write_options){sizeof(csparse_write_options), .append = 1};
}

/* These assert nothing, so they may run with faults or in a child. */
csparse_status add_step(csparse_writer *file, int step);

/* Commits steps [first, end) one by one, and counts in *finished, unless it is NULL. */
csparse_status append_steps(const char *path, int first, int end, bool durable, int *finished);

/* Checks all of the file, in order and by name, and returns how many whole steps it has. */
int count_steps(const char *path);

#endif
