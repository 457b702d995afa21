/* A digest that tells one sparsity pattern from another, as docs/format.md specifies it. */
#ifndef CSPARSE_MATRIX_PATTERN_H
#define CSPARSE_MATRIX_PATTERN_H

#include "src/device/lane.h"
#include "src/matrix/matrix.h"

/* The same in every place, index width and base. The first call on a matrix reads its offsets and
 * indices on the host. */
csparse_status matrix_pattern_digest(uint64_t *out, const csparse_matrix *matrix, int threads);

/* ---- Its parts, for a matrix that lies in blocks. ---- */

enum {
    PATTERN_PIECE = 1 << 16, /* elements */
    PATTERN_LEADING_WORDS = 3
};

/* Elements [first, first + count) of the offsets or the indices, each less the base plus `shift`.
 */
typedef struct pattern_run {
    const csparse_matrix *matrix;
    array_id array;
    int64_t first, count, shift;
} pattern_run;

/* At most a piece. `staging` is as for lane_fetch. */
csparse_status pattern_widen(int64_t *out, pattern_run run, lane **staging);

/* The hash of each piece of the run; the last may be short. */
csparse_status pattern_hash_pieces(uint64_t *out, pattern_run run, int threads);

/* The place of an array's first piece among the words; with ARRAY_VALUES, the count of words. */
int64_t pattern_first_word(const csparse_info *info, array_id array);

/* Fills in the leading words, and hashes all. */
uint64_t pattern_digest_of(uint64_t *words, const csparse_info *info);

#endif
