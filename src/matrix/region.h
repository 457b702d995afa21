/* A matrix whose arrays lie in one region of memory that a file descriptor names: a sealed memfd on
 * the host, exported memory on a device. */
#ifndef CSPARSE_MATRIX_REGION_H
#define CSPARSE_MATRIX_REGION_H

#include "src/matrix/matrix.h"

BEGIN_C

typedef struct region {
    int fd;
    void *data;
    size_t bytes;
    csparse_place place;
    bool diverged; /* this process may have written its values; accessed atomically */
} region;

/* Where an array starts. No two share a page, so that writable values leave the structure alone. */
int64_t region_position(const csparse_info *info, array_id array);

/* Where the last array with any elements ends. */
int64_t region_bytes(const csparse_info *info);

/* A read-only matrix over `bytes` bytes, at least region_bytes, that `fd` names in `place`. The
 * descriptor and the size are checked, and the arrays are not. The matrix owns the descriptor, and
 * on failure it is closed. */
csparse_status region_open(csparse_matrix **out, const csparse_info *info, int fd, size_t bytes,
                           csparse_place place);

/* Copies a matrix into a new region on the device of `place`. */
csparse_status region_copy_to_device(csparse_matrix **out, const csparse_matrix *matrix,
                                     csparse_place place);

/* Before the values of a host matrix are written: makes them copy-on-write. Does nothing to a
 * matrix that has no region. */
csparse_status region_allow_writes(const csparse_matrix *matrix);

/* Whether the matrix has a region, and its descriptor still names what the matrix holds. */
static inline bool region_is_current(const csparse_matrix *matrix)
{
    return matrix->region && !__atomic_load_n(&matrix->region->diverged, __ATOMIC_ACQUIRE);
}

END_C

#endif
