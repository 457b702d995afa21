/* What must hold for any bytes at all, in whichever format they are read. */
#ifndef CSPARSE_TESTS_FUZZ_PROPERTIES_H
#define CSPARSE_TESTS_FUZZ_PROPERTIES_H

#include "tests/fuzz/input.h"

/* One thread, and a low max_bytes. */
csparse_read_options fuzz_options(csparse_format format);

/* Puts the bytes in a file in memory, until the next call, and returns its path. */
const char *hold_file(blob bytes);

/* A path that gives the held file as a stream, once. */
const char *held_stream(void);

/* Whether the call succeeded. If not, it must blame the input, in a line fit for a terminal. */
bool accepted(csparse_status status);

/* The matrix that the path holds, validated, or NULL if it is refused. */
csparse_matrix *try_load(const char *path, const csparse_read_options *options);

/* Asserts that the two are equal or both NULL, and destroys the first. */
void expect_matrix(csparse_matrix *found, const csparse_matrix *expected);

/* Reads the held file by every call that takes a path, as 8 bytes of knobs choose. Returns what
 * csparse_load gives, or NULL. All must agree with it, and it must survive a save and a load. */
csparse_matrix *check_held_file(fuzz_input knobs, const csparse_read_options *options);

#endif
