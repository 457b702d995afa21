/* The entries of a Matrix Market file, a block of lines at a time. */
#ifndef CSPARSE_FORMATS_MTX_BODY_H
#define CSPARSE_FORMATS_MTX_BODY_H

#include "serialize/formats/mtx/header.h"
#include "src/ops/assembly/triplet_batch.h"
#include "src/ops/structure/window.h"

/* What a run of lines held. */
typedef struct mtx_tally {
    int64_t lines, entries;
    bool needs_signed, needs_unsigned; /* an integer fits only i64, or only u64 */
} mtx_tally;

/* Fills the batch with the triplets of a block, and adds the block to the tally. They are as
 * listed, in the types of `info`. Of an array, only the values are set. Line numbers in messages,
 * the checks against earlier lines, and `part`, which is as for format_read, are right only if the
 * tally starts as that of all earlier lines. */
csparse_status mtx_parse_block(batch *out, mtx_tally *tally, const text_block *block,
                               const window *part, const mtx_header *header,
                               const csparse_info *info);

/* Where an array's next value belongs. All zero is the start. */
typedef struct mtx_position {
    int64_t row, col;
} mtx_position;

/* Makes triplets of those values of an array that are not zero. */
csparse_status mtx_place_values(batch *out, mtx_position *next, const batch *values,
                                const mtx_header *header, const csparse_info *info,
                                bool keeps_negative_zeros);

#endif
