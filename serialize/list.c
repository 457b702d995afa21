#include "serialize/list.h"

#include "serialize/container/contents.h"
#include "serialize/formats/gzip.h"
#include "serialize/formats/mtx.h"

typedef struct listed_entry {
    csparse_entry entry;
    csparse_storage arrays[ARRAY_COUNT];
} listed_entry;

/* One allocation: this, and after its entries the table of pointers to them, and their labels. */
typedef struct listing {
    csparse_contents contents;
    listed_entry entries[];
} listing;

static csparse_status publish(csparse_contents **out, csparse_format format, int64_t bytes,
                              const entry_summary *summaries, size_t count)
{
    const size_t entry_bytes = sizeof(listed_entry) + sizeof(csparse_entry *);
    size_t size = sizeof(listing) + count * entry_bytes;
    for (size_t i = 0; i < count; i++)
        size += label_bytes(summaries[i].label);
    listing *made = memory_zeroed(1, size);
    if (!made)
        return CSPARSE_OUT_OF_MEMORY;
    const csparse_entry **table = (const csparse_entry **)(made->entries + count);
    char *room = (char *)(table + count);
    for (size_t i = 0; i < count; i++) {
        listed_entry *listed = &made->entries[i];
        table[i] = &listed->entry;
        const label copy = label_copy(room, summaries[i].label);
        room += label_bytes(copy);
        listed->entry = (csparse_entry){.info = summaries[i].info,
                                        .name = copy.name,
                                        .metadata = copy.metadata,
                                        .kind = summaries[i].kind};
        if (format == CSPARSE_FORMAT_CSP) {
            memcpy(listed->arrays, summaries[i].arrays, sizeof listed->arrays);
            listed->entry.offsets = &listed->arrays[ARRAY_OFFSETS];
            listed->entry.indices = &listed->arrays[ARRAY_INDICES];
            listed->entry.values = &listed->arrays[ARRAY_VALUES];
        }
    }
    made->contents = (csparse_contents){format, bytes, (int64_t)count, table};
    *out = &made->contents;
    return CSPARSE_OK;
}

csparse_status list_csp(csparse_contents **out, source *in)
{
    byte_list summaries = {0};
    csparse_status status = container_summarize(&summaries, in);
    if (status == CSPARSE_OK)
        status =
            publish(out, CSPARSE_FORMAT_CSP, in->position, (const entry_summary *)summaries.data,
                    summaries.size / sizeof(entry_summary));
    summaries_free(&summaries);
    return status;
}

csparse_status list_mtx(csparse_contents **out, source *in)
{
    const bool gzipped = gzip_is_magic(in->ahead, in->peeked);
    entry_summary summary = {0};
    TRY(mtx_peek(&summary.info, in));
    return publish(out, gzipped ? CSPARSE_FORMAT_MTX_GZ : CSPARSE_FORMAT_MTX, in->size, &summary,
                   1);
}
