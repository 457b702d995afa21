/* The pattern digest of the matrix that the ranks' blocks make up. */
#ifndef CSPARSE_RANKS_JOINT_PATTERN_H
#define CSPARSE_RANKS_JOINT_PATTERN_H

#include "serialize/ranks/blocks.h"

/* Collective, and agreed. Every rank gets the digest. */
csparse_status joint_pattern_digest(uint64_t *out, group *g, const csparse_matrix *block,
                                    const tiling *tiles, int threads);

#endif
