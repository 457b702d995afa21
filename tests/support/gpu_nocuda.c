#include "tests/support/gpu.h"

#include "tests/support/check.h"

csparse_place require_gpu(void)
{
    no_gpu("this is a host-only build");
}

void *place_upload(csparse_place place, const void *bytes, size_t size)
{
    assert_equal(place.memory, CSPARSE_HOST);
    void *memory = test_new(size, 1);
    return size ? memcpy(memory, bytes, size) : memory;
}

void place_free(csparse_place place, void *memory)
{
    (void)place;
    free(memory);
}

void *place_download(csparse_place place, const void *memory, size_t size)
{
    return place_upload(place, memory, size);
}

void stall_stream(csparse_place place, int milliseconds)
{
    (void)place, (void)milliseconds;
    require_gpu();
}

void place_write(csparse_place place, void *memory, const void *bytes, size_t size)
{
    (void)place;
    if (size > 0)
        memcpy(memory, bytes, size);
}

int stream_is_busy(csparse_place place)
{
    return place.stream != NULL;
}
