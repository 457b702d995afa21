/* The public call that lists a file. */
#include "serialize/csp/read/contents.h"
#include "serialize/formats/table.h"
#include "serialize/input.h"

typedef struct stored_entry {
    csparse_entry entry;
    csparse_storage arrays[ARRAY_COUNT];
} stored_entry;

/* One allocation: this, and after its entries the table of pointers to them, and their labels. */
typedef struct listing {
    csparse_contents contents;
    stored_entry entries[];
} listing;

static csparse_status publish(csparse_contents **out, csparse_format format, int64_t bytes,
                              const entry_summary *summaries, size_t count)
{
    const size_t entry_bytes = sizeof(stored_entry) + sizeof(csparse_entry *);
    size_t size = sizeof(listing) + count * entry_bytes;
    for (size_t i = 0; i < count; i++)
        size += label_bytes(summaries[i].label);
    listing *made = memory_zeroed(1, size);
    if (!made)
        return CSPARSE_OUT_OF_MEMORY;
    const csparse_entry **table = (const csparse_entry **)(made->entries + count);
    char *room = (char *)(table + count);
    for (size_t i = 0; i < count; i++) {
        stored_entry *listed = &made->entries[i];
        table[i] = &listed->entry;
        const label copy = label_copy(room, summaries[i].label);
        room += label_bytes(copy);
        listed->entry = (csparse_entry){.info = summaries[i].info,
                                        .name = copy.name,
                                        .metadata = copy.metadata,
                                        .position = summaries[i].position,
                                        .kind = summaries[i].kind,
                                        .pattern_digest = summaries[i].pattern};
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

static csparse_status list_csp(csparse_contents **out, source *in)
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

static csparse_status list_foreign(csparse_contents **out, source *in,
                                   const csparse_read_options *options)
{
    entry_summary summary = {0};
    TRY(foreign_peek(&summary.info, in, options));
    return publish(out, foreign_format_of(in->ahead, in->peeked), in->size, &summary, 1);
}

static csparse_status list(void *out, source *in, const csparse_read_options *options)
{
    return options->format == CSPARSE_FORMAT_CSP ? list_csp(out, in)
                                                 : list_foreign(out, in, options);
}

csparse_status csparse_list(csparse_contents **out, const char *path,
                            const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    return read_all_from_path(list, out, path, options);
}
