#include "serialize/container/target.h"

#include "src/base/arithmetic.h"
#include "src/matrix/retype.h"
#include "src/matrix/validate.h"

/* NOLINTNEXTLINE(misc-redundant-expression): they are equal today */
_Static_assert(MAX_CHUNK_BYTES <= SLOT_BYTES, "a batch must fit a pinned slot");

static bool keeps(const target *to, array_id array)
{
    return to->matrix && array_type(&to->wanted, array) != CSPARSE_PATTERN;
}

static bool lands_in_place(const target *to, array_id array)
{
    return keeps(to, array) && !retype_changes(&to->wanted, &to->stored, array);
}

static uint8_t *final_place(const target *to, array_id array, int64_t first)
{
    return (uint8_t *)matrix_array(to->matrix, array) +
           (size_t)first * type_size(array_type(&to->wanted, array));
}

static csparse_status next_slot(void **out, const target *to, workbench *bench)
{
    if (!bench->staging)
        TRY(lane_acquire(&bench->staging, to->matrix->place.device));
    return lane_next_slot(bench->staging, out);
}

csparse_status target_landing(uint8_t **out, const target *to, workbench *bench, const batch *b)
{
    if (!lands_in_place(to, b->array)) {
        if (!bench->stored)
            bench->stored = memory_new(MAX_CHUNK_BYTES, 1);
        *out = bench->stored;
        return *out ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
    }
    if (target_on_device(to))
        return next_slot((void **)out, to, bench);
    *out = final_place(to, b->array, b->first);
    return CSPARSE_OK;
}

static csparse_status validate_run(const csparse_info *info, array_id array, const void *run,
                                   int64_t first, int64_t count, offset_span *span)
{
    if (array == ARRAY_INDICES)
        return validate_indices(info, run, first, count, CSPARSE_CORRUPT);
    if (array == ARRAY_VALUES)
        return CSPARSE_OK;
    TRY(validate_offsets(info, run, first, count, span->known ? span->last : info->settings.base,
                         CSPARSE_CORRUPT));
    *span = (offset_span){true, span->known ? span->first : index_at(run, info->offset_type, 0),
                          index_at(run, info->offset_type, count - 1)};
    return CSPARSE_OK;
}

/* Converts elements as stored into their final place. `run` is NULL for a pattern's values. */
static csparse_status convert_run(const target *to, workbench *bench, array_id array,
                                  const uint8_t *run, int64_t first, int64_t count)
{
    if (!target_on_device(to))
        return retype_run(final_place(to, array, first), &to->wanted, run, &to->stored, array,
                          first, count);
    const size_t from_size = type_size(array_type(&to->stored, array));
    const size_t to_size = element_size(array_type(&to->wanted, array));
    const int64_t most = (int64_t)(SLOT_BYTES / to_size);
    for (int64_t done = 0; done < count; done += most) {
        const int64_t piece = min_i64(most, count - done);
        void *slot;
        TRY(next_slot(&slot, to, bench));
        TRY(retype_run(slot, &to->wanted, run ? run + (size_t)done * from_size : NULL, &to->stored,
                       array, first + done, piece));
        TRY(lane_upload(bench->staging, final_place(to, array, first + done),
                        (size_t)piece * to_size));
    }
    return CSPARSE_OK;
}

csparse_status target_accept(const target *to, workbench *bench, const batch *b,
                             const uint8_t *landing, offset_span *span)
{
    const bool in_place = lands_in_place(to, b->array);
    if (in_place && target_on_device(to)) /* the device validates, at its own memory's speed */
        return lane_upload(bench->staging, final_place(to, b->array, b->first), b->bytes);
    TRY(validate_run(&to->stored, b->array, landing, b->first, b->count, span));
    if (in_place || !keeps(to, b->array))
        return CSPARSE_OK;
    return convert_run(to, bench, b->array, landing, b->first, b->count);
}

csparse_status target_finish(const target *to, void *stream)
{
    if (to->stored.value_type == CSPARSE_PATTERN && keeps(to, ARRAY_VALUES)) {
        workbench bench = {0};
        TRY(workbench_release(&bench,
                              convert_run(to, &bench, ARRAY_VALUES, NULL, 0, to->stored.nnz)));
    }
    return target_on_device(to) ? validate_matrix(to->matrix, stream, 0, CSPARSE_CORRUPT)
                                : CSPARSE_OK;
}

csparse_status workbench_release(workbench *bench, csparse_status status)
{
    free(bench->stored);
    return lane_release(bench->staging, status);
}
