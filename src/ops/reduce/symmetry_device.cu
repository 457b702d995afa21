#include "src/ops/reduce/symmetry.h"

#include "src/ops/structure/gather_device.cuh"

csparse_status symmetry_device(int *out, const csparse_matrix *matrix, double tolerance,
                               void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    const csparse_matrix m = *matrix;
    device_array<int> memory;
    TRY(memory.allocate_zeroed(1, stream));
    int *ruled_out = memory.data;
    TRY(for_each_entry(m, stream, [=] __device__(int64_t line, int64_t k) {
        const int possible = entry_symmetry(&m, line, k, tolerance, m.value_type);
        const int broken = EVERY_SYMMETRY & ~possible;
        if (broken && (broken & ~*(volatile int *)ruled_out))
            atomicOr(ruled_out, broken);
    }));
    TRY(device_read(out, ruled_out, stream));
    *out ^= EVERY_SYMMETRY;
    return CSPARSE_OK;
}
