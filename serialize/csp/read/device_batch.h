/* Packed chunks on their way to a device, which unpacks them. They gather in one pinned slot, so
 * that many small ones cross the bus in one copy and share one launch. */
#ifndef CSPARSE_CSP_READ_DEVICE_BATCH_H
#define CSPARSE_CSP_READ_DEVICE_BATCH_H

#include "serialize/codec/unpack_device.h"
#include "serialize/csp/records/records.h"
#include "src/device/lane.h"

enum {
    DEVICE_BATCH_CHUNKS = 64
};

/* The stored bytes that fit a slot beside the work for them. */
#define DEVICE_BATCH_BYTES (SLOT_BYTES - DEVICE_BATCH_CHUNKS * sizeof(unpacking) - CODEC_SLACK)

/* All zero is an empty one. */
typedef struct device_batch {
    uint8_t *slot;
    size_t bytes;
    int count;
    unpacking *work; /* [DEVICE_BATCH_CHUNKS] */
} device_batch;

/* Where all the device batches of one load report. */
typedef struct fault_cell {
    lane *owner;
    uint64_t *first; /* on the device */
} fault_cell;

csparse_status fault_cell_open(fault_cell *cell, int device);

/* Once the device batches' lanes have finished: reports the first fault, unless `status` is a
 * failure already. A cell that is all zero has none. */
csparse_status fault_cell_close(fault_cell *cell, csparse_status status);

/* Where to put the stored bytes of the next `chunks` chunks. Sends what is waiting if they would
 * not fit beside it. */
csparse_status device_batch_landing(uint8_t **out, device_batch *s, lane *staging,
                                    const fault_cell *cell, int chunks, size_t bytes);

/* Adds the chunk whose bytes come next in the slot. It is elements `first` on of an array of
 * `type`, and goes to `out` on the device. */
csparse_status device_batch_add(device_batch *s, lane *staging, const chunk *c, array_id array,
                                csparse_type type, int64_t first, void *out);

/* Enqueues what is waiting, if anything. The lane may then move on to its next slot. */
csparse_status device_batch_send(device_batch *s, lane *staging, const fault_cell *cell);

/* Puts the chunk's place before the message of a failure to decode it. */
csparse_status in_chunk(csparse_status status, array_id array, int64_t first);

#endif
