#include "serialize/csp/write/block_entry.h"

#include "serialize/csp/write/pipeline.h"
#include "src/base/arithmetic.h"
#include "src/base/cpu.h"
#include "src/matrix/validate.h"

#include <errno.h>
#include <unistd.h>

/* What is gathered of each array from small blocks: enough to keep the save pipeline busy. */
#define HELD_BYTES (8 * SEGMENT_BYTES)
#define LARGE_BLOCK_BYTES (2 * SEGMENT_BYTES)

enum {
    OFFSETS_AT_ONCE = 1 << 16
};

typedef struct held_array {
    uint8_t *data; /* [HELD_BYTES] */
    int64_t first, count;
} held_array;

struct block_entry {
    writer *out;
    head head; /* with the entries so far */
    csparse_write_options options;
    bool started; /* the head is in the file */
    int64_t lines;
    held_array held[ARRAY_COUNT]; /* offsets as i64; earlier ones are in the scratch file */
    channel scratch;
    int64_t block_offsets[OFFSETS_AT_ONCE];
    char *label_room[];
};

/* At most what a matrix still writes, if its next block is its last and has `nnz` entries: its
 * head, end and offsets, and of the other two arrays the block, and all that is
 * held before and after it. */
static int64_t records_to_come(const csparse_info *info, int64_t nnz)
{
    const int64_t offset_bytes = multiply_saturated(array_length(info, ARRAY_OFFSETS), sizeof nnz);
    const int64_t bytes =
        nnz * (int64_t)(type_size(info->index_type) + type_size(info->value_type));
    return 2 + segments_for(offset_bytes) + segments_for(bytes) +
           2 * (2 * segments_for(HELD_BYTES) + 2);
}

csparse_status blocks_begin(block_entry **out, writer *w, const csparse_info *info,
                            const csparse_write_options *options)
{
    const label given = {options->name, options->metadata};
    csparse_info empty = *info;
    empty.nnz = 0;
    TRY(validate_info(&empty, CSPARSE_BAD_ARGUMENT));
    TRY(writer_check_room(w, records_to_come(&empty, 0)));
    block_entry *entry = memory_zeroed(1, sizeof *entry + label_bytes(given));
    if (!entry)
        return CSPARSE_OUT_OF_MEMORY;
    entry->out = w;
    entry->head = (head){CSPARSE_ENTRY_MATRIX, empty, label_copy(entry->label_room, given),
                         .rewritable = true};
    entry->options = *options;
    entry->scratch = (channel){.fd = -1, .is_file = true};
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        if (!(entry->held[array].data = memory_new(1, HELD_BYTES))) {
            blocks_free(entry);
            return CSPARSE_OUT_OF_MEMORY;
        }
    index_set(entry->held[ARRAY_OFFSETS].data, CSPARSE_I64, 0, info->settings.base);
    entry->held[ARRAY_OFFSETS].count = 1;
    *out = entry;
    return CSPARSE_OK;
}

void blocks_free(block_entry *entry)
{
    if (!entry)
        return;
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        free(entry->held[array].data);
    if (entry->scratch.fd >= 0)
        close(entry->scratch.fd);
    free(entry);
}

int64_t blocks_lines_left(const block_entry *entry)
{
    return info_lines(&entry->head.info) - entry->lines;
}

static csparse_status check_same_type(const csparse_info *block, const csparse_info *whole,
                                      array_id array)
{
    if (array_type(block, array) == array_type(whole, array))
        return CSPARSE_OK;
    return fail(CSPARSE_BAD_ARGUMENT, "the block's %s are %s, expected %s", array_name(array),
                csparse_type_name(array_type(block, array)),
                csparse_type_name(array_type(whole, array)));
}

csparse_status blocks_check(const block_entry *entry, const csparse_matrix *block, void *stream)
{
    const csparse_info *whole = &entry->head.info;
    const bool by_rows = whole->layout == CSPARSE_CSR;
    csparse_info info;
    TRY(matrix_describe(&info, block));
    if (info.layout != whole->layout || info.settings.base != whole->settings.base)
        return fail(CSPARSE_BAD_ARGUMENT, "the block must be %s with base %d, like the matrix",
                    by_rows ? "CSR" : "CSC", whole->settings.base);
    if (info_across(&info) != info_across(whole) || info_lines(&info) > blocks_lines_left(entry))
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the block is %" PRId64 " x %" PRId64 ", but the matrix is %" PRId64
                    " x %" PRId64 " and has %" PRId64 " %s left",
                    info.rows, info.cols, whole->rows, whole->cols, blocks_lines_left(entry),
                    by_rows ? "rows" : "columns");
    TRY(check_same_type(&info, whole, ARRAY_INDICES));
    TRY(check_same_type(&info, whole, ARRAY_VALUES));
    TRY(place_await(block->place, &stream));
    return validate_for_segments(block, stream, entry->options.threads);
}

csparse_status blocks_check_room(const block_entry *entry, const csparse_matrix *block)
{
    return writer_check_room(entry->out, records_to_come(&entry->head.info, block->nnz));
}

csparse_status blocks_drop(block_entry *entry)
{
    return entry->started ? writer_drop_entry(entry->out) : CSPARSE_OK;
}

/* Adds the next `count` elements of an array to the parts. `last` says that no more will follow. */
static void take_next(entry_parts *parts, block_entry *entry, array_id array, const void *data,
                      int64_t count, bool last)
{
    held_array *held = &entry->held[array];
    parts->arrays[array] = (array_part){data, held->first, count, held->first > 0 || !last};
    held->first += count;
}

static csparse_status write_parts(block_entry *entry, const entry_parts *parts)
{
    if (!entry->started)
        TRY(writer_head(entry->out, &entry->head));
    entry->started = true;
    return write_segments(entry->out, parts, &entry->options);
}

static csparse_status write_held(block_entry *entry, array_id array, bool last)
{
    held_array *held = &entry->held[array];
    entry_parts parts = {.info = &entry->head.info};
    take_next(&parts, entry, array, held->data, held->count, last);
    held->count = 0;
    return write_parts(entry, &parts);
}

/* Copies elements [first, end) of one of the block's arrays, and writes whenever the room is full.
 */
static csparse_status hold(block_entry *entry, const csparse_matrix *block, array_id array,
                           int64_t first, int64_t end, csparse_place place)
{
    held_array *held = &entry->held[array];
    const size_t size = type_size(array_type(&entry->head.info, array));
    const uint8_t *data = matrix_array(block, array);
    for (int64_t count; size > 0 && first < end; first += count) {
        const int64_t room = (int64_t)(HELD_BYTES / size);
        if (held->count == room)
            TRY(write_held(entry, array, false));
        count = min_i64(end - first, room - held->count);
        TRY(buffer_copy(held->data + (size_t)held->count * size, csparse_host(NULL),
                        data + (size_t)first * size, place, (size_t)count * size));
        held->count += count;
    }
    return CSPARSE_OK;
}

static csparse_status hold_from(block_entry *entry, const csparse_matrix *block, int64_t first,
                                csparse_place place)
{
    TRY(hold(entry, block, ARRAY_INDICES, first, block->nnz, place));
    return hold(entry, block, ARRAY_VALUES, first, block->nnz, place);
}

/* A large block is written from where it is. Only its ends are held, and only if its segments must
 * be whole multiples of MAX_ALIGN, to be mapped. */
static csparse_status append_entries(block_entry *entry, const csparse_matrix *block,
                                     csparse_place place)
{
    const csparse_info *info = &entry->head.info;
    const size_t bytes =
        (size_t)block->nnz * (type_size(info->index_type) + type_size(info->value_type));
    if (bytes < LARGE_BLOCK_BYTES)
        return hold_from(entry, block, 0, place);
    const int64_t unit = entry->options.compression == CSPARSE_COMPRESS_NONE ? MAX_ALIGN : 1;
    const int64_t start = (unit - info->nnz % unit) % unit;
    const int64_t end = start + (block->nnz - start) / unit * unit;
    entry_parts middle = {.info = info, .place = place};
    for (array_id array = ARRAY_INDICES; array < ARRAY_COUNT; array++) {
        const size_t size = type_size(array_type(info, array));
        TRY(hold(entry, block, array, 0, start, place));
        TRY(write_held(entry, array, false));
        if (size > 0)
            take_next(&middle, entry, array,
                      (const uint8_t *)matrix_array(block, array) + (size_t)start * size,
                      end - start, false);
    }
    TRY(write_parts(entry, &middle));
    return hold_from(entry, block, end, place);
}

static csparse_status spill_offsets(block_entry *entry)
{
    held_array *held = &entry->held[ARRAY_OFFSETS];
    if (entry->scratch.fd < 0)
        TRY(atomic_file_scratch(&entry->scratch.fd, &entry->out->out->file));
    const size_t bytes = (size_t)held->count * sizeof(int64_t);
    held->count = 0;
    return channel_write(&entry->scratch, held->data, bytes);
}

static csparse_status append_offsets(block_entry *entry, const csparse_matrix *block, int64_t lines,
                                     csparse_place place)
{
    held_array *held = &entry->held[ARRAY_OFFSETS];
    const size_t size = type_size(block->offset_type);
    for (int64_t done = 0; done < lines; done += OFFSETS_AT_ONCE) {
        const int64_t count = min_i64(OFFSETS_AT_ONCE, lines - done);
        if ((size_t)(held->count + count) * sizeof(int64_t) > HELD_BYTES)
            TRY(spill_offsets(entry));
        TRY(buffer_copy(entry->block_offsets, csparse_host(NULL),
                        (const uint8_t *)block->offsets + (size_t)(done + 1) * size, place,
                        (size_t)count * size));
        int64_t *to = (int64_t *)held->data + held->count;
        for (int64_t i = 0; i < count; i++)
            to[i] = index_at(entry->block_offsets, block->offset_type, i) + entry->head.info.nnz;
        held->count += count;
    }
    return CSPARSE_OK;
}

csparse_status blocks_append(block_entry *entry, const csparse_matrix *block, void *stream)
{
    const csparse_place place = matrix_place(block, on_device(block->place) ? stream : NULL);
    const int64_t lines = matrix_lines(block);
    TRY(append_offsets(entry, block, lines, place));
    const int outer = cpu_exchange_threads(entry->options.threads);
    const csparse_status status = append_entries(entry, block, place);
    cpu_exchange_threads(outer);
    TRY(status);
    entry->lines += lines;
    entry->head.info.nnz += block->nnz;
    return CSPARSE_OK;
}

static csparse_status write_offsets(block_entry *entry)
{
    held_array *held = &entry->held[ARRAY_OFFSETS];
    const bool spilled = entry->scratch.fd >= 0;
    if (spilled) {
        TRY(spill_offsets(entry));
        if (lseek(entry->scratch.fd, 0, SEEK_SET) < 0)
            return fail_errno(errno, "cannot seek in a scratch file");
    }
    for (int64_t left = entry->lines + 1; left > 0;) {
        held->count = min_i64(left, HELD_BYTES / sizeof(int64_t));
        left -= held->count;
        const size_t bytes = (size_t)held->count * sizeof(int64_t);
        size_t got = bytes;
        if (spilled)
            TRY(channel_read(&entry->scratch, held->data, bytes, &got));
        if (got < bytes)
            return fail(CSPARSE_IO_ERROR, "a scratch file has lost its end");
        for (int64_t i = 0; entry->head.info.offset_type == CSPARSE_I32 && i < held->count; i++)
            index_set(held->data, CSPARSE_I32, i, index_at(held->data, CSPARSE_I64, i));
        TRY(write_held(entry, ARRAY_OFFSETS, left == 0));
    }
    return CSPARSE_OK;
}

csparse_status blocks_end(block_entry *entry)
{
    csparse_info *info = &entry->head.info;
    if (info->nnz > INT32_MAX - info->settings.base)
        info->offset_type = CSPARSE_I64;
    TRY(write_offsets(entry));
    TRY(write_held(entry, ARRAY_INDICES, true));
    TRY(write_held(entry, ARRAY_VALUES, true));
    TRY(writer_rewrite_head(entry->out, &entry->head));
    return writer_end(entry->out, info->nnz);
}
