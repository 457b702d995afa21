/* The CUDA runtime behind a header that needs none. In a host-only build every call that can fail
 * gives CSPARSE_NO_GPU. */
#ifndef CSPARSE_DEVICE_DEVICE_H
#define CSPARSE_DEVICE_DEVICE_H

#include "src/base/status.h"

BEGIN_C

/* Waits for a stream of any device, without entering one. */
csparse_status device_wait_from_host(void *stream);

/* Makes a device current for this thread until device_leave(previous), which leaves the thread as
 * it was; -1 stands for no visit. The calls below, and all kernels, run between the two, where they
 * do not disturb a graph that another thread is capturing. */
csparse_status device_enter(int device, int *previous);
void device_leave(int previous);

/* Aligned to 256 bytes; no bytes still give a pointer. Freeing waits for the device. */
csparse_status device_allocate(void **out, size_t bytes);
void device_free(void *data);

/* Memory for the work on one stream. Unlike the above, these enter the place's device themselves,
 * and giving back waits for no other stream. */
csparse_status device_borrow(void **out, size_t bytes, csparse_place place);
void device_give_back(void *data, csparse_place place);

/* Enqueues a copy between any two memories. */
csparse_status device_copy_async(void *to, const void *from, size_t bytes, void *stream);

/* The same for `lines` runs of `bytes`, which lie a pitch apart at either end. */
csparse_status device_copy_lines_async(void *to, size_t to_pitch, const void *from,
                                       size_t from_pitch, size_t bytes, size_t lines, void *stream);

/* A mark is a point of a stream that another thread can sleep until. Making one refuses a stream
 * that is being captured, and waiting frees it. */
csparse_status device_mark_new(void **out, void *stream);
csparse_status device_mark_set(void *mark, void *stream);
csparse_status device_mark_await(void *mark);

csparse_status device_wait(void *stream);
void device_wait_all(void);

/* Whether kernels of the current device can be launched on the stream. */
bool device_has_stream(void *stream);

/* Refuses a pointer that kernels in the place cannot use, before one faults and poisons the
 * context. `name` is the pointer's, for the message. */
csparse_status device_check_pointer(const void *data, csparse_place place, const char *name);

/* Whether CUDA knows the memory, as pinned or as a device's, and so reaches it without staging. */
bool device_is_pinned(const void *data);

END_C

#endif
