#include "serialize/csp/read/record_reader.h"

#include "src/base/arithmetic.h"
#include "src/base/hash.h"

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

csparse_status read_magic(source *in)
{
    uint8_t magic[MAGIC_BYTES];
    size_t got;
    TRY(source_read(in, magic, sizeof magic, &got));
    if (got == 0)
        return fail(CSPARSE_END_OF_STREAM, "the stream has ended");
    if (!framing_recognizes(magic, got))
        return fail(CSPARSE_WRONG_FORMAT, "it starts with \"%s\", not with the magic of .csp",
                    printable((const char *)magic, got).text);
    if (got < MAGIC_BYTES)
        return fail_truncated(in->position, "the magic");
    const int version = magic[MAGIC_BYTES - 1];
    if (version != FORMAT_VERSION)
        return fail(version > FORMAT_VERSION ? CSPARSE_NEWER_VERSION : CSPARSE_CORRUPT,
                    "the format version is %d, and this library reads version %d", version,
                    FORMAT_VERSION);
    return CSPARSE_OK;
}

void record_reader_free(record_reader *r)
{
    if (r->zone)
        msgpack_zone_free(r->zone);
    free(r->bytes.data);
    free(r->chunks.data);
}

static csparse_status parse_record(record_reader *r, uint32_t length, const read_limits *limits)
{
    const uint64_t hash = hash_bytes(r->bytes.data, length);
    if (hash != r->hash)
        return fail(CSPARSE_CORRUPT, "the checksum is %016" PRIx64 ", expected %016" PRIx64, hash,
                    r->hash);
    if (!r->zone && !(r->zone = msgpack_zone_new(2 * KIB)))
        return fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a parser");
    msgpack_zone_clear(r->zone);
    TRY(fields_parse(&r->map, r->bytes.data, length, limits->max_nesting, r->zone));
    return parse_kind(&r->kind, &r->map);
}

csparse_status record_read(record_reader *r, source *in)
{
    uint8_t prefix[PREFIX_BYTES], expected[PREFIX_BYTES];
    r->position = in->position;
    TRY(read_exactly(in, prefix, sizeof prefix, "a record"));
    const uint32_t length = (uint32_t)big_endian_at(prefix + 2, 4);
    r->hash = big_endian_at(prefix + PREFIX_BYTES - 8, 8);
    framing_prefix(expected, length, r->hash);
    if (memcmp(prefix, expected, sizeof prefix) != 0)
        return in_record(r, fail(CSPARSE_CORRUPT, "its length or framing is damaged"));
    TRY(in_record(r, CHECK_LIMIT("its bytes are", length, &in->limits, max_record_bytes)));
    TRY(byte_list_reserve(&r->bytes, length));
    TRY(read_exactly(in, r->bytes.data, length, "a record"));
    return in_record(r, parse_record(r, length, &in->limits));
}

csparse_status record_parse_head(head *out, byte_list *storage, const record_reader *r,
                                 const read_limits *limits)
{
    TRY(in_record(r, parse_head(out, storage, (csparse_entry_kind)r->kind, &r->map)));
    return in_record(r, check_dimensions(out->info.rows, out->info.cols, limits));
}

/* The padding object and the payload's header have one legal value. */
csparse_status record_read_padding(record_reader *r, source *in, const segment *s)
{
    const size_t zeros = framing_padding(in->position, s->align);
    const size_t size = BIN_HEADER_BYTES + zeros + BIN_HEADER_BYTES;
    TRY(byte_list_reserve(&r->bytes, size));
    const uint8_t *gap = r->bytes.data, *padding = gap + BIN_HEADER_BYTES;
    TRY(read_exactly(in, r->bytes.data, size, "a segment's padding"));
    uint8_t before[BIN_HEADER_BYTES], after[BIN_HEADER_BYTES];
    framing_bin_header(before, zeros);
    framing_bin_header(after, s->bytes);
    if (memcmp(gap, before, sizeof before) != 0 ||
        memcmp(padding + zeros, after, sizeof after) != 0 ||
        (zeros > 0 && (padding[0] != 0 || memcmp(padding, padding + 1, zeros - 1) != 0)))
        return in_record(r, fail(CSPARSE_CORRUPT, "the padding or payload header after it is "
                                                  "damaged"));
    if (source_is_seekable(in) && (int64_t)s->bytes > in->size - in->position)
        return fail_truncated(in->size, "a segment's payload");
    return CSPARSE_OK;
}

csparse_status record_check_end(const record_reader *r, const head *entry,
                                const int64_t seen[ARRAY_COUNT], const byte_list *rows)
{
    int64_t nnz;
    uint64_t digest, expected;
    TRY(parse_end(&nnz, &expected, &r->map));
    if (nnz != entry->info.nnz)
        return fail(CSPARSE_CORRUPT, "\"nnz\" is %" PRId64 ", but the head's is %" PRId64, nnz,
                    entry->info.nnz);
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        if (seen[array] != head_length(entry, array))
            return fail(CSPARSE_CORRUPT, "the entry ends with %" PRId64 " %s, expected %" PRId64,
                        seen[array], array_name(array), head_length(entry, array));
    TRY(framing_digest(&digest, rows));
    if (digest != expected)
        return fail(CSPARSE_CORRUPT, "the entry's digest does not match its records: one was "
                                     "dropped, moved or replaced");
    return CSPARSE_OK;
}
