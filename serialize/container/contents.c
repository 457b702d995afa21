#include "serialize/container/contents.h"

#include "serialize/container/walker.h"
#include "src/base/arithmetic.h"

static csparse_status skip_payload(source *in, size_t bytes)
{
    if (source_is_seekable(in)) {
        in->position += (int64_t)bytes; /* the walker has seen that they are there */
        return CSPARSE_OK;
    }
    char unused[16 * KIB];
    for (size_t done = 0; done < bytes; done += sizeof unused)
        TRY(read_exactly(in, unused, min_size(bytes - done, sizeof unused), "a segment's payload"));
    return CSPARSE_OK;
}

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
    entry_summary summary = {.info = w->info};
    for (;;) {
        segment s;
        bool found;
        TRY(walker_next_segment(w, &s, &found));
        if (!found)
            return byte_list_append(summaries, &summary, sizeof summary);
        count_segment(&summary.arrays[s.array], &s);
        TRY(skip_payload(w->in, s.bytes));
    }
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
