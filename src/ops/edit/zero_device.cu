#include "src/ops/edit/zero.h"

#include "src/ops/structure/gather_device.cuh"

csparse_status zero_device(int64_t *missing, const zeroing *given, void *stream)
{
    const zeroing job = *given;
    const csparse_matrix m = job.matrix;
    device_visit visit;
    TRY(visit.enter(m.place));
    const int64_t diagonals = job.sets_diagonal ? job.list.rows : 0;
    TRY(find_first(missing, diagonals, matrix_place(&m, stream),
                   [=] __device__(int64_t i) { return listed_diagonal(&job, i) < 0; }));
    if (*missing >= 0)
        return CSPARSE_OK;

    device_array<bool> marks;
    TRY(marks.allocate_zeroed(m.rows, stream));
    bool *listed = marks.data;
    TRY(for_each(job.list.rows, stream,
                 [=] __device__(int64_t i) { listed[listed_row(&job, i)] = true; }));
    TRY(for_each_entry(m, stream, [=] __device__(int64_t line, int64_t k) {
        const uint64_t zero[MAX_VALUE_BYTES / sizeof(uint64_t)] = {};
        if ((job.by_line && listed[line]) ||
            (job.by_index && listed[index_at(m.indices, m.index_type, k) - m.base]))
            move_value(m.values, k, zero, 0, m.value_type);
    }));
    TRY(for_each(diagonals, stream, [=] __device__(int64_t i) {
        move_value(m.values, listed_diagonal(&job, i), job.diagonal, 0, m.value_type);
    }));
    return device_wait(stream);
}
