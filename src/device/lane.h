/* The pinned staging ring. A lane is a stream with two pinned slots, so that one thread fills a
 * slot while the other crosses the bus. Pinning is slow, so lanes are kept for later calls. A
 * lane's stream does not wait for the caller's: wait for that first. The calls enter the lane's
 * device themselves, and may come from any one thread at a time. */
#ifndef CSPARSE_DEVICE_LANE_H
#define CSPARSE_DEVICE_LANE_H

#include "src/base/memory.h"

BEGIN_C

#define SLOT_BYTES MIB

enum {
    LANE_SLOTS = 2,
    MAX_LANES = 16 /* one call uses no more, and no more are kept for one device */
};

typedef struct lane lane;

csparse_status lane_acquire(lane **out, int device);

/* Waits for the lane's work and gives it back. Returns `status`, or the wait's failure if that was
 * CSPARSE_OK. NULL is allowed. */
csparse_status lane_release(lane *held, csparse_status status);

/* Frees the kept lanes of the current device, so that tests can count what else is left. */
void lane_free_idle(int device);

/* Moves on to the next slot, once the bus is done with it. */
csparse_status lane_next_slot(lane *held, void **slot);

/* Enqueues a copy from the start of the present slot. */
csparse_status lane_upload(lane *held, void *to, size_t bytes);

/* Enqueues a copy to the start of the present slot. It is there when the slot next comes round. */
csparse_status lane_request(lane *held, const void *from, size_t bytes);

/* Copies at most LANE_SLOTS * SLOT_BYTES into the lane's memory, waits, and tells where they are.
 */
csparse_status lane_download(lane *held, const void *from, size_t bytes, const void **out);

/* Makes that many bytes of any place readable by the host: where they are, or else in *held, which
 * is acquired if it is NULL. */
static inline csparse_status lane_fetch(const void **data, size_t bytes, csparse_place place,
                                        lane **held)
{
    if (place.memory == CSPARSE_HOST)
        return CSPARSE_OK;
    if (!*held)
        TRY(lane_acquire(held, place.device));
    return lane_download(*held, *data, bytes, data);
}

/* The device's own LANE_SLOTS * SLOT_BYTES for the holder's kernels. */
void *lane_device_memory(const lane *held);

/* The lane's device and stream, for those kernels. */
csparse_place lane_place(const lane *held);

END_C

#endif
