#include "serialize/csp/read/contents.h"

#include "serialize/csp/read/walker.h"

static void count_segment(csparse_storage *storage, const segment *s)
{
    _Static_assert(CODEC_COUNT == 3, "csparse_storage has a count for each codec");
    storage->bytes += (int64_t)s->bytes;
    for (int i = 0; i < s->chunk_count; i++) {
        storage->raw_chunks += s->chunks[i].codec == CODEC_RAW;
        storage->packed_chunks += s->chunks[i].codec == CODEC_PACKED;
        storage->zstd_chunks += s->chunks[i].codec == CODEC_ZSTD;
    }
}

static csparse_status summarize_entry(byte_list *summaries, walker *w)
{
    void *room = memory_new(1, label_bytes(w->entry.label));
    if (!room)
        return CSPARSE_OUT_OF_MEMORY;
    entry_summary summary = {w->entry.kind, w->position,
                             w->entry.info, label_copy(room, w->entry.label),
                             .room = room,  .pattern = w->entry.pattern};
    csparse_status status = CSPARSE_OK;
    for (bool found = true; status == CSPARSE_OK && found;) {
        segment s;
        status = walker_next_segment(w, &s, &found);
        if (status == CSPARSE_OK && found) {
            count_segment(&summary.arrays[s.array], &s);
            status = walker_skip_payload(w, &s);
        }
    }
    if (status == CSPARSE_OK)
        status = byte_list_append(summaries, &summary, sizeof summary);
    if (status != CSPARSE_OK)
        free(room);
    return status;
}

void summaries_free(byte_list *summaries)
{
    for (size_t i = 0; i < summaries->size / sizeof(entry_summary); i++)
        free(((entry_summary *)summaries->data)[i].room);
    free(summaries->data);
}

csparse_status container_summarize(byte_list *summaries, source *in)
{
    walker w;
    csparse_status status = walker_open(&w, in);
    for (bool found = true; status == CSPARSE_OK && found;) {
        status = walker_next_entry(&w, &found);
        if (status == CSPARSE_OK && found)
            status = summarize_entry(summaries, &w);
    }
    walker_close(&w);
    return status;
}
