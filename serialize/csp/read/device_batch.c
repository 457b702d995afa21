#include "serialize/csp/read/device_batch.h"

#include "src/device/buffer.h"

/* A fault's tag: the array, then the first element, then the packed_fault. */
enum {
    FAULT_BITS = 2,
    ARRAY_SHIFT = 62
};

#define NO_FAULT UINT64_MAX

csparse_status in_chunk(csparse_status status, array_id array, int64_t first)
{
    if (status != CSPARSE_CORRUPT)
        return status;
    return fail_within(status, "the chunk at %s[%" PRId64 "]", array_name(array), first);
}

csparse_status fault_cell_open(fault_cell *cell, int device)
{
    TRY(lane_acquire(&cell->owner, device));
    cell->first = lane_device_memory(cell->owner);
    return buffer_copy(cell->first, lane_place(cell->owner), &(uint64_t){NO_FAULT},
                       csparse_host(NULL), sizeof *cell->first);
}

static csparse_status read_fault(const fault_cell *cell)
{
    const void *copy;
    TRY(lane_download(cell->owner, cell->first, sizeof *cell->first, &copy));
    const uint64_t tag = *(const uint64_t *)copy;
    if (tag == NO_FAULT)
        return CSPARSE_OK;
    const uint64_t first = (tag & (((uint64_t)1 << ARRAY_SHIFT) - 1)) >> FAULT_BITS;
    return in_chunk(packed_fail((packed_fault)(tag & low_mask(FAULT_BITS))),
                    (array_id)(tag >> ARRAY_SHIFT), (int64_t)first);
}

csparse_status fault_cell_close(fault_cell *cell, csparse_status status)
{
    if (cell->owner && status == CSPARSE_OK)
        status = read_fault(cell);
    return lane_release(cell->owner, status);
}

csparse_status device_batch_landing(uint8_t **out, device_batch *s, lane *staging,
                                    const fault_cell *cell, int chunks, size_t bytes)
{
    if (!s->work && !(s->work = memory_new(DEVICE_BATCH_CHUNKS, sizeof *s->work)))
        return CSPARSE_OUT_OF_MEMORY;
    if (s->count + chunks > DEVICE_BATCH_CHUNKS || s->bytes + bytes > DEVICE_BATCH_BYTES)
        TRY(device_batch_send(s, staging, cell));
    if (s->count == 0)
        TRY(lane_next_slot(staging, (void **)&s->slot));
    *out = s->slot + s->bytes;
    return CSPARSE_OK;
}

csparse_status device_batch_add(device_batch *s, lane *staging, const chunk *c, array_id array,
                                csparse_type type, int64_t first, void *out)
{
    unpacking *work = &s->work[s->count];
    *work = (unpacking){.stored = (const uint8_t *)lane_device_memory(staging) + s->bytes,
                        .out = out,
                        .tag = (uint64_t)array << ARRAY_SHIFT | (uint64_t)first << FAULT_BITS};
    TRY(in_chunk(packed_parse(&work->chunk, s->slot + s->bytes, c->bytes, type, c->count, c->codec),
                 array, first));
    s->bytes += c->bytes;
    s->count++;
    return CSPARSE_OK;
}

/* The slot's copy takes the first half of the lane's device memory, and dictionaries the second.
 * Gives room there to as many chunks from `first` on as fit, and returns where they end. */
static int place_dictionaries(device_batch *s, uint8_t *room, int first)
{
    size_t used = 0;
    for (int i = first; i < s->count; i++) {
        const packed_chunk *c = &s->work[i].chunk;
        s->work[i].entries = room + used;
        if (c->flags & HAS_DICTIONARY)
            used += round_up((size_t)c->distinct * c->word_bytes, sizeof(uint64_t));
        if (used > SLOT_BYTES)
            return i;
    }
    return s->count;
}

csparse_status device_batch_send(device_batch *s, lane *staging, const fault_cell *cell)
{
    if (s->count == 0)
        return CSPARSE_OK;
    uint8_t *device = lane_device_memory(staging);
    int starts[DEVICE_BATCH_CHUNKS + 1] = {0}, launches = 0;
    for (; starts[launches] < s->count; launches++)
        starts[launches + 1] = place_dictionaries(s, device + SLOT_BYTES, starts[launches]);

    const size_t work_at = round_up(s->bytes, CODEC_SLACK);
    const size_t work_bytes = (size_t)s->count * sizeof *s->work;
    memcpy(s->slot + work_at, s->work, work_bytes);
    s->count = 0;
    s->bytes = 0;
    TRY(lane_upload(staging, device, work_at + work_bytes));
    for (int i = 0; i < launches; i++)
        TRY(unpack_on_device((const unpacking *)(device + work_at) + starts[i],
                             starts[i + 1] - starts[i], cell->first, lane_place(staging)));
    return CSPARSE_OK;
}
