#include "src/device/buffer.h"

#include "src/base/arithmetic.h"
#include "src/base/parallel.h"
#include "src/device/device.h"
#include "src/device/lane.h"

#include <string.h>

/* What one thread copies at a time: a huge page, so that no two threads fault the same one. */
#define PIECE_BYTES (LANE_SLOTS * SLOT_BYTES)

/* The pieces that make a thread worth starting. */
#define PIECES_PER_THREAD 4

csparse_place csparse_host(void *stream)
{
    return (csparse_place){CSPARSE_HOST, 0, stream};
}

csparse_place csparse_cuda(int device, void *stream)
{
    return (csparse_place){CSPARSE_CUDA, device, stream};
}

csparse_status place_check(csparse_place place)
{
    if (place.memory == CSPARSE_HOST && place.device == 0)
        return CSPARSE_OK;
    if (!on_device(place) || place.device < 0)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the place has memory %d and device %d; make it with csparse_host or "
                    "csparse_cuda and a device from 0",
                    (int)place.memory, place.device);
    int previous;
    TRY(device_enter(place.device, &previous));
    device_leave(previous);
    return CSPARSE_OK;
}

csparse_status place_wait(csparse_place place)
{
    if (!on_device(place))
        return place.stream ? device_wait_from_host(place.stream) : CSPARSE_OK;
    int previous;
    TRY(device_enter(place.device, &previous));
    const csparse_status status = device_wait(place.stream);
    device_leave(previous);
    return status;
}

csparse_status place_await(csparse_place place, void **stream)
{
    place.stream = *stream;
    TRY(place_wait(place));
    if (!on_device(place) || !*stream)
        return CSPARSE_OK;
    int previous;
    TRY(device_enter(place.device, &previous));
    if (!device_has_stream(*stream))
        *stream = NULL;
    device_leave(previous);
    return CSPARSE_OK;
}

csparse_status buffer_check(const void *data, int64_t bytes, size_t alignment, csparse_place place,
                            const char *name)
{
    if (bytes == 0)
        return CSPARSE_OK;
    if (!data)
        return fail(CSPARSE_BAD_ARGUMENT, "%s is NULL, expected %" PRId64 " bytes", name, bytes);
    if ((uintptr_t)data % alignment != 0)
        return fail(CSPARSE_BAD_ARGUMENT, "%s is not aligned to %zu bytes", name, alignment);
    if (!on_device(place))
        return CSPARSE_OK;
    int previous;
    TRY(device_enter(place.device, &previous));
    csparse_status status = device_check_pointer(data, place, name);
    if (status == CSPARSE_OK &&
        device_check_pointer((const char *)data + bytes - 1, place, name) != CSPARSE_OK)
        status = fail(CSPARSE_BAD_ARGUMENT,
                      "the device memory of %s ends before its %" PRId64 " bytes", name, bytes);
    device_leave(previous);
    return status;
}

csparse_status buffer_allocate(void **out, int64_t count, size_t size, csparse_place place)
{
    if (!on_device(place)) {
        *out = memory_new((size_t)count, size);
        return *out ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
    }
    int previous;
    *out = NULL;
    TRY(device_enter(place.device, &previous));
    const csparse_status status =
        device_allocate(out, (size_t)multiply_saturated(count, (int64_t)size));
    device_leave(previous);
    return status;
}

void buffer_free(void *data, csparse_place place)
{
    int previous;
    if (!on_device(place)) {
        free(data);
    } else if (data && device_enter(place.device, &previous) == CSPARSE_OK) {
        device_free(data);
        device_leave(previous);
    }
}

/* A copy with pageable host memory at one end or both. */
typedef struct staged_copy {
    uint8_t *to;
    const uint8_t *from;
    size_t bytes;
    csparse_place to_place, from_place;
    lane *lanes[MAX_LANES];
} staged_copy;

static csparse_status copy_piece(void *context, int64_t piece, int worker)
{
    staged_copy *copy = context;
    const size_t start = (size_t)piece * PIECE_BYTES;
    const size_t end = min_size(start + PIECE_BYTES, copy->bytes);
    if (!on_device(copy->to_place)) {
        const void *from = copy->from + start;
        TRY(lane_fetch(&from, end - start, copy->from_place, &copy->lanes[worker]));
        memcpy(copy->to + start, from, end - start);
        return CSPARSE_OK;
    }
    if (!copy->lanes[worker])
        TRY(lane_acquire(&copy->lanes[worker], copy->to_place.device));
    for (size_t at = start; at < end; at += SLOT_BYTES) {
        const size_t bytes = min_size(SLOT_BYTES, end - at);
        void *slot;
        TRY(lane_next_slot(copy->lanes[worker], &slot));
        memcpy(slot, copy->from + at, bytes);
        TRY(lane_upload(copy->lanes[worker], copy->to + at, bytes));
    }
    return CSPARSE_OK;
}

csparse_status buffer_copy(void *to, csparse_place to_place, const void *from,
                           csparse_place from_place, size_t bytes)
{
    TRY(place_wait(from_place));
    TRY(place_wait(to_place));
    const int64_t pieces = divide_up((int64_t)bytes, PIECE_BYTES);
    const int threads = cpu_threads(0, min_i64(pieces / PIECES_PER_THREAD, MAX_LANES));

    const csparse_place far = on_device(to_place) ? to_place : from_place;
    if (on_device(far)) {
        int previous;
        TRY(device_enter(far.device, &previous));
        const bool direct = threads == 1 || device_is_pinned(on_device(to_place) ? from : to);
        const csparse_status status =
            direct ? device_copy_async(to, from, bytes, far.stream) : CSPARSE_OK;
        device_leave(previous);
        if (direct)
            return status == CSPARSE_OK ? place_wait(far) : status;
    }
    staged_copy copy = {to, from, bytes, to_place, from_place, {0}};
    csparse_status status = parallel_for(threads, pieces, copy_piece, &copy);
    for (int i = 0; i < threads; i++)
        status = lane_release(copy.lanes[i], status);
    return status;
}

csparse_status buffer_spread(void *to, csparse_place to_place, size_t pitch, const void *from,
                             size_t bytes, size_t lines)
{
    if (pitch == bytes || lines == 1)
        return buffer_copy(to, to_place, from, csparse_host(NULL), bytes * lines);
    int previous;
    TRY(device_enter(to_place.device, &previous));
    const csparse_status status =
        device_copy_lines_async(to, pitch, from, bytes, bytes, lines, to_place.stream);
    device_leave(previous);
    return status == CSPARSE_OK ? place_wait(to_place) : status;
}
