#include "tests/support/forge.h"

#include <stdarg.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    ROLE_HEAD = 3,
    ROLE_END = 4,
    ROLE_OPTIONAL = 5
};

static const char *const array_names[] = {"offsets", "indices", "values"};

typedef struct forger {
    forgery how;
    blob out, table, hashes;
    int segments;
} forger;

static void put_big_endian(blob *to, uint8_t tag, uint64_t number, size_t size)
{
    const uint64_t swapped = __builtin_bswap64(number);
    blob_append(to, &tag, 1);
    blob_append(to, (const uint8_t *)&swapped + 8 - size, size);
}

static void put_hash(blob *to, uint64_t hash)
{
    blob_append(to, "\xc4", 1);
    put_big_endian(to, 8, hash, 8);
}

uint64_t forge_record(blob *to, blob map)
{
    const uint64_t hash = XXH3_64bits(map.data, map.size);
    blob_append(to, "\x94", 1);
    put_big_endian(to, 0xce, map.size, 4);
    put_big_endian(to, 0xce, ~map.size, 4);
    put_hash(to, hash);
    blob_append(to, map.data, map.size);
    return hash;
}

void forge_payload(blob *to, blob payload, size_t align)
{
    const size_t padding = (align - (to->size + 10) % align) % align;
    void *zeros = test_new(padding, 1);
    put_big_endian(to, 0xc6, padding, 4);
    blob_append(to, zeros, padding);
    free(zeros);
    put_big_endian(to, 0xc6, payload.size, 4);
    blob_append(to, payload.data, payload.size);
}

void forge_trailer(blob *to, uint64_t directory_position, uint64_t directory_hash)
{
    const uint64_t length = to->size + 29;
    blob_append(to, "\x93", 1);
    put_big_endian(to, 0xcf, length, 8);
    put_big_endian(to, 0xcf, directory_position, 8);
    put_hash(to, directory_hash);
}

static void put_hex(blob *to, const char *digits, size_t count)
{
    for (size_t i = 0; i < count; i += 2) {
        const uint8_t byte = (uint8_t)strtoul((char[]){digits[i], digits[i + 1], 0}, NULL, 16);
        blob_append(to, &byte, 1);
    }
}

/* Everything takes its widest form, which the library's own writer does not use. */
static void pack_word(blob *to, const char *word, size_t size)
{
    if (word[0] == '#')
        put_big_endian(to, 0xc6, size / 2, 4);
    if (word[0] == '#' || word[0] == '!') {
        put_hex(to, word + 1, size - 1);
    } else if (strspn(word, "-0123456789") == size) {
        put_big_endian(to, word[0] == '-' ? 0xd3 : 0xcf, strtoull(word, NULL, 10), 8);
    } else if (size == 4 && memcmp(word, "true", 4) == 0) {
        blob_append(to, "\xc3", 1);
    } else {
        put_big_endian(to, 0xdb, size, 4);
        blob_append(to, word, size);
    }
}

/* Packs the objects up to a closing bracket or the end of the text, and counts them. */
static uint64_t pack_all(blob *to, const char **text)
{
    for (uint64_t count = 0;; count++) {
        *text += strspn(*text, " :");
        const char first = **text;
        const size_t size = strcspn(*text, " :[]{}");
        *text += size ? size : first != '\0';
        if (size) {
            pack_word(to, *text - size, size);
        } else if (first == '[' || first == '{') {
            blob inner = {0};
            const uint64_t objects = pack_all(&inner, text);
            put_big_endian(to, first == '[' ? 0xdd : 0xdf, first == '[' ? objects : objects / 2, 4);
            blob_append(to, inner.data, inner.size);
            free(inner.data);
        } else {
            return count;
        }
    }
}

PRINTF_LIKE(2) static void spell(blob *text, const char *format, ...)
{
    char *piece;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&piece, format, arguments);
    va_end(arguments);
    assert_true(size >= 0);
    blob_append(text, piece, (size_t)size);
    free(piece);
}

/* Returns the record's hash. */
static uint64_t put_record(forger *f, const char *text)
{
    blob edited = {0}, map = {0};
    const char *found = f->how.from ? strstr(text, f->how.from) : NULL;
    if (found) {
        spell(&edited, "%.*s%s%s", (int)(found - text), text, f->how.to,
              found + strlen(f->how.from));
        text = (const char *)edited.data;
        f->how.from = NULL;
    }
    pack_all(&map, &text);
    assert_true(map.data);
    const uint64_t hash = forge_record(&f->out, map);
    free(map.data);
    free(edited.data);
    return hash;
}

static void put_listed(forger *f, const char *text, int64_t count, int role)
{
    if (f->how.filler && role != ROLE_OPTIONAL)
        put_listed(f, f->how.filler, 0, ROLE_OPTIONAL);
    const uint64_t position = f->out.size, hash = put_record(f, text);
    const uint64_t row[] = {position, hash, (uint64_t)count | (uint64_t)role << 32};
    blob_append(&f->table, row, sizeof row);
    if (role <= ROLE_HEAD)
        blob_append(&f->hashes, &hash, sizeof hash);
}

static void put_head(forger *f, const csparse_info *info)
{
    static const char *const kinds[] = {"general", "symmetric", "hermitian", "triangular"};
    static const char *const types[] = {"",     "pattern", "bool", "i8",  "i16", "i32",
                                        "i64",  "u8",      "u16",  "u32", "u64", "f16",
                                        "bf16", "f32",     "f64",  "c64", "c128"};
    blob text = {0};
    spell(&text,
          "{descriptor:{base:%d diagonal:%s fill:%s type:%s} values:%s indices:%s offsets:%s "
          "nnz:%" PRId64 " shape:[%" PRId64 " %" PRId64 "] layout:%s is:matrix}",
          info->settings.base, info->settings.diagonal ? "unit" : "non-unit",
          info->settings.fill ? "upper" : "lower", kinds[info->settings.kind],
          types[info->value_type], types[info->index_type], types[info->offset_type], info->nnz,
          info->rows, info->cols, info->layout == CSPARSE_CSR ? "csr" : "csc");
    put_listed(f, (const char *)text.data, 0, ROLE_HEAD);
    free(text.data);
}

/* What is left to write of one array. */
typedef struct array_rest {
    const uint8_t *data;
    size_t element;
    int64_t first, end;
} array_rest;

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void put_segment(forger *f, int array, const array_rest *rest, int64_t count)
{
    const uint8_t *data = rest->data + (size_t)rest->first * rest->element;
    blob text = {0}, payload = {0};
    spell(&text, "{is:segment array:%s first:%" PRId64 " chunks:[", array_names[array],
          rest->first);
    for (int64_t at = 0; at < count; at += f->how.chunk) {
        const size_t elements = (size_t)least(f->how.chunk, count - at);
        const stored_chunk *given =
            f->how.stored[array] ? &f->how.stored[array][(rest->first + at) / f->how.chunk] : NULL;
        const bool raw = !given || !given->codec;
        const uint8_t *bytes = raw ? data + (size_t)at * rest->element : given->bytes.data;
        const size_t size = raw ? elements * rest->element : given->bytes.size;
        spell(&text, "[%s %zu %zu #%016" PRIx64 "]", raw ? "raw" : given->codec, elements, size,
              (uint64_t)XXH3_64bits(bytes, size));
        blob_append(&payload, bytes, size);
    }
    if (f->how.align)
        spell(&text, "] align:%d}", f->how.align);
    else
        spell(&text, "]}");
    put_listed(f, (const char *)text.data, count, array);
    free(text.data);

    forge_payload(&f->out, payload, f->how.align ? (size_t)f->how.align : 64);
    free(payload.data);
}

/* Returns false if the array has no more. */
static bool put_next_segment(forger *f, int array, array_rest *rest)
{
    const int64_t count = least(f->how.chunk * f->how.chunks_per_segment, rest->end - rest->first);
    if (count == 0 || rest->element == 0)
        return false;
    if (++f->segments != f->how.dropped_segment)
        put_segment(f, array, rest, count);
    if (f->segments == f->how.repeated_segment)
        put_segment(f, array, rest, count);
    rest->first += count;
    return true;
}

static void put_arrays(forger *f, const reference *r)
{
    const csparse_info *info = &r->info;
    array_rest rests[] = {
        {r->offsets, csparse_type_size(info->offset_type), 0, reference_major(r) + 1},
        {r->indices, csparse_type_size(info->index_type), 0, info->nnz},
        {r->values, csparse_type_size(info->value_type), 0, info->nnz}};
    for (bool more = f->how.interleave; more;) {
        more = false;
        for (int array = 2; array >= 0; array--)
            more |= put_next_segment(f, array, &rests[array]);
    }
    for (int array = 0; array < 3;)
        array += !put_next_segment(f, array, &rests[array]);
}

static void put_directory_and_trailer(forger *f)
{
    if (f->how.filler)
        put_listed(f, f->how.filler, 0, ROLE_OPTIONAL);
    blob text = {0};
    spell(&text, "{is:directory table:#");
    for (size_t i = 0; i < f->table.size; i++)
        spell(&text, "%02x", f->table.data[i] ^ ((int)i + 1 == f->how.spoiled_table_byte));
    spell(&text, "}");
    const uint64_t position = f->out.size, hash = put_record(f, (const char *)text.data);
    free(text.data);
    forge_trailer(&f->out, position, hash);
}

blob forge(const reference *r, forgery how)
{
    how.chunk = how.chunk ? how.chunk : 65536;
    how.chunks_per_segment = how.chunks_per_segment ? how.chunks_per_segment : 1;
    forger f = {.how = how};
    blob_append(&f.out,
                "\x92\xa7"
                "csparse\x01",
                10);
    put_head(&f, &r->info);
    if (!how.no_segments)
        put_arrays(&f, r);
    char end[96];
    snprintf(end, sizeof end, "{is:end nnz:%" PRId64 " digest:#%016" PRIx64 "}", r->info.nnz,
             (uint64_t)XXH3_64bits(f.hashes.data, f.hashes.size));
    put_listed(&f, end, 0, ROLE_END);
    put_directory_and_trailer(&f);
    assert_true(!f.how.from); /* the edit found its place */
    free(f.table.data);
    free(f.hashes.data);
    return f.out;
}
