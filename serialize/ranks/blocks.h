/* How the ranks' blocks make up one matrix. */
#ifndef CSPARSE_RANKS_BLOCKS_H
#define CSPARSE_RANKS_BLOCKS_H

#include "serialize/ranks/agree.h"
#include "serialize/step.h"

/* Collective, and agreed: checks that the blocks fit together. `settings` may be NULL. */
csparse_status tile_blocks(tiling *out, group *g, const csparse_matrix *block,
                           const csparse_settings *settings);

/* The same for the rows of a dense array, whose view is well formed. The whole is row-major. */
csparse_status tile_rows(tiling *out, group *g, csparse_dense rows);

/* Collective: replaces each value by its sum over the lower ranks, and gives the sums over all. */
csparse_status sum_over_ranks(group *g, int64_t *values, int64_t *totals, int count);

/* Writes all the block's offsets to the host, as they are in the whole matrix. */
csparse_status shift_offsets(void *to, const csparse_info *whole, const csparse_matrix *block,
                             int64_t first_entry, void *stream);

/* Gives offsets[line], with the stored base. */
typedef csparse_status (*offset_reader)(int64_t *out, void *context, int64_t line);

/* A rank's lines in an even split. They start at the first with rank / ranks of the entries ahead
 * of it. */
csparse_status even_range(int64_t *first, int64_t *end, const csparse_info *info, int rank,
                          int ranks, offset_reader read, void *context);

#endif
