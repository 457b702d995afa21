#include "serialize/csp/read/destination.h"

#include "src/base/arithmetic.h"
#include "src/matrix/retype.h"
#include "src/matrix/validate.h"
#include "src/ops/common/entries.h"

#include <stdalign.h>

enum {
    SCATTERED_AT_ONCE = 256
};

/* NOLINTNEXTLINE(misc-redundant-expression): they are equal today */
_Static_assert(MAX_CHUNK_BYTES <= SLOT_BYTES, "a batch must fit a pinned slot");

static bool keeps(const destination *to, array_id array)
{
    return to->arrays[array] != NULL;
}

/* What is taken off each element, apart from a change of base. */
static int64_t rebase_of(const destination *to, array_id array)
{
    return to->part && array == ARRAY_OFFSETS ? to->part[ARRAY_INDICES].first : 0;
}

int64_t destination_next(const destination *to, array_id array, int64_t k)
{
    k = max_i64(k, destination_range(to, array).first);
    const dense_block *b = to->block;
    if (!b)
        return k;
    const int64_t start = k - k % b->length;
    return k - start < b->across.end ? max_i64(k, start + b->across.first)
                                     : add_saturated(start + b->length, b->across.first);
}

static bool overhangs(const destination *to, array_id array, int64_t first, int64_t count)
{
    return to->part && (first < to->part[array].first || first + count > to->part[array].end);
}

/* The offsets of a part all pass through the host, which checks each against the one before. */
static bool lands_in_place(const destination *to, array_id array, int64_t first, int64_t count)
{
    return keeps(to, array) && !to->block && !retype_changes(&to->wanted, &to->stored, array) &&
           !(to->part && array == ARRAY_OFFSETS) && !overhangs(to, array, first, count);
}

static uint8_t *final_place(const destination *to, array_id array, int64_t first)
{
    const int64_t place = first - destination_range(to, array).first;
    return (uint8_t *)to->arrays[array] + (size_t)place * type_size(array_type(&to->wanted, array));
}

csparse_status info_as_requested(csparse_info *info, const csparse_read_options *options)
{
    const int base = options->base ? options->base == CSPARSE_BASE_ONE : info->settings.base;
    TRY(info_retype(info, options->offset_type, options->index_type, options->value_type, base));
    csparse_info turned = *info; /* the other layout may have far more offsets */
    turned.layout = options->layout ? options->layout : info->layout;
    return check_max_bytes(max_i64(info_bytes(info), info_bytes(&turned)), options);
}

csparse_status destination_allocate(csparse_matrix **out, destination *to,
                                    const csparse_read_options *options)
{
    TRY(info_as_requested(&to->wanted, options));
    TRY(matrix_allocate(out, &to->wanted, to->place));
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        to->arrays[array] = matrix_array(*out, array);
    to->matrix = *out;
    return CSPARSE_OK;
}

csparse_status destination_open(destination *to)
{
    return destination_on_device(to) ? fault_cell_open(&to->faults, to->place.device) : CSPARSE_OK;
}

static route route_of(const destination *to, array_id array, int64_t first, const chunk *c)
{
    if (!lands_in_place(to, array, first, c->count))
        return ROUTE_BENCH;
    if (c->codec == CODEC_RAW)
        return ROUTE_DIRECT;
    return codec_is_packed(c->codec) && destination_on_device(to) && c->bytes <= DEVICE_BATCH_BYTES
               ? ROUTE_DEVICE
               : ROUTE_BENCH;
}

chunk_batch destination_batch(const destination *to, array_id array, int64_t first,
                              const chunk *chunks, int chunk_count, bool eager)
{
    chunk_batch b = {array, first, 0, chunks, 0, 0, route_of(to, array, first, chunks)};
    const size_t room = b.route == ROUTE_DEVICE ? DEVICE_BATCH_BYTES : MAX_CHUNK_BYTES;
    const bool joins = eager || (destination_on_device(to) && b.route != ROUTE_BENCH);
    const chunk *end = chunks + (joins ? min_i64(chunk_count, DEVICE_BATCH_CHUNKS) : 1);
    /* One kind of codec, so that raw elements stay aligned. */
    for (const chunk *c = chunks; c < end && b.bytes + c->bytes <= room &&
                                  (c->codec == chunks->codec ||
                                   (codec_is_packed(c->codec) && codec_is_packed(chunks->codec)));
         c++) {
        if (c > chunks && overhangs(to, array, first + b.count, c->count))
            break;
        b.count += c->count;
        b.bytes += c->bytes;
        b.chunk_count++;
    }
    return b;
}

static csparse_status need_lane(const destination *to, workbench *bench)
{
    return bench->staging ? CSPARSE_OK : lane_acquire(&bench->staging, to->place.device);
}

static csparse_status next_slot(void **out, const destination *to, workbench *bench)
{
    TRY(need_lane(to, bench));
    TRY(device_batch_send(&bench->packed, bench->staging, &to->faults));
    return lane_next_slot(bench->staging, out);
}

static csparse_status need_buffer(void **out, uint8_t **buffer)
{
    if (!*buffer)
        *buffer = memory_sparse(MAX_CHUNK_BYTES + CODEC_SLACK);
    *out = *buffer;
    return *out ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
}

/* Where elements that need no change are put: in their place, or in a slot bound for it. */
static csparse_status direct_landing(void **out, const destination *to, workbench *bench,
                                     array_id array, int64_t first)
{
    if (destination_on_device(to))
        return next_slot(out, to, bench);
    *out = final_place(to, array, first);
    return CSPARSE_OK;
}

csparse_status destination_landing(uint8_t **out, const destination *to, workbench *bench,
                                   const chunk_batch *b)
{
    if (b->route == ROUTE_DIRECT)
        return direct_landing((void **)out, to, bench, b->array, b->first);
    if (b->route == ROUTE_BENCH)
        return need_buffer((void **)out, &bench->stored);
    TRY(need_lane(to, bench));
    return device_batch_landing(out, &bench->packed, bench->staging, &to->faults, b->chunk_count,
                                b->bytes);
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

static csparse_status convert_piece(void *out, const destination *to, array_id array,
                                    const void *run, int64_t first, int64_t count)
{
    const int64_t rebase = rebase_of(to, array);
    if (rebase == 0)
        return retype_run(out, &to->wanted, run, &to->stored, array, first, count);
    /* The run does not fall, and the part's first and last offsets are known. */
    const int64_t low = index_at(run, to->stored.offset_type, 0) - to->stored.settings.base;
    const int64_t high =
        index_at(run, to->stored.offset_type, count - 1) - to->stored.settings.base;
    if (low < rebase || high > to->part[ARRAY_INDICES].end)
        return fail(CSPARSE_CORRUPT,
                    "offsets[%" PRId64 ":%" PRId64
                    "] are not between those at the ends of the range: offsets never fall",
                    first, first + count);
    const int64_t shift = to->wanted.settings.base - to->stored.settings.base - rebase;
    for (int64_t i = 0; i < count; i++)
        index_set(out, to->wanted.offset_type, i, index_at(run, to->stored.offset_type, i) + shift);
    return CSPARSE_OK;
}

/* Converts elements as stored into their final place. `run` is NULL for a pattern's values. */
static csparse_status convert_run(const destination *to, workbench *bench, array_id array,
                                  const uint8_t *run, int64_t first, int64_t count)
{
    if (!destination_on_device(to))
        return convert_piece(final_place(to, array, first), to, array, run, first, count);
    const size_t from_size = type_size(array_type(&to->stored, array));
    const size_t to_size = element_size(array_type(&to->wanted, array));
    const int64_t most = (int64_t)(SLOT_BYTES / to_size);
    for (int64_t done = 0; done < count; done += most) {
        const int64_t piece = min_i64(most, count - done);
        void *slot;
        TRY(next_slot(&slot, to, bench));
        TRY(convert_piece(slot, to, array, run ? run + (size_t)done * from_size : NULL,
                          first + done, piece));
        TRY(lane_upload(bench->staging, final_place(to, array, first + done),
                        (size_t)piece * to_size));
    }
    return CSPARSE_OK;
}

/* Converts what a block has of the values [first, end), which start at `run`. */
static csparse_status scatter_run(const destination *to, const uint8_t *run, int64_t first,
                                  int64_t end)
{
    const dense_block *b = to->block;
    const size_t from_size = type_size(to->stored.value_type),
                 size = type_size(to->wanted.value_type);
    alignas(MAX_VALUE_BYTES) uint8_t few[SCATTERED_AT_ONCE * MAX_VALUE_BYTES];
    for (int64_t k = first, count; (k = destination_next(to, ARRAY_VALUES, k)) < end; k += count) {
        const int64_t line = k / b->length - b->lines.first, i = k % b->length;
        uint8_t *place = element_at(to->arrays[ARRAY_VALUES], size,
                                    line * b->line_step + (i - b->across.first) * b->step);
        count = min_i64(min_i64(end - k, b->across.end - i),
                        b->step == 1 ? INT64_MAX : SCATTERED_AT_ONCE);
        TRY(convert_piece(b->step == 1 ? place : few, to, ARRAY_VALUES,
                          element_at(run, from_size, k - first), k, count));
        for (int64_t j = 0; b->step != 1 && j < count; j++)
            WITH_VALUE_SIZE(size, value_copy, place, j * b->step, few, j);
    }
    return CSPARSE_OK;
}

/* Takes elements as stored. If they need no change, they are where direct_landing said. */
static csparse_status accept_run(const destination *to, workbench *bench, array_id array,
                                 const void *run, int64_t first, int64_t count, offset_span *span)
{
    const bool in_place = lands_in_place(to, array, first, count);
    if (in_place && destination_on_device(to)) /* the device validates, at its own memory's speed */
        return lane_upload(bench->staging, final_place(to, array, first),
                           (size_t)count * type_size(array_type(&to->stored, array)));
    TRY(validate_run(&to->stored, array, run, first, count, span));
    if (in_place || !keeps(to, array))
        return CSPARSE_OK;
    const element_range range = destination_range(to, array);
    const int64_t start = max_i64(first, range.first), end = min_i64(first + count, range.end);
    if (start >= end)
        return CSPARSE_OK;
    const size_t skipped = (size_t)(start - first) * type_size(array_type(&to->stored, array));
    const uint8_t *wanted = (const uint8_t *)run + skipped;
    return to->block ? scatter_run(to, wanted, start, end)
                     : convert_run(to, bench, array, wanted, start, end - start);
}

static csparse_status accept_encoded(const destination *to, workbench *bench, array_id array,
                                     const chunk *c, const uint8_t *stored, int64_t first,
                                     offset_span *span)
{
    void *run;
    TRY(lands_in_place(to, array, first, c->count) ? direct_landing(&run, to, bench, array, first)
                                                   : need_buffer(&run, &bench->decoded));
    TRY(in_chunk(chunk_decode(run, array_type(&to->stored, array), c->count, &bench->decoding,
                              c->codec, stored, c->bytes),
                 array, first));
    return accept_run(to, bench, array, run, first, c->count, span);
}

csparse_status destination_accept(const destination *to, workbench *bench, const chunk_batch *b,
                                  const uint8_t *landing, offset_span *span)
{
    if (b->chunks->codec == CODEC_RAW)
        return accept_run(to, bench, b->array, landing, b->first, b->count, span);
    int64_t first = b->first;
    for (const chunk *c = b->chunks; c < b->chunks + b->chunk_count; c++) {
        TRY(b->route == ROUTE_DEVICE
                ? device_batch_add(&bench->packed, bench->staging, c, b->array,
                                   array_type(&to->stored, b->array), first,
                                   final_place(to, b->array, first))
                : accept_encoded(to, bench, b->array, c, landing, first, span));
        landing += c->bytes;
        first += c->count;
    }
    return CSPARSE_OK;
}

csparse_status destination_close(destination *to, workbench *benches, int bench_count,
                                 csparse_status status)
{
    for (int i = 0; i < bench_count && status == CSPARSE_OK; i++)
        status = device_batch_send(&benches[i].packed, benches[i].staging, &to->faults);
    const element_range entries = destination_range(to, ARRAY_INDICES);
    if (status == CSPARSE_OK && to->stored.value_type == CSPARSE_PATTERN && keeps(to, ARRAY_VALUES))
        status = convert_run(to, benches, ARRAY_VALUES, NULL, entries.first,
                             entries.end - entries.first);
    for (workbench *bench = benches; bench < benches + bench_count; bench++) {
        status = lane_release(bench->staging, status);
        decoder_free(bench->decoding);
        free(bench->packed.work);
        free(bench->stored);
        free(bench->decoded);
    }
    TRY(fault_cell_close(&to->faults, status));
    return to->matrix && destination_on_device(to)
               ? validate_matrix(to->matrix, to->place.stream, 0, CSPARSE_CORRUPT)
               : CSPARSE_OK;
}
