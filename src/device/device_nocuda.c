/* No device can be entered, so only the first three calls here are ever reached. */
#include "src/device/absent.h"
#include "src/device/device.h"
#include "src/device/lane.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
csparse_status csparse_device_count(int *count)
{
    REQUIRE(count);
    *count = 0;
    return no_cuda();
}

csparse_status device_wait_from_host(void *stream)
{
    return no_cuda();
}

csparse_status device_enter(int device, int *previous)
{
    return no_cuda();
}

void device_leave(int previous)
{
}

csparse_status device_borrow(void **out, size_t bytes, csparse_place place)
{
    return no_cuda();
}

void device_give_back(void *data, csparse_place place)
{
}

csparse_status device_allocate(void **out, size_t bytes)
{
    return no_cuda();
}

void device_free(void *data)
{
}

csparse_status device_copy_async(void *to, const void *from, size_t bytes, void *stream)
{
    return no_cuda();
}

csparse_status device_copy_lines_async(void *to, size_t to_pitch, const void *from,
                                       size_t from_pitch, size_t bytes, size_t lines, void *stream)
{
    return no_cuda();
}

csparse_status device_mark_new(void **out, void *stream)
{
    return no_cuda();
}

csparse_status device_mark_set(void *mark, void *stream)
{
    return no_cuda();
}

csparse_status device_mark_await(void *mark)
{
    return no_cuda();
}

csparse_status device_wait(void *stream)
{
    return no_cuda();
}

void device_wait_all(void)
{
}

bool device_has_stream(void *stream)
{
    return false;
}

csparse_status device_check_pointer(const void *data, csparse_place place, const char *name)
{
    return no_cuda();
}

bool device_is_pinned(const void *data)
{
    return false;
}

csparse_status lane_acquire(lane **out, int device)
{
    return no_cuda();
}

csparse_status lane_release(lane *held, csparse_status status)
{
    return status;
}

csparse_status lane_next_slot(lane *held, void **slot)
{
    return no_cuda();
}

csparse_status lane_upload(lane *held, void *to, size_t bytes)
{
    return no_cuda();
}

csparse_status lane_request(lane *held, const void *from, size_t bytes)
{
    return no_cuda();
}

csparse_status lane_download(lane *held, const void *from, size_t bytes, const void **out)
{
    return no_cuda();
}

void *lane_device_memory(const lane *held)
{
    return NULL;
}

csparse_place lane_place(const lane *held)
{
    return csparse_host(NULL);
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
