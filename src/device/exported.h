/* Device memory that other processes can map through a file descriptor.
 * The exported_ calls run between device_enter and device_leave. */
#ifndef CSPARSE_DEVICE_EXPORTED_H
#define CSPARSE_DEVICE_EXPORTED_H

#include "src/base/status.h"

BEGIN_C

/* What names a device in every process; its number depends on CUDA_VISIBLE_DEVICES. */
typedef struct device_uuid {
    uint8_t bytes[16];
} device_uuid;

csparse_status device_identify(device_uuid *out, int device);

/* CSPARSE_NO_GPU if this process sees no such device. */
csparse_status device_find(int *out, const device_uuid *uuid);

/* Makes memory of at least *bytes, and sets that to its size. It lasts while a descriptor or a
 * mapping of it does. *fd is close-on-exec, and is left alone on failure. */
csparse_status exported_create(int *fd, size_t *bytes, int device);

/* Maps all of such memory, with no access yet. A descriptor or size that the driver refuses gives
 * CSPARSE_CORRUPT. *out is left alone on failure. */
csparse_status exported_map(void **out, int fd, size_t bytes);

/* Allows writing, and enqueues zeroing: a receiver must not find old data between the arrays. */
csparse_status exported_clear(void *data, size_t bytes, csparse_place place);

csparse_status exported_make_read_only(void *data, size_t bytes, int device);

/* No work on the device may still use the memory. */
void exported_unmap(void *data, size_t bytes);

END_C

#endif
