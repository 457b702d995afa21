/* Gathers batches of triplets into a canonical matrix, in little more than that matrix's memory.
 *
 * While the triplets ascend they go straight into the matrix's arrays. After that they are kept in
 * buckets of neighbouring lines. Each bucket is assembled in cache and given back as the matrix
 * grows, so all the triplets and the whole matrix never exist together. */
#ifndef CSPARSE_OPS_ASSEMBLY_COLLECTOR_H
#define CSPARSE_OPS_ASSEMBLY_COLLECTOR_H

#include "src/ops/assembly/triplet_batch.h"

typedef struct collector collector;

/* `info` has base 0, and its nnz is the most triplets that may come. Memory is set aside only for
 * `backed` of them, the number that the input is known to be long enough for. */
csparse_status collector_create(collector **out, const csparse_info *info, int64_t backed,
                                int64_t max_bytes);
void collector_destroy(collector *c);

/* The part of collector_add that any thread may do ahead. It is optional, and may exchange the
 * contents of the two batches. */
csparse_status collector_prepare(const collector *c, batch *triplets, batch *spare);

/* Duplicates will add up in the order of these calls. */
csparse_status collector_add(collector *c, const batch *triplets);

/* `value_type` has the size of the one first given. With `count_repeats`, a pattern that has
 * duplicates becomes f64, to hold their sums. */
csparse_status collector_finish(csparse_matrix **out, collector *c, csparse_type value_type,
                                bool count_repeats, int threads);

#endif
