/* Where the chunks of an entry end up: in host arrays, in device arrays, or nowhere. Chunks are
 * decoded, validated and converted on the way, while they are in cache. */
#ifndef CSPARSE_CSP_READ_DESTINATION_H
#define CSPARSE_CSP_READ_DESTINATION_H

#include "serialize/csp/read/device_batch.h"
#include "serialize/transport/limits.h"

typedef struct element_range {
    int64_t first, end;
} element_range;

/* A rectangle of a dense array, and how it lies in host memory. */
typedef struct dense_block {
    int64_t length; /* of a stored line */
    element_range lines, across;
    int64_t line_step, step; /* the elements in memory from line to line, and along one */
} dense_block;

typedef struct destination {
    csparse_info stored, wanted;
    void *arrays[ARRAY_COUNT];    /* of `wanted`; one that is NULL is only checked */
    csparse_place place;          /* of the arrays */
    const csparse_matrix *matrix; /* that owns them, if destination_allocate made it */
    fault_cell faults;

    /* NULL, or the elements of each stored array that `arrays` hold. Offsets then count from the
     * first of the indices. */
    const element_range *part;
    const dense_block *block; /* NULL, or all that is wanted of the part's values */
    bool is_interim;          /* it is no result, and so does not count as progress */
} destination;

static inline element_range destination_range(const destination *to, array_id array)
{
    return to->part ? to->part[array] : (element_range){0, array_length(&to->stored, array)};
}

/* The first element from k on that is wanted; at least the range's end if none is. */
int64_t destination_next(const destination *to, array_id array, int64_t k);

/* The buffers that one thread uses to bring chunks in. All zero is ready for use. */
typedef struct workbench {
    lane *staging;
    device_batch packed;
    decoder *decoding;
    uint8_t *stored, *decoded; /* each has room for a chunk */
} workbench;

/* The ways that stored bytes take. */
typedef enum route {
    ROUTE_DIRECT, /* they are the final bytes, and land in their place or in a slot bound for it */
    ROUTE_DEVICE, /* the device unpacks them */
    ROUTE_BENCH   /* the host decodes, converts or only checks them */
} route;

/* Consecutive chunks of one array that take one route, and are read together. */
typedef struct chunk_batch {
    array_id array;
    int64_t first, count; /* elements */
    const chunk *chunks;
    int chunk_count;
    size_t bytes; /* stored; at most MAX_CHUNK_BYTES */
    route route;
} chunk_batch;

/* The first and last of a run of offsets, if the host has validated them. The caller checks that
 * each run goes on from the one before. */
typedef struct offset_span {
    bool known;
    int64_t first, last;
} offset_span;

static inline bool destination_on_device(const destination *to)
{
    return on_device(to->place);
}

/* Changes *info to the types and base of the options, and holds it against their byte limit. */
csparse_status info_as_requested(csparse_info *info, const csparse_read_options *options);

/* Does that to to->wanted, and makes a matrix of it whose arrays the destination fills. */
csparse_status destination_allocate(csparse_matrix **out, destination *to,
                                    const csparse_read_options *options);

/* Call destination_close whether or not this succeeds. */
csparse_status destination_open(destination *to);

/* A batch of the first of the chunks, and as many more as can go with it. `eager` joins them even
 * for the host, which otherwise takes one at a time to have it in cache. */
chunk_batch destination_batch(const destination *to, array_id array, int64_t first,
                              const chunk *chunks, int chunk_count, bool eager);

/* Where the batch's stored bytes should be read to. */
csparse_status destination_landing(uint8_t **out, const destination *to, workbench *bench,
                                   const chunk_batch *b);

/* Takes a batch from its landing, once its checksums have passed, and extends *span by it. */
csparse_status destination_accept(const destination *to, workbench *bench, const chunk_batch *b,
                                  const uint8_t *landing, offset_span *span);

/* Releases the benches and, with CSPARSE_OK, does whatever could not be done chunk by chunk.
 * Returns `status`, or the first failure if that was CSPARSE_OK. */
csparse_status destination_close(destination *to, workbench *benches, int bench_count,
                                 csparse_status status);

#endif
