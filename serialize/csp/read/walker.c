#include "serialize/csp/read/walker.h"

#include "src/base/arithmetic.h"
#include "src/base/hash.h"

#include <string.h>

csparse_status fail_truncated(int64_t end, const char *what)
{
    return fail(CSPARSE_TRUNCATED, "the input ends at byte %" PRId64 ", before the end of %s", end,
                what);
}

csparse_status read_exactly(source *in, void *to, size_t size, const char *what)
{
    size_t got;
    const csparse_status status = source_read(in, to, size, &got);
    if (status != CSPARSE_OK)
        return fail_within(status, "at byte %" PRId64 ", in %s", in->position, what);
    return got == size ? CSPARSE_OK : fail_truncated(in->position, what);
}

csparse_status walker_open(walker *w, source *in)
{
    *w = (walker){.in = in};
    uint8_t magic[MAGIC_BYTES];
    size_t got;
    TRY(source_read(in, magic, sizeof magic, &got));
    if (got == 0)
        return fail(CSPARSE_END_OF_STREAM, "the stream has ended");
    if (memcmp(magic, MAGIC, min_size(got, MAGIC_BYTES - 1)) != 0)
        return fail(CSPARSE_WRONG_FORMAT, "it starts with \"%s\", not with the magic of .csp",
                    printable((const char *)magic, got).text);
    if (got < MAGIC_BYTES)
        return fail_truncated(in->position, "the magic");
    const int version = magic[MAGIC_BYTES - 1];
    if (version != FORMAT_VERSION)
        return fail(version > FORMAT_VERSION ? CSPARSE_NEWER_VERSION : CSPARSE_CORRUPT,
                    "the format version is %d, and this library reads version %d", version,
                    FORMAT_VERSION);
    w->zone = msgpack_zone_new(2 * KIB);
    return w->zone ? CSPARSE_OK : fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a parser");
}

void walker_close(walker *w)
{
    if (w->zone)
        msgpack_zone_free(w->zone);
    free(w->bytes.data);
    free(w->label.data);
    free(w->chunks.data);
    free(w->rows.data);
}

/* Adds the latest record's place to the message of a failure. */
static csparse_status in_record(const walker *w, csparse_status status)
{
    return status == CSPARSE_OK ? status
                                : fail_within(status, "the record at byte %" PRId64, w->position);
}

static csparse_status fail_checksum(uint64_t found, uint64_t expected)
{
    return fail(CSPARSE_CORRUPT, "the checksum is %016" PRIx64 ", expected %016" PRIx64, found,
                expected);
}

static csparse_status read_record(walker *w)
{
    uint8_t prefix[PREFIX_BYTES], expected[PREFIX_BYTES];
    w->position = w->in->position;
    TRY(read_exactly(w->in, prefix, sizeof prefix, "a record"));
    const uint32_t length = (uint32_t)big_endian_at(prefix + 2, 4);
    w->hash = big_endian_at(prefix + PREFIX_BYTES - 8, 8);
    framing_prefix(expected, length, w->hash);
    if (memcmp(prefix, expected, sizeof prefix) != 0)
        return in_record(w, fail(CSPARSE_CORRUPT, "its length or framing is damaged"));
    TRY(in_record(w, CHECK_LIMIT("its bytes are", length, &w->in->limits, max_record_bytes)));
    TRY(byte_list_reserve(&w->bytes, length));
    TRY(read_exactly(w->in, w->bytes.data, length, "a record"));
    const uint64_t hash = hash_bytes(w->bytes.data, length);
    if (hash != w->hash)
        return in_record(w, fail_checksum(hash, w->hash));
    msgpack_zone_clear(w->zone);
    TRY(in_record(
        w, fields_parse(&w->map, w->bytes.data, length, w->in->limits.max_nesting, w->zone)));
    return in_record(w, parse_kind(&w->kind, &w->map));
}

static csparse_status add_row(walker *w, uint32_t role, int64_t count)
{
    if (w->rows.size >= MAX_RECORD_BYTES)
        return fail(CSPARSE_OVER_LIMIT, "the message has more records than a directory can list");
    const directory_row row = {(uint64_t)w->position, w->hash, (uint32_t)count, role};
    return byte_list_append(&w->rows, &row, sizeof row);
}

/* Reads the next record that we know, which must be of one of two kinds. RECORD_MATRIX stands for
 * any head. */
static csparse_status read_either(walker *w, record_kind one, record_kind other)
{
    TRY(read_record(w));
    while (w->kind == RECORD_OPTIONAL) {
        TRY(add_row(w, ROLE_OPTIONAL, 0));
        TRY(read_record(w));
    }
    if ((w->kind <= RECORD_VALUES ? RECORD_MATRIX : w->kind) == one || w->kind == other)
        return CSPARSE_OK;
    return in_record(w, fail(CSPARSE_CORRUPT, "it is \"%s\", expected \"%s\" or \"%s\"",
                             record_kind_name(w->kind), record_kind_name(one),
                             record_kind_name(other)));
}

static csparse_status check_closing(walker *w)
{
    const void *table;
    size_t bytes;
    TRY(in_record(w, parse_directory(&table, &bytes, &w->map)));
    if (bytes != w->rows.size || (bytes > 0 && memcmp(table, w->rows.data, bytes) != 0))
        return in_record(w, fail(CSPARSE_CORRUPT, "the directory does not list the records that "
                                                  "come before it"));
    const int64_t position = w->in->position;
    uint8_t trailer[TRAILER_BYTES], expected[TRAILER_BYTES];
    framing_trailer(expected, position, w->position, w->hash);
    TRY(read_exactly(w->in, trailer, sizeof trailer, "the trailer"));
    if (memcmp(trailer, expected, sizeof trailer) != 0)
        return fail(CSPARSE_CORRUPT, "the trailer at byte %" PRId64 " does not match the message",
                    position);
    if (source_is_seekable(w->in) && w->in->position < w->in->size)
        return fail(CSPARSE_CORRUPT,
                    "the message ends at byte %" PRId64 ", but %" PRId64 " more follow",
                    w->in->position, w->in->size - w->in->position);
    return CSPARSE_OK;
}

csparse_status walker_next_entry(walker *w, bool *found)
{
    *found = false;
    TRY(read_either(w, RECORD_MATRIX, RECORD_DIRECTORY));
    if (w->kind == RECORD_DIRECTORY)
        return check_closing(w);
    TRY(in_record(w, parse_head(&w->entry, &w->label, (csparse_entry_kind)w->kind, &w->map)));
    const read_limits *limits = &w->in->limits;
    TRY(in_record(w, CHECK_LIMIT("it starts entry", ++w->entries, limits, max_entries)));
    TRY(in_record(w, check_dimensions(w->entry.info.rows, w->entry.info.cols, limits)));
    if (w->entry.shared.bytes && !w->takes_hand_over)
        return fail(CSPARSE_UNSUPPORTED, "the message is a hand-over, which holds no arrays; only "
                                         "csparse_take_over reads one, from its Unix socket");
    memset(w->seen, 0, sizeof w->seen);
    *found = true;
    return add_row(w, ROLE_HEAD, 0);
}

static csparse_status check_end(const walker *w)
{
    int64_t nnz;
    uint64_t digest, expected;
    TRY(parse_end(&nnz, &expected, &w->map));
    if (nnz != w->entry.info.nnz)
        return fail(CSPARSE_CORRUPT, "\"nnz\" is %" PRId64 ", but the head's is %" PRId64, nnz,
                    w->entry.info.nnz);
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        if (w->seen[array] != head_length(&w->entry, array))
            return fail(CSPARSE_CORRUPT, "the entry ends with %" PRId64 " %s, expected %" PRId64,
                        w->seen[array], array_name(array), head_length(&w->entry, array));
    TRY(framing_digest(&digest, &w->rows));
    if (digest != expected)
        return fail(CSPARSE_CORRUPT, "the entry's digest does not match its records: one was "
                                     "dropped, moved or replaced");
    return CSPARSE_OK;
}

static csparse_status check_tiling(walker *w, const segment *s)
{
    const int64_t length = head_length(&w->entry, s->array);
    if (s->first != w->seen[s->array] || s->count > length - s->first)
        return fail(CSPARSE_CORRUPT,
                    "the segment has %" PRId64 " %s from %" PRId64 ", expected at most %" PRId64
                    " from %" PRId64,
                    s->count, array_name(s->array), s->first, length - w->seen[s->array],
                    w->seen[s->array]);
    w->seen[s->array] += s->count;
    return CSPARSE_OK;
}

/* Reads the padding object and the payload's header, which have one legal value. */
static csparse_status read_gap(walker *w, const segment *s)
{
    const size_t zeros = framing_padding(w->in->position, s->align);
    const size_t size = BIN_HEADER_BYTES + zeros + BIN_HEADER_BYTES;
    TRY(byte_list_reserve(&w->bytes, size));
    const uint8_t *gap = w->bytes.data, *padding = gap + BIN_HEADER_BYTES;
    TRY(read_exactly(w->in, w->bytes.data, size, "a segment's padding"));
    uint8_t before[BIN_HEADER_BYTES], after[BIN_HEADER_BYTES];
    framing_bin_header(before, zeros);
    framing_bin_header(after, s->bytes);
    if (memcmp(gap, before, sizeof before) != 0 ||
        memcmp(padding + zeros, after, sizeof after) != 0 ||
        (zeros > 0 && (padding[0] != 0 || memcmp(padding, padding + 1, zeros - 1) != 0)))
        return in_record(w, fail(CSPARSE_CORRUPT, "the padding or payload header after it is "
                                                  "damaged"));
    return CSPARSE_OK;
}

csparse_status walker_next_segment(walker *w, segment *out, bool *found)
{
    *found = false;
    TRY(read_either(w, RECORD_SEGMENT, RECORD_END));
    if (w->kind == RECORD_END) {
        TRY(in_record(w, check_end(w)));
        return add_row(w, ROLE_END, 0);
    }
    TRY(in_record(w, parse_segment(out, &w->chunks, &w->map, &w->entry)));
    TRY(in_record(w, check_tiling(w, out)));
    TRY(add_row(w, out->array, out->count));
    TRY(read_gap(w, out));
    if (source_is_seekable(w->in) && (int64_t)out->bytes > w->in->size - w->in->position)
        return fail_truncated(w->in->size, "a segment's payload");
    *found = true;
    return CSPARSE_OK;
}

csparse_status walker_skip_payload(walker *w, const segment *s)
{
    if (source_is_seekable(w->in)) {
        w->in->position += (int64_t)s->bytes; /* walker_next_segment saw that they are there */
        return CSPARSE_OK;
    }
    char unused[16 * KIB];
    for (size_t done = 0; done < s->bytes; done += sizeof unused)
        TRY(read_exactly(w->in, unused, min_size(s->bytes - done, sizeof unused),
                         "a segment's payload"));
    return CSPARSE_OK;
}

csparse_status walker_skip_entry(walker *w)
{
    for (;;) {
        segment s;
        bool found;
        TRY(walker_next_segment(w, &s, &found));
        if (!found)
            return CSPARSE_OK;
        TRY(walker_skip_payload(w, &s));
    }
}

/* Only a walk from the front can tell a message that was cut short from one that is damaged. */
static csparse_status explain_trailer(walker *w)
{
    w->in->position = MAGIC_BYTES;
    for (;;) {
        bool found;
        TRY(walker_next_entry(w, &found));
        if (!found)
            return fail(CSPARSE_CORRUPT, "the trailer changed while being read");
        TRY(walker_skip_entry(w));
    }
}

csparse_status walker_read_trailer(walker *w, directory_place *out)
{
    const int64_t end = w->in->size - TRAILER_BYTES;
    if (end < MAGIC_BYTES)
        return explain_trailer(w);
    uint8_t trailer[TRAILER_BYTES], expected[TRAILER_BYTES];
    w->in->position = end;
    TRY(read_exactly(w->in, trailer, sizeof trailer, "the trailer"));
    *out = (directory_place){(int64_t)big_endian_at(trailer + TRAILER_BYTES - 18, 8), end,
                             big_endian_at(trailer + TRAILER_BYTES - 8, 8)};
    framing_trailer(expected, end, out->position, out->hash);
    if (memcmp(trailer, expected, sizeof trailer) != 0 || out->position < MAGIC_BYTES ||
        out->position >= end)
        return explain_trailer(w);
    return CSPARSE_OK;
}

csparse_status walker_read_directory(walker *w, directory_place place, byte_list *table)
{
    w->in->position = place.position;
    TRY(read_record(w));
    if (w->kind != RECORD_DIRECTORY || w->hash != place.hash || w->in->position != place.end)
        return explain_trailer(w);
    const void *rows;
    size_t bytes;
    TRY(in_record(w, parse_directory(&rows, &bytes, &w->map)));
    return byte_list_append(table, rows, bytes);
}
