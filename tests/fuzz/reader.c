#include "tests/fuzz/reader.h"

#include "tests/fuzz/properties.h"

#include <csparse/msgpack.h>

/* Loads the entry in a way that `choice` picks, and returns a sum of what came, or 0 if it was
 * refused. */
static uint64_t load_entry(csparse_reader *reader, const csparse_entry *entry,
                           csparse_matrix **latest, uint32_t choice)
{
    /* A sound file may have values that do not convert, and their refusal would end a stream. */
    if (entry->kind == CSPARSE_ENTRY_VALUES)
        return csparse_get_info(*latest).value_type == entry->info.value_type &&
               accepted(csparse_reader_load_values(*latest, reader, NULL));
    if (entry->kind == CSPARSE_ENTRY_MATRIX) {
        csparse_destroy(*latest);
        return accepted(csparse_reader_load(latest, reader, NULL));
    }
    double numbers[2 * 4] = {0};
    const int64_t corner[] = {entry->info.rows / 2, entry->info.cols / 3};
    const int64_t rows = entry->info.rows - corner[0], cols = entry->info.cols - corner[1];
    const csparse_dense view =
        csparse_block(entry->info.value_type, numbers, rows < 2 ? rows : 2, cols < 2 ? cols : 2,
                      (csparse_order)(choice % 2), csparse_host(NULL));
    if (!accepted(csparse_reader_load_dense_into(view, reader, corner, NULL)))
        return 0;
    uint64_t sum = 1;
    for (size_t i = 0; i < sizeof numbers; i++)
        sum = sum * 31 + ((const uint8_t *)numbers)[i];
    return sum;
}

/* A sum of all that the reader gave, or 0 if it did not reach the end. */
static uint64_t step_through(csparse_endpoint from, uint32_t choice)
{
    const csparse_read_options options = fuzz_options(CSPARSE_FORMAT_CSP);
    csparse_reader *reader;
    csparse_matrix *latest = NULL;
    const csparse_entry *entry;
    uint64_t sum = 1;
    bool fine = accepted(csparse_reader_open(&reader, from, &options));
    while (fine && (fine = accepted(csparse_reader_next(&entry, reader))) && entry)
        sum = sum * 31 + (choice >> 1 & 1 ? load_entry(reader, entry, &latest, choice) : 0) +
              (uint64_t)entry->position;
    csparse_reader_destroy(reader);
    csparse_destroy(latest);
    return fine ? sum | 1 : 0;
}

/* A listing has checked the index, so every name must be found, at its first entry. */
static void find_every_name(csparse_endpoint from)
{
    const csparse_read_options options = fuzz_options(CSPARSE_FORMAT_CSP);
    csparse_reader *reader;
    csparse_contents *contents = NULL;
    const csparse_entry *entry;
    if (!accepted(csparse_reader_open(&reader, from, &options)))
        return;
    if (!from.read)
        accepted(csparse_reader_find(&entry, reader, "b"));
    accepted(csparse_reader_list(&contents, reader));
    for (int64_t i = 0; contents && i < contents->entry_count; i++) {
        const csparse_entry *listed = contents->entries[i];
        assert_ok(*listed->name ? csparse_reader_find(&entry, reader, listed->name)
                                : csparse_reader_seek(&entry, reader, listed->position));
        assert_true(strcmp(entry->name, listed->name) == 0 && entry->position <= listed->position);
    }
    csparse_free(contents);
    csparse_reader_destroy(reader);
}

static void measure(blob message, bool sound, size_t step)
{
    csparse_read_options options = fuzz_options(CSPARSE_FORMAT_CSP);
    options.max_bytes = INT64_MAX;
    csparse_extent extent = {0};
    bool fine = true;
    for (size_t size = message.size % step; fine && size <= message.size; size += step)
        if ((fine = accepted(csparse_measure_message(&extent, message.data, size, &options))))
            assert_equal(extent.complete, extent.length <= (int64_t)size);
    assert_true(!sound || (fine && extent.complete && extent.length == (int64_t)message.size));
}

void check_stepping(blob message, bool sound, uint32_t choice)
{
    blob_reader stream = {message, 0, 61};
    const csparse_endpoint buffer = csparse_buffer(message.data, message.size);
    const csparse_endpoint callback = csparse_callbacks(read_from_blob, NULL, &stream);
    const uint64_t in_place = step_through(buffer, choice),
                   streamed = step_through(callback, choice);
    assert_true(!sound || (in_place != 0 && streamed == in_place));
    stream.position = 0;
    find_every_name(choice >> 2 & 1 ? callback : buffer);
    measure(message, sound, 1 + choice);
}

void check_unpacking(blob message, const csparse_matrix *matrix,
                     const csparse_read_options *options)
{
    const msgpack_object value = {MSGPACK_OBJECT_BIN,
                                  .via.bin = {(uint32_t)message.size, (const char *)message.data}};
    csparse_matrix *unpacked;
    accepted(csparse_msgpack_unpack(&unpacked, &value, options));
    expect_matrix(unpacked, matrix);
}
