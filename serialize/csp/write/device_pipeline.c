#include "serialize/csp/write/device_pipeline.h"

#include "serialize/codec/shrink_device.h"
#include "src/device/device.h"
#include "src/device/lane.h"

enum {
    CARRIERS = 3, /* lanes; with fewer copies in flight the bus has gaps */
    PIECES = CARRIERS * LANE_SLOTS,
    WAVES = LANE_SLOTS
};

typedef struct device_saving {
    writer *out;
    const entry_parts *parts;
    int version;
    slicer next;
    lane *encoding; /* its slots take the results of the waves in turn */
    lane *carriers[CARRIERS];
    uint8_t *memory; /* the stored bytes of each wave, then the workspace */
    size_t wave_bytes;
    slice waves[WAVES];
} device_saving;

/* One wave's stored bytes on their way to the host, a slot at a time. */
typedef struct crossing {
    lane **carriers;
    const uint8_t *from;
    size_t bytes;
    size_t requested, arrived; /* pieces */
    const uint8_t *at;         /* what is left of the latest piece */
    size_t left;
} crossing;

static size_t chunk_bytes(csparse_type type)
{
    return (size_t)device_chunk_elements(type) * type_size(type);
}

/* Each turn of a lane waits for the copy that was requested a round of the ring ago. */
static csparse_status turn_ring(crossing *c, void **slot)
{
    if (c->requested > 0 && (c->requested - 1) * SLOT_BYTES < c->bytes) {
        const size_t at = (c->requested - 1) * SLOT_BYTES;
        TRY(lane_request(c->carriers[(c->requested - 1) % CARRIERS], c->from + at,
                         min_size(SLOT_BYTES, c->bytes - at)));
    }
    return lane_next_slot(c->carriers[c->requested++ % CARRIERS], slot);
}

static csparse_status write_payload(sink *out, crossing *c, size_t bytes)
{
    while (bytes > 0) {
        if (c->left == 0) {
            void *slot = NULL;
            while (c->requested <= c->arrived + PIECES)
                TRY(turn_ring(c, &slot));
            c->at = slot;
            c->left = min_size(SLOT_BYTES, c->bytes - c->arrived++ * SLOT_BYTES);
        }
        const size_t taken = min_size(bytes, c->left);
        TRY(sink_write(out, c->at, taken));
        c->at += taken;
        c->left -= taken;
        bytes -= taken;
    }
    return CSPARSE_OK;
}

static csparse_status write_wave(device_saving *save, int wave, const shrunk_chunk *results)
{
    const slice *all = &save->waves[wave];
    const int32_t each = device_chunk_elements(all->run.type);
    const int64_t count = divide_up(all->run.count, each);
    const size_t whole_chunk = chunk_bytes(all->run.type);
    crossing c = {.carriers = save->carriers,
                  .from = save->memory + (size_t)wave * save->wave_bytes};
    for (int64_t i = 0; i < count; i++)
        c.bytes += results[i].bytes;
    for (int64_t i = 0; i < count;) {
        chunk chunks[SEGMENT_CHUNKS];
        segment s = {all->array, all->first + i * each, .chunks = chunks};
        for (; i < count && (size_t)s.chunk_count * whole_chunk < SEGMENT_BYTES; i++) {
            const shrunk_chunk *r = &results[i];
            const int32_t elements = (int32_t)min_i64(each, all->run.count - i * each);
            chunks[s.chunk_count++] =
                (chunk){(codec_id)r->codec, elements, r->bytes,
                        r->bytes > SHORT_HASH_BYTES ? r->hash : hash_bytes(r->few, r->bytes)};
            s.count += elements;
            s.bytes += r->bytes;
        }
        s.align = usual_alignment(&s);
        TRY(writer_segment(save->out, &s));
        TRY(write_payload(save->out->out, &c, s.bytes));
        TRY(meter_add(save->out->out->channel.meter, s.count * (int64_t)type_size(all->run.type)));
    }
    return CSPARSE_OK;
}

/* Enqueues the next wave, if there is one. Its results come to the lane's present slot. */
static csparse_status start_wave(device_saving *save, int wave)
{
    slice *next = &save->waves[wave];
    slicer ahead = save->next;
    next->run.count = 0;
    if (!next_slice(next, &ahead, save->parts, SEGMENT_BYTES))
        return CSPARSE_OK;
    next_slice(next, &save->next, save->parts, DEVICE_WAVE_CHUNKS * chunk_bytes(next->run.type));
    shrunk_chunk *results = lane_device_memory(save->encoding);
    TRY(shrink_on_device((shrinking){next->run, save->version,
                                     save->memory + WAVES * save->wave_bytes, results,
                                     save->memory + (size_t)wave * save->wave_bytes},
                         lane_place(save->encoding)));
    const int64_t chunks = divide_up(next->run.count, device_chunk_elements(next->run.type));
    return lane_request(save->encoding, results, (size_t)chunks * sizeof *results);
}

static csparse_status run_waves(device_saving *save)
{
    for (int64_t turn = 0;; turn++) {
        const int wave = (int)(turn % WAVES);
        void *results;
        TRY(lane_next_slot(save->encoding, &results));
        if (turn >= WAVES && save->waves[wave].run.count == 0)
            return CSPARSE_OK;
        if (turn >= WAVES)
            TRY(write_wave(save, wave, results));
        TRY(start_wave(save, wave));
    }
}

static csparse_status equip(device_saving *save)
{
    const csparse_place place = save->parts->place;
    int64_t most_chunks = 0;
    for (array_id array = 0; array < ARRAY_COUNT; array++) {
        const csparse_type type = array_type(save->parts->info, array);
        const int64_t chunks =
            min_i64(divide_up(save->parts->arrays[array].count, device_chunk_elements(type)),
                    DEVICE_WAVE_CHUNKS);
        most_chunks = max_i64(most_chunks, chunks);
        save->wave_bytes = max_size(save->wave_bytes, (size_t)chunks * chunk_bytes(type));
    }
    TRY(lane_acquire(&save->encoding, place.device));
    for (int i = 0; i < CARRIERS; i++)
        TRY(lane_acquire(&save->carriers[i], place.device));
    return device_borrow((void **)&save->memory,
                         WAVES * save->wave_bytes + (size_t)most_chunks * device_workspace_bytes(),
                         lane_place(save->encoding));
}

csparse_status write_from_device(bool *declined, writer *w, const entry_parts *parts, int version)
{
    device_saving save = {.out = w, .parts = parts, .version = version};
    csparse_status status = equip(&save);
    *declined = status != CSPARSE_OK;
    if (status == CSPARSE_OK)
        status = run_waves(&save);
    for (int i = 0; i < CARRIERS; i++)
        status = lane_release(save.carriers[i], status);
    if (save.memory)
        device_give_back(save.memory, lane_place(save.encoding));
    return lane_release(save.encoding, *declined ? CSPARSE_OK : status);
}
