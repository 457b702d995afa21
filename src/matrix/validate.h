/* The one validator. Faults are reported with the status `blame`: CSPARSE_BAD_ARGUMENT for a
 * caller's arrays, CSPARSE_CORRUPT for a file's. */
#ifndef CSPARSE_MATRIX_VALIDATE_H
#define CSPARSE_MATRIX_VALIDATE_H

#include "src/matrix/matrix.h"

BEGIN_C

/* The shape, types and settings make sense together, and the types can hold the shape. */
csparse_status validate_info(const csparse_info *info, csparse_status blame);

/* Elements [first, first + count) of the offsets, in host memory at `run`. `before` is the offset
 * ahead of them; pass the base if there is none or it is not known yet. */
csparse_status validate_offsets(const csparse_info *info, const void *run, int64_t first,
                                int64_t count, int64_t before, csparse_status blame);

/* Elements [first, first + count) of the indices, in host memory at `run`. */
csparse_status validate_indices(const csparse_info *info, const void *run, int64_t first,
                                int64_t count, csparse_status blame);

/* The whole offsets or indices of a matrix in either place, after the work on `stream`. */
csparse_status validate_array(const csparse_matrix *matrix, array_id array, void *stream,
                              int threads, csparse_status blame);

/* Both. */
csparse_status validate_matrix(const csparse_matrix *matrix, void *stream, int threads,
                               csparse_status blame);

END_C

#endif
