/* The start of a file that can be appended to: a record of one legal value, and then two copies of
 * the pointer to the last commit. Each copy has a disk block to itself, so that a torn write can
 * damage nothing else. */
#ifndef CSPARSE_CSP_RECORDS_PREAMBLE_H
#define CSPARSE_CSP_RECORDS_PREAMBLE_H

#include "serialize/csp/records/framing.h"

#define APPEND_FEATURE "append"

enum {
    POINTER_COPIES = 2,
    POINTER_BLOCK_BYTES = 4096,
    PREAMBLE_BYTES = (1 + POINTER_COPIES) * POINTER_BLOCK_BYTES,
    LATEST_START = 2 * MAX_ALIGN
};

/* As it is stored, before its checksum. */
typedef struct commit_pointer {
    uint64_t start;          /* of the first commit */
    uint64_t length;         /* of all that is committed, from the magic on */
    uint64_t position, hash; /* of the last commit's record; 0 if there is none */
} commit_pointer;

static inline int64_t pointer_position(int copy)
{
    return (1 + copy) * POINTER_BLOCK_BYTES;
}

/* The first block of a file whose commits begin at `start`. */
void preamble_first_block(uint8_t out[POINTER_BLOCK_BYTES], uint64_t start);

/* Whether this is the prefix of the preamble's record. */
bool preamble_recognizes(const uint8_t prefix[PREFIX_BYTES]);

void pointer_pack(uint8_t out[POINTER_BLOCK_BYTES], commit_pointer pointer);

/* Whether the block holds a sound pointer. */
bool pointer_parse(commit_pointer *out, const uint8_t block[POINTER_BLOCK_BYTES]);

#endif
