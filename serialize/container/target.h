/* Where the chunks of an entry end up: in a host matrix, in a device matrix, or nowhere. Chunks are
 * validated and converted on the way, while they are in cache. */
#ifndef CSPARSE_CONTAINER_TARGET_H
#define CSPARSE_CONTAINER_TARGET_H

#include "serialize/container/records.h"
#include "src/device/lane.h"

typedef struct target {
    csparse_info stored, wanted;
    csparse_matrix *matrix; /* has `wanted`; NULL to check only */
} target;

/* The buffers that one thread uses to bring chunks in. All zero is ready for use. */
typedef struct workbench {
    lane *staging;
    uint8_t *stored; /* [MAX_CHUNK_BYTES] */
} workbench;

/* Consecutive chunks of one array whose stored bytes are read together. */
typedef struct batch {
    array_id array;
    int64_t first, count; /* elements */
    const chunk *chunks;
    int chunk_count;
    size_t bytes; /* stored; at most MAX_CHUNK_BYTES */
} batch;

/* The first and last of a run of offsets, if the host has validated them. The caller checks that
 * each run goes on from the one before. */
typedef struct offset_span {
    bool known;
    int64_t first, last;
} offset_span;

static inline bool target_on_device(const target *to)
{
    return to->matrix && on_device(to->matrix->place);
}

/* Where the batch's stored bytes should be read to: their final place, if they need no change. */
csparse_status target_landing(uint8_t **out, const target *to, workbench *bench, const batch *b);

/* Takes a batch from its landing, once its checksums have passed, and extends *span by it. */
csparse_status target_accept(const target *to, workbench *bench, const batch *b,
                             const uint8_t *landing, offset_span *span);

/* After the last batch and workbench_release: whatever could not be done chunk by chunk. */
csparse_status target_finish(const target *to, void *stream);

/* Waits for the bench's copies. Returns `status`, or their failure if that was CSPARSE_OK. */
csparse_status workbench_release(workbench *bench, csparse_status status);

#endif
