/* Triplets in any order, kept in bands of neighbouring lines so that each band can be assembled in
 * cache, on any thread. */
#ifndef CSPARSE_FORMATS_BANDS_H
#define CSPARSE_FORMATS_BANDS_H

#include "serialize/formats/batch.h"

enum {
    MAX_BANDS = 256
};

typedef struct band {
    byte_list lines, indices, values; /* lines count from the band's first */
    csparse_matrix *assembled;
} band;

typedef struct bands {
    csparse_info info; /* of the whole matrix, but for nnz */
    size_t index_size, value_size;
    size_t line_size; /* short where it can be, or a pattern would take twice its size */
    size_t share;     /* the triplets to expect in one band */
    int shift, count; /* line >> shift is a line's band */
    band each[MAX_BANDS];
} bands;

/* *all is zero. `info` and `backed` are as for collector_create. */
void bands_start(bands *all, const csparse_info *info, int64_t backed);
void bands_free(bands *all);

/* Orders the triplets by band, which makes bands_add quicker. It may exchange the contents of the
 * two batches, and any thread may call it. */
csparse_status bands_group(const bands *all, batch *triplets, batch *spare);

csparse_status bands_add(bands *all, const batch *triplets);

/* Adds elements [first, end) of two arrays as the entries of one line. */
csparse_status bands_add_line(bands *all, int64_t line, const void *indices, const void *values,
                              int64_t first, int64_t end);

/* Turns one band's triplets into its `assembled`, a canonical matrix of its lines. With
 * `count_repeats`, a pattern that has duplicates becomes f64. */
csparse_status bands_assemble(bands *all, int number, bool count_repeats);

/* The f64 values that a pattern's entries stand for. */
csparse_status append_ones(byte_list *values, int64_t count);

#endif
