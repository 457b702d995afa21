#include "serialize/csp/records/records.h"

#include "serialize/csp/records/preamble.h"

static const char *const kinds[] = {
    [RECORD_MATRIX] = "matrix",       [RECORD_DENSE] = "dense",  [RECORD_VALUES] = "values",
    [RECORD_SEGMENT] = "segment",     [RECORD_END] = "end",      [RECORD_DIRECTORY] = "directory",
    [RECORD_PREAMBLE] = "appendable", [RECORD_COMMIT] = "commit"};
static const char *const arrays[] = {
    [ARRAY_OFFSETS] = "offsets", [ARRAY_INDICES] = "indices", [ARRAY_VALUES] = "values"};
static const char *const codecs[] = {[CODEC_RAW] = "raw",
                                     [CODEC_PACKED] = "packed",
                                     [CODEC_ZSTD] = "zstd",
                                     [CODEC_PACKED2] = "packed2",
                                     [CODEC_ZSTD2] = "zstd2"};

const char *record_kind_name(record_kind kind)
{
    return kinds[kind];
}

void start_record(packer *p, record_kind kind, size_t other_keys)
{
    packer_restart(p);
    pack_map(p, 1 + other_keys);
    pack_text_field(p, "is", kinds[kind]);
}

void start_optional_record(packer *p, const char *kind, size_t other_keys)
{
    packer_restart(p);
    pack_map(p, 2 + other_keys);
    pack_text_field(p, "is", kind);
    pack_text(p, "optional");
    pack_true(p);
}

static csparse_status check_features(const msgpack_object *map, record_kind kind)
{
    const msgpack_object *features;
    TRY(field_find(&features, map, "requires"));
    if (!features)
        return CSPARSE_OK;
    TRY(value_check(features, "requires", MSGPACK_OBJECT_ARRAY));
    static const char *const of_matrix[] = {HAND_OVER_FEATURE};
    static const char *const of_preamble[] = {APPEND_FEATURE};
    const name_list known = kind == RECORD_MATRIX     ? NAME_LIST(of_matrix)
                            : kind == RECORD_PREAMBLE ? NAME_LIST(of_preamble)
                                                      : (name_list){0};
    int which;
    for (uint32_t i = 0; i < features->via.array.size; i++)
        TRY(value_choice(&which, &features->via.array.ptr[i], "required feature", known));
    return CSPARSE_OK;
}

csparse_status parse_kind(record_kind *out, const msgpack_object *map)
{
    const msgpack_object *name, *optional;
    TRY(field_get(&name, map, "is", MSGPACK_OBJECT_STR));
    for (*out = 0; *out < RECORD_OPTIONAL; ++*out)
        if (value_is(name, kinds[*out]))
            return check_features(map, *out);
    TRY(field_find(&optional, map, "optional"));
    if (optional && optional->type == MSGPACK_OBJECT_BOOLEAN && optional->via.boolean)
        return CSPARSE_OK;
    return fail(CSPARSE_UNSUPPORTED, "it is a \"%s\" record, which this version does not know",
                printable(name->via.str.ptr, name->via.str.size).text);
}

void pack_segment(packer *p, const segment *s)
{
    start_record(p, RECORD_SEGMENT, 3 + (s->align != DEFAULT_ALIGN));
    pack_text_field(p, "array", arrays[s->array]);
    pack_count_field(p, "first", s->first);
    if (s->align != DEFAULT_ALIGN)
        pack_count_field(p, "align", s->align);
    pack_text(p, "chunks");
    pack_array(p, (size_t)s->chunk_count);
    for (const chunk *c = s->chunks; c < s->chunks + s->chunk_count; c++) {
        pack_array(p, 4);
        pack_text(p, codecs[c->codec]);
        pack_count(p, c->count);
        pack_count(p, (int64_t)c->bytes);
        pack_hash(p, c->hash);
    }
}

static csparse_status parse_chunk(chunk *out, const msgpack_object *value, int64_t element_bytes)
{
    TRY(value_tuple(value, "chunk", 4));
    const msgpack_object *items = value->via.array.ptr;
    int codec;
    int64_t count, bytes;
    TRY(value_choice(&codec, &items[0], "codec", NAME_LIST(codecs)));
    TRY(value_count(&count, &items[1], "count"));
    TRY(value_count(&bytes, &items[2], "bytes"));
    TRY(value_hash(&out->hash, &items[3], "hash"));
    if (count > (int64_t)MAX_CHUNK_BYTES / element_bytes)
        return fail(CSPARSE_OVER_LIMIT,
                    "a chunk of %" PRId64 " elements passes the limit of %zu decoded bytes", count,
                    MAX_CHUNK_BYTES);
    const int64_t decoded = count * element_bytes;
    if (bytes == 0 || bytes > decoded || (codec == CODEC_RAW && bytes != decoded))
        return fail(CSPARSE_CORRUPT,
                    "a %s chunk of %" PRId64 " elements cannot be stored in %" PRId64 " bytes",
                    codecs[codec], count, bytes);
    *out = (chunk){(codec_id)codec, (int32_t)count, (size_t)bytes, out->hash};
    return CSPARSE_OK;
}

static csparse_status parse_chunks(segment *out, byte_list *storage, const msgpack_object *map,
                                   int64_t element_bytes)
{
    const msgpack_object *list;
    TRY(field_get(&list, map, "chunks", MSGPACK_OBJECT_ARRAY));
    const uint32_t chunks = list->via.array.size;
    if (chunks == 0 || chunks > MAX_SEGMENT_CHUNKS)
        return fail(chunks ? CSPARSE_OVER_LIMIT : CSPARSE_CORRUPT,
                    "the segment has %u chunks, expected from 1 to the limit of %d", chunks,
                    MAX_SEGMENT_CHUNKS);
    TRY(byte_list_reserve(storage, chunks * sizeof(chunk)));
    out->chunks = (chunk *)storage->data;
    out->chunk_count = (int)chunks;
    for (uint32_t i = 0; i < chunks; i++) {
        TRY(parse_chunk(&out->chunks[i], &list->via.array.ptr[i], element_bytes));
        out->count += out->chunks[i].count;
        out->bytes += out->chunks[i].bytes;
    }
    if (out->count * element_bytes > (int64_t)MAX_SEGMENT_BYTES)
        return fail(CSPARSE_OVER_LIMIT, "the segment passes the limit of %zu decoded bytes",
                    MAX_SEGMENT_BYTES);
    return CSPARSE_OK;
}

csparse_status parse_segment(segment *out, byte_list *storage, const msgpack_object *map,
                             const head *entry)
{
    int array;
    const msgpack_object *align;
    TRY(field_choice(&array, map, "array", NAME_LIST(arrays)));
    *out = (segment){.array = (array_id)array, .align = DEFAULT_ALIGN};
    TRY(field_count(&out->first, map, "first"));
    TRY(field_find(&align, map, "align"));
    if (align)
        TRY(value_count(&out->align, align, "align"));
    if (out->align == 0 || out->align > MAX_ALIGN || (out->align & (out->align - 1)) != 0)
        return fail(CSPARSE_CORRUPT, "\"align\" is %" PRId64 ", expected a power of two up to %d",
                    out->align, MAX_ALIGN);
    const size_t element_bytes = type_size(array_type(&entry->info, out->array));
    if (element_bytes == 0 || !head_has(entry, out->array))
        return fail(CSPARSE_CORRUPT, "the entry has no %s array", arrays[array]);
    return parse_chunks(out, storage, map, (int64_t)element_bytes);
}

void pack_end(packer *p, int64_t nnz, uint64_t digest)
{
    start_record(p, RECORD_END, 2);
    pack_count_field(p, "nnz", nnz);
    pack_text(p, "digest");
    pack_hash(p, digest);
}

csparse_status parse_end(int64_t *nnz, uint64_t *digest, const msgpack_object *map)
{
    TRY(field_count(nnz, map, "nnz"));
    return field_hash(digest, map, "digest");
}

void pack_directory(packer *p, const byte_list *rows)
{
    start_record(p, RECORD_DIRECTORY, 1);
    pack_text(p, "table");
    pack_bytes(p, rows->data, rows->size);
}

csparse_status parse_directory(const void **table, size_t *bytes, const msgpack_object *map)
{
    const msgpack_object *value;
    TRY(field_get(&value, map, "table", MSGPACK_OBJECT_BIN));
    *table = value->via.bin.ptr;
    *bytes = value->via.bin.size;
    return CSPARSE_OK;
}
