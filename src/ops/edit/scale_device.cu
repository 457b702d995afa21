#include "src/ops/edit/scale.h"

#include "src/ops/structure/gather_device.cuh"

csparse_status scale_device(const scaling *given, void *stream)
{
    const scaling job = *given;
    device_visit visit;
    TRY(visit.enter(job.matrix.place));
    TRY(for_each_entry(job.matrix, stream, [=] __device__(int64_t line, int64_t k) {
        WITH_ARITHMETIC_TYPE(job.matrix.value_type, scale_entry, &job, line, k);
    }));
    return device_wait(stream);
}
