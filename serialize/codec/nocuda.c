/* Stand-ins for the device's coders. */
#include "serialize/codec/shrink_device.h"
#include "serialize/codec/unpack_device.h"
#include "src/device/absent.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
csparse_status unpack_on_device(const unpacking *work, int count, uint64_t *fault,
                                csparse_place place)
{
    return no_cuda();
}

size_t device_workspace_bytes(void)
{
    return 0;
}

csparse_status shrink_on_device(shrinking work, csparse_place place)
{
    return no_cuda();
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
