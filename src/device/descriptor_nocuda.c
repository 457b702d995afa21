#include "src/device/descriptor.h"

#include "src/base/memory.h"

struct cusparseMatDescr {
    csparse_settings settings;
};

csparse_status descriptor_create(descriptor **out)
{
    *out = memory_zeroed(1, sizeof **out);
    return *out ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
}

void descriptor_destroy(descriptor *descr)
{
    free(descr);
}

csparse_settings descriptor_get(descriptor *descr)
{
    return descr->settings;
}

void descriptor_set(descriptor *descr, csparse_settings settings)
{
    descr->settings = settings;
}
