#include "src/ops/edit/scale.h"

#include "src/ops/structure/gather_device.cuh"

csparse_status scale_device(const scaling *given, void *stream)
{
    const scaling job = *given;
    device_visit visit;
    TRY(visit.enter(job.matrix.place));
    TRY(for_each(job.matrix.nnz, stream, [=] __device__(int64_t k) {
        const int64_t line = stored_entry(job.matrix, k).line;
        WITH_ARITHMETIC_TYPE(job.matrix.value_type, scale_entry, &job, line, k);
    }));
    return device_wait(stream);
}
