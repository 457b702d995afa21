/* A matrix or a dense array as it was at one point of a stream, for another thread to read while
 * the caller changes or destroys the original. */
#ifndef CSPARSE_MATRIX_SNAPSHOT_H
#define CSPARSE_MATRIX_SNAPSHOT_H

#include "src/device/lane.h"
#include "src/matrix/dense.h"
#include "src/matrix/spare.h"

/* All zero holds nothing. */
typedef struct snapshot {
    csparse_matrix *matrix; /* one of these two is the snapshot */
    csparse_dense dense;

    csparse_place place;
    csparse_matrix *pattern; /* which owns the offsets and the indices */
    spare *values, **spares;
    void *copied; /* the event after a copy on a device */
    lane *reading;
} snapshot;

/* These check no argument, and enqueue the copy if it is on a device. Free the snapshot either way.
 */
csparse_status snapshot_matrix(snapshot *out, const csparse_matrix *matrix, void *stream);
csparse_status snapshot_dense(snapshot *out, csparse_dense dense, spare **spares, void *stream);

/* Waits for the copy, and gives a stream to read it on that holds up no other. */
csparse_status snapshot_await(snapshot *s, void **stream);

void snapshot_free(snapshot *s);

#endif
