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
    MOST_WORKERS = 3, /* hashing is several times faster than any sink */
    MOST_SLOTS = MOST_WORKERS + 1
};

/* A segment on its way out. */
typedef struct draft {
    segment segment;
    chunk chunks[SEGMENT_CHUNKS];
    const uint8_t *stored[SEGMENT_CHUNKS]; /* each chunk's bytes */
    lane *staging[SEGMENT_PARTS];
} draft;

typedef struct saving {
    writer *out;
    const csparse_matrix *matrix;
    const csparse_info *info;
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
    d->segment = (segment){.array = save->array,
                           .first = save->first,
                           .count = min_i64(most, length - save->first),
                           .align = length > most ? MAX_ALIGN : DEFAULT_ALIGN,
                           .chunks = d->chunks};
    save->first += d->segment.count;
    *filled = true;
    return CSPARSE_OK;
}

/* Adds the chunks of `count` elements, which are in host memory at `run`. */
static csparse_status add_chunks(const saving *save, draft *d, const uint8_t *run, int64_t first,
                                 int64_t count)
{
    segment *s = &d->segment;
    const size_t size = type_size(array_type(save->info, s->array));
    for (int64_t done = 0; done < count; done += CHUNK_ELEMENTS) {
        const int64_t elements = min_i64(CHUNK_ELEMENTS, count - done);
        const uint8_t *data = run + (size_t)done * size;
        const size_t bytes = (size_t)elements * size;
        const uint64_t hash = hash_bytes(data, bytes);
        if (s->array == ARRAY_INDICES && !on_device(save->matrix->place))
            TRY(validate_indices(save->info, data, first + done, elements, CSPARSE_BAD_ARGUMENT));
        d->stored[s->chunk_count] = data;
        d->chunks[s->chunk_count++] = (chunk){CODEC_RAW, (int32_t)elements, bytes, hash};
        s->bytes += bytes;
    }
    return CSPARSE_OK;
}

static csparse_status prepare_segment(void *context, int slot, int worker)
{
    (void)worker;
    saving *save = context;
    draft *d = &save->drafts[slot];
    const segment *s = &d->segment;
    const size_t size = element_size(array_type(save->info, s->array));
    const int64_t most = (int64_t)(PART_BYTES / size);
    for (int64_t part = 0; part * most < s->count; part++) {
        const int64_t first = s->first + part * most, count = min_i64(most, s->count - part * most);
        const void *run = (uint8_t *)matrix_array(save->matrix, s->array) + (size_t)first * size;
        if (on_device(save->matrix->place)) {
            if (!d->staging[part])
                TRY(lane_acquire(&d->staging[part], save->matrix->place.device));
            TRY(lane_download(d->staging[part], run, (size_t)count * size, &run));
        }
        TRY(add_chunks(save, d, run, first, count));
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

static csparse_status write_entry(writer *w, const csparse_matrix *matrix, const csparse_info *info,
                                  int threads)
{
    TRY(writer_head(w, info));
    saving save = {.out = w, .matrix = matrix, .info = info};
    threads =
        cpu_threads(threads, min_i64(info_bytes(info) / (int64_t)SEGMENT_BYTES, MOST_WORKERS));
    csparse_status status = pipeline_run(
        &(pipeline){plan_segment, prepare_segment, emit_segment, &save, MOST_SLOTS, threads});
    for (int slot = 0; slot < MOST_SLOTS; slot++)
        for (int part = 0; part < SEGMENT_PARTS; part++)
            status = lane_release(save.drafts[slot].staging[part], status);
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
        status = write_entry(&w, matrix, info, options->threads);
    return writer_close(&w, status);
}
