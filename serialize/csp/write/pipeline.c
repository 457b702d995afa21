#include "serialize/csp/write/pipeline.h"

#include "src/base/arithmetic.h"
#include "src/base/float_mode.h"
#include "src/base/hash.h"
#include "src/base/parallel.h"
#include "src/device/lane.h"
#include "src/matrix/validate.h"

/* A segment is fetched from a device in parts of one lane each. */
#define PART_BYTES (LANE_SLOTS * SLOT_BYTES)

enum {
    CHUNK_ELEMENTS = 1 << 16,
    SEGMENT_CHUNKS = SEGMENT_BYTES / CHUNK_ELEMENTS,
    SEGMENT_PARTS = SEGMENT_BYTES / PART_BYTES,
    RAW_WORKERS = 3, /* hashing is several times faster than any sink */
    MOST_WORKERS = 8,
    MOST_SLOTS = MOST_WORKERS + 1
};

/* A segment on its way out. */
typedef struct draft {
    segment segment;
    chunk chunks[SEGMENT_CHUNKS];
    const uint8_t *stored[SEGMENT_CHUNKS]; /* each chunk's bytes */
    lane *staging[SEGMENT_PARTS];
    uint8_t *encoded; /* [SEGMENT_BYTES]: the chunks that are not raw, back to back */
    size_t encoded_bytes;
} draft;

typedef struct saving {
    writer *out;
    const entry_parts *parts;
    csparse_compression mode;
    bool needs_no_data; /* only the length is wanted, and the chunks are raw */
    encoder *encoders[MOST_WORKERS];
    array_id array; /* with the elements of its part that are `done`, the next segment */
    int64_t done;
    draft drafts[MOST_SLOTS];
} saving;

static csparse_status plan_segment(void *context, int slot, bool *filled)
{
    saving *save = context;
    for (; save->done == save->parts->arrays[save->array].count; save->done = 0)
        if (++save->array == ARRAY_COUNT)
            return CSPARSE_OK;
    const array_part *part = &save->parts->arrays[save->array];
    const int64_t most = (int64_t)(SEGMENT_BYTES / (save->parts->finely ? 4 : 1) /
                                   element_size(array_type(save->parts->info, save->array)));
    const bool several = part->partial || part->count > most;
    draft *d = &save->drafts[slot];
    d->segment = (segment){.array = save->array,
                           .first = part->first + save->done,
                           .count = min_i64(most, part->count - save->done),
                           .align = several && save->mode == CSPARSE_COMPRESS_NONE ? MAX_ALIGN
                                                                                   : DEFAULT_ALIGN,
                           .chunks = d->chunks};
    d->encoded_bytes = 0;
    save->done += d->segment.count;
    *filled = true;
    return CSPARSE_OK;
}

static csparse_status add_chunk(saving *save, draft *d, int worker, element_run run, int64_t first)
{
    segment *s = &d->segment;
    if (!save->needs_no_data && s->array == ARRAY_INDICES && !on_device(save->parts->place))
        TRY(validate_indices(save->parts->info, run.data, first, run.count, CSPARSE_BAD_ARGUMENT));
    chunk *c = &d->chunks[s->chunk_count];
    *c = (chunk){CODEC_RAW, run.count, (size_t)run.count * type_size(run.type), 0};
    const uint8_t *stored = run.data;
    if (save->mode != CSPARSE_COMPRESS_NONE) {
        if (!d->encoded && !(d->encoded = memory_sparse(SEGMENT_BYTES)))
            return CSPARSE_OUT_OF_MEMORY;
        const fenv_t callers =
            float_mode_enter(); /* the encoder counts bits by converting to f32 */
        TRY(float_mode_leave(&callers,
                             chunk_encode(&c->codec, d->encoded + d->encoded_bytes, &c->bytes,
                                          &save->encoders[worker], run, save->mode)));
    }
    if (c->codec != CODEC_RAW) {
        stored = d->encoded + d->encoded_bytes;
        d->encoded_bytes += c->bytes;
    }
    c->hash = save->needs_no_data ? 0 : hash_bytes(stored, c->bytes);
    d->stored[s->chunk_count++] = stored;
    s->bytes += c->bytes;
    return CSPARSE_OK;
}

static csparse_status prepare_segment(void *context, int slot, int worker)
{
    saving *save = context;
    draft *d = &save->drafts[slot];
    const segment *s = &d->segment;
    const array_part *from = &save->parts->arrays[s->array];
    const csparse_type type = array_type(save->parts->info, s->array);
    const size_t size = element_size(type);
    const int64_t most = (int64_t)(PART_BYTES / size);
    for (int64_t part = 0; part * most < s->count; part++) {
        const int64_t first = s->first + part * most, count = min_i64(most, s->count - part * most);
        const void *run = (const uint8_t *)from->data + (size_t)(first - from->first) * size;
        if (!save->needs_no_data)
            TRY(lane_fetch(&run, (size_t)count * size, save->parts->place, &d->staging[part]));
        for (int64_t done = 0; done < count; done += CHUNK_ELEMENTS) {
            const element_run elements = {(const uint8_t *)run + (size_t)done * size, type,
                                          (int32_t)min_i64(CHUNK_ELEMENTS, count - done),
                                          s->array != ARRAY_VALUES};
            TRY(add_chunk(save, d, worker, elements, first + done));
        }
    }
    return CSPARSE_OK;
}

static csparse_status emit_segment(void *context, int slot)
{
    saving *save = context;
    const draft *d = &save->drafts[slot];
    TRY(writer_segment(save->out, &d->segment));
    for (int i = 0; i < d->segment.chunk_count;) {
        /* Chunks that lie side by side leave in one write. */
        const uint8_t *start = d->stored[i];
        size_t bytes = 0;
        while (i < d->segment.chunk_count && d->stored[i] == start + bytes)
            bytes += d->chunks[i++].bytes;
        TRY(sink_write(save->out->out, start, bytes));
    }
    const size_t size = type_size(array_type(save->parts->info, d->segment.array));
    return meter_add(save->out->out->channel.meter, d->segment.count * (int64_t)size);
}

/* As many as keep a save within 64 MiB: each has a draft and an encoder. Of those, a device matrix
 * gives up half to the pinned lanes. */
static int most_workers(const saving *save)
{
    if (save->mode == CSPARSE_COMPRESS_NONE)
        return RAW_WORKERS;
    const size_t chunk_bytes =
        CHUNK_ELEMENTS * max_size(type_size(save->parts->info->value_type), 8);
    const size_t each =
        SEGMENT_BYTES + chunk_bytes * (save->mode == CSPARSE_COMPRESS_FAST ? 6 : 12);
    const size_t budget =
        60 * MIB - SEGMENT_BYTES - (on_device(save->parts->place) ? MAX_LANES * PART_BYTES : 0);
    return (int)min_size(budget / each, MOST_WORKERS);
}

csparse_status validate_for_segments(const csparse_matrix *matrix, void *stream, int threads)
{
    if (on_device(matrix->place))
        return validate_matrix(matrix, stream, 0, CSPARSE_BAD_ARGUMENT);
    return validate_array(matrix, ARRAY_OFFSETS, NULL, threads, CSPARSE_BAD_ARGUMENT);
}

csparse_status write_segments(writer *w, const entry_parts *parts,
                              const csparse_write_options *options)
{
    size_t bytes = 0;
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        bytes += (size_t)parts->arrays[array].count * type_size(array_type(parts->info, array));
    saving save = {.out = w, .parts = parts, .mode = options->compression};
    save.needs_no_data = w->out->measures_up_to && save.mode == CSPARSE_COMPRESS_NONE;
    TRY(meter_expect(w->out->channel.meter, (int64_t)bytes));
    const size_t worth_a_thread = save.mode == CSPARSE_COMPRESS_NONE ? SEGMENT_BYTES : MIB / 2;
    const int threads =
        save.needs_no_data
            ? 1
            : cpu_threads(options->threads,
                          min_i64((int64_t)(bytes / worth_a_thread), most_workers(&save)));
    const int slots = threads == 1 ? 1 : (int)max_i64(threads, RAW_WORKERS) + 1;
    csparse_status status = pipeline_run(
        &(pipeline){plan_segment, prepare_segment, emit_segment, &save, slots, threads});
    for (draft *d = save.drafts; d < save.drafts + slots; d++) {
        free(d->encoded);
        for (int part = 0; part < SEGMENT_PARTS; part++)
            status = lane_release(d->staging[part], status);
    }
    for (int worker = 0; worker < threads; worker++)
        encoder_free(save.encoders[worker]);
    return status;
}
