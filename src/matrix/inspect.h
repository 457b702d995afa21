/* The validator's searches on a device matrix. Each sets *out to the first element that it objects
 * to, or to -1, and waits for the stream. */
#ifndef CSPARSE_MATRIX_INSPECT_H
#define CSPARSE_MATRIX_INSPECT_H

#include "src/matrix/matrix.h"

BEGIN_C

/* Whether offsets[i] of `lines` + 1 may be `offset` when the one ahead of it is `before`. */
SHARED bool offset_is_valid(int64_t offset, int64_t before, int64_t i, int64_t lines, int64_t nnz,
                            int base)
{
    return offset >= before && offset <= nnz + base && (i != 0 || offset == base) &&
           (i != lines || offset == nnz + base);
}

SHARED bool index_is_valid(int64_t index, int64_t across, int base)
{
    return (uint64_t)index - (uint64_t)base < (uint64_t)across;
}

csparse_status inspect_array(int64_t *out, const csparse_matrix *matrix, array_id array,
                             void *stream);

/* An index that does not pass the one before it in its line. The matrix must be valid. */
csparse_status inspect_order(int64_t *out, const csparse_matrix *matrix, void *stream);

/* The same question on the host, with no cache. `threads` is a request, as for cpu_threads. */
csparse_status host_is_canonical(bool *out, const csparse_matrix *matrix, int threads);

END_C

#endif
