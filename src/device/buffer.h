/* Memory in either place, and copies between places. These calls enter the device themselves. */
#ifndef CSPARSE_DEVICE_BUFFER_H
#define CSPARSE_DEVICE_BUFFER_H

#include "src/base/status.h"

BEGIN_C

static inline bool on_device(csparse_place place)
{
    return place.memory == CSPARSE_CUDA;
}

/* Refuses a place that is malformed or names a device that is not there. */
csparse_status place_check(csparse_place place);

/* Waits for the work on the place's stream. On the host that may be a copy into pinned memory, and
 * NULL is no stream. */
csparse_status place_wait(csparse_place place);

/* The same for a stream that was given with another place, and so may be another device's. Such a
 * one can take no kernels here, and becomes NULL once its work is done. */
csparse_status place_await(csparse_place place, void **stream);

/* Refuses a caller's pointer to `bytes` bytes that is NULL or misaligned, or that kernels in a
 * device place cannot reach at both ends. `name` is the pointer's, for the message. */
csparse_status buffer_check(const void *data, int64_t bytes, size_t alignment, csparse_place place,
                            const char *name);

csparse_status buffer_allocate(void **out, int64_t count, size_t size, csparse_place place);
void buffer_free(void *data, csparse_place place);

/* Copies after the work on the streams of both ends, and returns finished. */
csparse_status buffer_copy(void *to, csparse_place to_place, const void *from,
                           csparse_place from_place, size_t bytes);

/* Likewise for runs that lie side by side on the host, and `pitch` bytes apart on a device. */
csparse_status buffer_spread(void *to, csparse_place to_place, size_t pitch, const void *from,
                             size_t bytes, size_t lines);

END_C

#endif
