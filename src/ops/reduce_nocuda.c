#include "src/device/absent.h"
#include "src/ops/reduce.h"

/* NOLINTNEXTLINE(misc-unused-parameters) */
csparse_status reduce_device(const reduce_job *job, void *stream)
{
    return no_cuda();
}
