/* Triplets in any order, kept in buckets of neighbouring lines so that each bucket can be assembled
 * in cache, on any thread. */
#ifndef CSPARSE_OPS_ASSEMBLY_TRIPLET_BUCKETS_H
#define CSPARSE_OPS_ASSEMBLY_TRIPLET_BUCKETS_H

#include "src/ops/assembly/triplet_batch.h"

enum {
    MAX_BUCKETS = 256
};

typedef struct bucket {
    byte_list lines, indices, values; /* lines count from the bucket's first */
    csparse_matrix *assembled;
} bucket;

typedef struct buckets {
    csparse_info info; /* of the whole matrix, but for nnz */
    size_t index_size, value_size;
    size_t line_size; /* short where it can be, or a pattern would take twice its size */
    size_t share;     /* the triplets to expect in one bucket */
    int shift, count; /* line >> shift is a line's bucket */
    bucket each[MAX_BUCKETS];
} buckets;

/* *all is zero. `info` and `backed` are as for collector_create. */
void buckets_start(buckets *all, const csparse_info *info, int64_t backed);
void buckets_free(buckets *all);

/* Orders the triplets by bucket, which makes buckets_add quicker. It may exchange the contents of
 * the two batches, and any thread may call it. */
csparse_status buckets_order(const buckets *all, batch *triplets, batch *spare);

csparse_status buckets_add(buckets *all, const batch *triplets);

/* Adds elements [first, end) of two arrays as the entries of one line. */
csparse_status buckets_add_line(buckets *all, int64_t line, const void *indices, const void *values,
                                int64_t first, int64_t end);

/* Turns one bucket's triplets into its `assembled`, a canonical matrix of its lines. With
 * `count_repeats`, a pattern that has duplicates becomes f64. */
csparse_status buckets_assemble(buckets *all, int number, bool count_repeats);

/* The f64 values that a pattern's entries stand for. */
csparse_status append_ones(byte_list *values, int64_t count);

#endif
