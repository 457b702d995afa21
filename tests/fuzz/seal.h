/* Makes a .csp message of a fuzzer's pieces. Each is the map of a record, and a segment's is
 * followed by its payload. Whatever a fuzzer could not guess is filled in: prefixes, chunk hashes,
 * padding, digests, the directory and the trailer.
 *
 * If the first piece is the word "appendable", the file is of that kind. Each piece that starts
 * with "commit" then ends a commit, and its other bytes are knobs for that record. */
#ifndef CSPARSE_TESTS_FUZZ_SEAL_H
#define CSPARSE_TESTS_FUZZ_SEAL_H

#include "tests/fuzz/input.h"

/* The knobs may damage the directory's table before it is hashed, and the message after. The caller
 * frees it. */
blob seal(fuzz_input *knobs, fuzz_input pieces);

bool is_appendable(fuzz_input pieces);

#endif
