/* The answer of a host-only build to whatever needs a device. */
#ifndef CSPARSE_DEVICE_ABSENT_H
#define CSPARSE_DEVICE_ABSENT_H

#include "src/base/status.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static inline csparse_status no_cuda(void)
{
    return fail(CSPARSE_NO_GPU, "this libcsparse was built without the CUDA Toolkit");
}

#endif
