/* The inputs of the calls that assemble a matrix, made without the library. */
#ifndef CSPARSE_TESTS_RESHAPE_H
#define CSPARSE_TESTS_RESHAPE_H

#include "tests/support/reference.h"

/* The stored entries in `place`, from the last to the first. */
csparse_triplets triplets_from(const reference *r, csparse_place place);
void triplets_free(csparse_triplets *triplets);

enum {
    POISON = 0xa5,
    BLOCK_PADDING = 2 /* elements between one stretch and the next */
};

/* A block full of POISON, aligned to no more than it must be. It has block_bytes(block) bytes. */
csparse_dense poisoned_block(csparse_type type, int64_t rows, int64_t cols, csparse_order order,
                             csparse_place place);
size_t block_bytes(csparse_dense block);
void block_free(csparse_dense block);

#endif
