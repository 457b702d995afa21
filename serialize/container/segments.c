#include "serialize/container/segments.h"

#include "src/base/arithmetic.h"
#include "src/base/hash.h"
#include "src/base/parallel.h"
#include "src/device/lane.h"
#include "src/matrix/validate.h"

#define SEGMENT_BYTES (4 * MIB)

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
    const csparse_matrix *matrix;
    const csparse_info *info;
    csparse_compression mode;
    encoder *encoders[MOST_WORKERS];
    array_id array; /* with `first`, the next segment */
    int64_t first;
    draft drafts[MOST_SLOTS];
} saving;

static csparse_status plan_segment(void *context, int slot, bool *filled)
{
    saving *save = context;
    for (; save->first == array_length(save->info, save->array); save->first = 0)
        if (++save->array == ARRAY_COUNT)
            return CSPARSE_OK;
    const int64_t length = array_length(save->info, save->array);
    const int64_t most =
        (int64_t)(SEGMENT_BYTES / element_size(array_type(save->info, save->array)));
    draft *d = &save->drafts[slot];
    d->segment = (segment){
        .array = save->array,
        .first = save->first,
        .count = min_i64(most, length - save->first),
        .align = length > most && save->mode == CSPARSE_COMPRESS_NONE ? MAX_ALIGN : DEFAULT_ALIGN,
        .chunks = d->chunks};
    d->encoded_bytes = 0;
    save->first += d->segment.count;
    *filled = true;
    return CSPARSE_OK;
}

static csparse_status add_chunk(saving *save, draft *d, int worker, element_run run, int64_t first)
{
    segment *s = &d->segment;
    if (s->array == ARRAY_INDICES && !on_device(save->matrix->place))
        TRY(validate_indices(save->info, run.data, first, run.count, CSPARSE_BAD_ARGUMENT));
    chunk *c = &d->chunks[s->chunk_count];
    *c = (chunk){CODEC_RAW, run.count, (size_t)run.count * type_size(run.type), 0};
    const uint8_t *stored = run.data;
    if (save->mode != CSPARSE_COMPRESS_NONE) {
        if (!d->encoded && !(d->encoded = memory_sparse(SEGMENT_BYTES)))
            return CSPARSE_OUT_OF_MEMORY;
        TRY(chunk_encode(&c->codec, d->encoded + d->encoded_bytes, &c->bytes,
                         &save->encoders[worker], run, save->mode));
    }
    if (c->codec != CODEC_RAW) {
        stored = d->encoded + d->encoded_bytes;
        d->encoded_bytes += c->bytes;
    }
    c->hash = hash_bytes(stored, c->bytes);
    d->stored[s->chunk_count++] = stored;
    s->bytes += c->bytes;
    return CSPARSE_OK;
}

static csparse_status prepare_segment(void *context, int slot, int worker)
{
    saving *save = context;
    draft *d = &save->drafts[slot];
    const segment *s = &d->segment;
    const csparse_type type = array_type(save->info, s->array);
    const size_t size = element_size(type);
    const int64_t most = (int64_t)(PART_BYTES / size);
    for (int64_t part = 0; part * most < s->count; part++) {
        const int64_t first = s->first + part * most, count = min_i64(most, s->count - part * most);
        const void *run = (uint8_t *)matrix_array(save->matrix, s->array) + (size_t)first * size;
        if (on_device(save->matrix->place)) {
            if (!d->staging[part])
                TRY(lane_acquire(&d->staging[part], save->matrix->place.device));
            TRY(lane_download(d->staging[part], run, (size_t)count * size, &run));
        }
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
    return CSPARSE_OK;
}

/* As many as keep a save within 64 MiB: each has a draft and an encoder. Of those, a device matrix
 * gives up half to the pinned lanes. */
static int most_workers(const saving *save)
{
    if (save->mode == CSPARSE_COMPRESS_NONE)
        return RAW_WORKERS;
    const size_t chunk_bytes = CHUNK_ELEMENTS * max_size(type_size(save->info->value_type), 8);
    const size_t each =
        SEGMENT_BYTES + chunk_bytes * (save->mode == CSPARSE_COMPRESS_FAST ? 6 : 12);
    const size_t budget =
        60 * MIB - SEGMENT_BYTES - (on_device(save->matrix->place) ? MAX_LANES * PART_BYTES : 0);
    return (int)min_size(budget / each, MOST_WORKERS);
}

static csparse_status write_entry(writer *w, const csparse_matrix *matrix, const csparse_info *info,
                                  const csparse_write_options *options)
{
    TRY(writer_head(w, info));
    saving save = {.out = w, .matrix = matrix, .info = info, .mode = options->compression};
    const size_t worth_a_thread = save.mode == CSPARSE_COMPRESS_NONE ? SEGMENT_BYTES : MIB / 2;
    const int threads = cpu_threads(
        options->threads, min_i64(info_bytes(info) / (int64_t)worth_a_thread, most_workers(&save)));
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
    return status == CSPARSE_OK ? writer_end(w, info->nnz) : status;
}

csparse_status container_write(const csparse_matrix *matrix, const csparse_info *info, sink *out,
                               const csparse_write_options *options)
{
    /* Host indices are checked chunk by chunk, while they are in cache. */
    TRY(on_device(matrix->place)
            ? validate_matrix(matrix, options->stream, 0, CSPARSE_BAD_ARGUMENT)
            : validate_array(matrix, ARRAY_OFFSETS, NULL, options->threads, CSPARSE_BAD_ARGUMENT));
    sink_expect(out, info_bytes(info) + info_bytes(info) / 32 + (int64_t)(2 * KIB));
    writer w;
    csparse_status status = writer_open(&w, out);
    if (status == CSPARSE_OK)
        status = write_entry(&w, matrix, info, options);
    return writer_close(&w, status);
}
