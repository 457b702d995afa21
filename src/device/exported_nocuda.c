#include "src/device/absent.h"
#include "src/device/exported.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
csparse_status device_identify(device_uuid *out, int device)
{
    return no_cuda();
}

csparse_status device_find(int *out, const device_uuid *uuid)
{
    return no_cuda();
}

csparse_status exported_create(int *fd, size_t *bytes, int device)
{
    return no_cuda();
}

csparse_status exported_map(void **out, int fd, size_t bytes)
{
    return no_cuda();
}

csparse_status exported_clear(void *data, size_t bytes, csparse_place place)
{
    return no_cuda();
}

csparse_status exported_make_read_only(void *data, size_t bytes, int device)
{
    return no_cuda();
}

void exported_unmap(void *data, size_t bytes)
{
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
