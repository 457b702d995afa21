/* The CUDA runtime behind a header that needs none. In a host-only build every call that can fail
 * gives CSPARSE_NO_GPU. */
#ifndef CSPARSE_DEVICE_DEVICE_H
#define CSPARSE_DEVICE_DEVICE_H

#include "src/base/status.h"

BEGIN_C

/* Makes a device current for this thread until device_leave(previous). The calls below, and all
 * kernels, run between the two. */
csparse_status device_enter(int device, int *previous);
void device_leave(int previous);

/* Aligned to 256 bytes; no bytes still give a pointer. Freeing waits for the device. */
csparse_status device_allocate(void **out, size_t bytes);
void device_free(void *data);

/* Enqueues a copy between any two memories. */
csparse_status device_copy_async(void *to, const void *from, size_t bytes, void *stream);

csparse_status device_wait(void *stream);
void device_wait_all(void);

/* Refuses a pointer that kernels on `device` cannot use, before one faults and poisons the
 * context. `name` is the pointer's, for the message. */
csparse_status device_check_pointer(const void *data, int device, const char *name);

/* Whether CUDA knows the memory, as pinned or as a device's, and so reaches it without staging. */
bool device_is_pinned(const void *data);

END_C

#endif
