/* Taking a fuzzer's bytes apart. An input is a list of pieces with "\n==\n" between them, so that
 * one may grow or shrink without moving the others. The first piece holds the knobs: options, and
 * the damage to do after checksums are repaired. Bytes that are missing read as zero. */
#ifndef CSPARSE_TESTS_FUZZ_INPUT_H
#define CSPARSE_TESTS_FUZZ_INPUT_H

#include "tests/support/transports.h"

typedef struct fuzz_input {
    const uint8_t *data;
    size_t size;
} fuzz_input;

fuzz_input take_piece(fuzz_input *in);

/* Little-endian, of at most 4 bytes. */
uint32_t take_number(fuzz_input *in, size_t bytes);

/* Takes 5 bytes, and with them may change one byte of the blob or cut it short. */
void take_damage(fuzz_input *in, blob *victim);

/* A copy that ends with its allocation, so that a sanitizer sees any read past it. */
blob exact_copy(const void *bytes, size_t size);

/* Appends a deflate stream; `window_bits` is zlib's, and chooses the wrapper. */
void append_deflated(blob *to, const void *bytes, size_t size, int window_bits);

#endif
