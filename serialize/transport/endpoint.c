#include "serialize/transport/endpoint.h"

csparse_endpoint csparse_path(const char *path)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_PATH, .path = path};
}

csparse_endpoint csparse_fd(int fd)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_FD, .fd = fd};
}

csparse_endpoint csparse_callbacks(csparse_read_fn read, csparse_write_fn write, void *context)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_CALLBACKS, .read = read, .write = write,
                              .context = context};
}

csparse_endpoint csparse_buffer(const void *bytes, size_t size)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_BUFFER, .bytes = bytes, .size = size};
}

csparse_endpoint csparse_new_buffer(void **bytes, size_t *size)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_NEW_BUFFER, .new_bytes = bytes, .written = size};
}

csparse_endpoint csparse_fixed_buffer(void *bytes, size_t capacity, size_t *size)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_FIXED_BUFFER, .bytes = bytes, .size = capacity,
                              .written = size};
}

void endpoint_clear(csparse_endpoint to)
{
    if (to.new_bytes)
        *to.new_bytes = NULL;
    if (to.written)
        *to.written = 0;
}
