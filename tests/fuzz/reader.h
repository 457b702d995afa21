/* What the public reader, csparse_measure_message and csparse_msgpack_unpack must do with any
 * message. */
#ifndef CSPARSE_TESTS_FUZZ_READER_H
#define CSPARSE_TESTS_FUZZ_READER_H

#include "tests/fuzz/input.h"

/* `sound` is whether csparse_verify accepts it, and `matrix` what csparse_load gives or NULL. */
void check_stepping(blob message, bool sound, uint32_t choice);
void check_unpacking(blob message, const csparse_matrix *matrix,
                     const csparse_read_options *options);

#endif
