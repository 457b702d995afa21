#include "serialize/csp/records/fields.h"

#include "serialize/csp/records/framing.h"
#include "serialize/transport/limits.h"

#include <string.h>

/* What follows a MessagePack tag: `width` bytes that hold a number n, then `fixed` bytes, then
 * either n bytes or n x `children` objects. */
typedef struct tag_shape {
    uint8_t width, fixed, children;
} tag_shape;

static tag_shape shape_of(uint8_t tag, uint64_t *n)
{
    static const tag_shape from_c4[] = {
        {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* bin */
        {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        /* ext */
        {0, 4, 0}, {0, 8, 0},                                   /* float */
        {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* uint */
        {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* int */
        {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, /* fixext */
        {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* str */
        {2, 0, 1}, {4, 0, 1},                                   /* array */
        {2, 0, 2}, {4, 0, 2},                                   /* map */
    };
    *n = 0;
    if (tag >= 0xc4 && tag <= 0xdf)
        return from_c4[tag - 0xc4];
    if (tag < 0x80 || tag >= 0xc0)
        return (tag_shape){0, 0, 0};
    *n = tag & (tag < 0xa0 ? 0x0fU : 0x1fU);
    return (tag_shape){0, 0, tag < 0x90 ? 2 : tag < 0xa0};
}

/* msgpack-c allocates for the counts that its input claims, so they are bounded first. */
static csparse_status check_bounds(const uint8_t *bytes, size_t size, int64_t max_nesting)
{
    uint64_t owed[MOST_NESTING + 1] = {1}, objects = 1;
    size_t at = 0;
    for (int depth = 0; depth >= 0;) {
        if (owed[depth]-- == 0) {
            depth--;
            continue;
        }
        if (at >= size)
            return fail(CSPARSE_CORRUPT, "the map runs past the record's end");
        uint64_t n;
        const tag_shape shape = shape_of(bytes[at++], &n);
        if (shape.width > 0 && size - at >= shape.width)
            n = big_endian_at(bytes + at, shape.width);
        at += shape.width + shape.fixed + (shape.children ? 0 : n);
        if (shape.children == 0)
            continue;
        objects += n * shape.children;
        TRY(check_limit("it nests to level", depth + 1, max_nesting, "max_nesting"));
        if (objects > MAX_RECORD_OBJECTS)
            return fail(CSPARSE_OVER_LIMIT, "the record claims more than the limit of %d objects",
                        MAX_RECORD_OBJECTS);
        owed[++depth] = n * shape.children;
    }
    if (at != size)
        return fail(CSPARSE_CORRUPT, "the map takes %zu bytes, expected the record's %zu", at,
                    size);
    return CSPARSE_OK;
}

csparse_status fields_parse(msgpack_object *out, const void *bytes, size_t size,
                            int64_t max_nesting, msgpack_zone *zone)
{
    TRY(check_bounds(bytes, size, max_nesting));
    size_t used = 0;
    const msgpack_unpack_return result = msgpack_unpack(bytes, size, &used, zone, out);
    if (result == MSGPACK_UNPACK_NOMEM_ERROR)
        return fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate memory to parse a record");
    if (result != MSGPACK_UNPACK_SUCCESS)
        return fail(CSPARSE_CORRUPT, "the record is not valid MessagePack");
    return value_check(out, "record", MSGPACK_OBJECT_MAP);
}

static bool text_is(msgpack_object_str found, const char *text)
{
    if (found.size == 0 || found.ptr[0] != text[0]) /* which settles nearly every miss */
        return found.size == 0 && text[0] == '\0';
    return found.size == strlen(text) && memcmp(found.ptr, text, found.size) == 0;
}

bool value_is(const msgpack_object *value, const char *text)
{
    return value->type == MSGPACK_OBJECT_STR && text_is(value->via.str, text);
}

static const char *describe(msgpack_object_type type)
{
    switch (type) {
    case MSGPACK_OBJECT_NIL:
        return "nil";
    case MSGPACK_OBJECT_BOOLEAN:
        return "a boolean";
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return "an unsigned integer";
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return "a negative integer";
    case MSGPACK_OBJECT_STR:
        return "a string";
    case MSGPACK_OBJECT_ARRAY:
        return "an array";
    case MSGPACK_OBJECT_MAP:
        return "a map";
    case MSGPACK_OBJECT_BIN:
        return "a bin";
    default:
        return "a float or an extension";
    }
}

csparse_status value_check(const msgpack_object *value, const char *what, msgpack_object_type type)
{
    if (!value)
        return fail(CSPARSE_CORRUPT, "\"%s\" is missing", what);
    if (value->type != type)
        return fail(CSPARSE_CORRUPT, "\"%s\" is %s, expected %s", what, describe(value->type),
                    describe(type));
    return CSPARSE_OK;
}

csparse_status value_tuple(const msgpack_object *value, const char *what, uint32_t items)
{
    TRY(value_check(value, what, MSGPACK_OBJECT_ARRAY));
    if (value->via.array.size != items)
        return fail(CSPARSE_CORRUPT, "\"%s\" has %u items, expected %u", what,
                    value->via.array.size, items);
    return CSPARSE_OK;
}

csparse_status value_count(int64_t *out, const msgpack_object *value, const char *what)
{
    TRY(value_check(value, what, MSGPACK_OBJECT_POSITIVE_INTEGER));
    if (value->via.u64 > INT64_MAX)
        return fail(CSPARSE_CORRUPT, "\"%s\" is %" PRIu64 ", expected less than 2^63", what,
                    value->via.u64);
    *out = (int64_t)value->via.u64;
    return CSPARSE_OK;
}

csparse_status value_hash(uint64_t *out, const msgpack_object *value, const char *what)
{
    TRY(value_check(value, what, MSGPACK_OBJECT_BIN));
    if (value->via.bin.size != sizeof *out)
        return fail(CSPARSE_CORRUPT, "\"%s\" has %u bytes, expected 8", what, value->via.bin.size);
    *out = big_endian_at((const uint8_t *)value->via.bin.ptr, sizeof *out);
    return CSPARSE_OK;
}

csparse_status value_choice(int *out, const msgpack_object *value, const char *what,
                            name_list names)
{
    TRY(value_check(value, what, MSGPACK_OBJECT_STR));
    for (*out = 0; (size_t)*out < names.count; ++*out)
        if (names.names[*out] && value_is(value, names.names[*out]))
            return CSPARSE_OK;
    return fail(CSPARSE_UNSUPPORTED, "\"%s\" is \"%s\", which this version does not know", what,
                printable(value->via.str.ptr, value->via.str.size).text);
}

csparse_status field_find(const msgpack_object **out, const msgpack_object *map, const char *key)
{
    *out = NULL;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object *found = &map->via.map.ptr[i].key;
        if (found->type != MSGPACK_OBJECT_STR)
            return value_check(found, "key", MSGPACK_OBJECT_STR);
        if (!text_is(found->via.str, key))
            continue;
        if (*out)
            return fail(CSPARSE_CORRUPT, "\"%s\" appears twice", key);
        *out = &map->via.map.ptr[i].val;
    }
    return CSPARSE_OK;
}

csparse_status field_get(const msgpack_object **out, const msgpack_object *map, const char *key,
                         msgpack_object_type type)
{
    TRY(field_find(out, map, key));
    return value_check(*out, key, type);
}

csparse_status field_count(int64_t *out, const msgpack_object *map, const char *key)
{
    const msgpack_object *value;
    TRY(field_find(&value, map, key));
    return value_count(out, value, key);
}

csparse_status field_hash(uint64_t *out, const msgpack_object *map, const char *key)
{
    const msgpack_object *value;
    TRY(field_find(&value, map, key));
    return value_hash(out, value, key);
}

csparse_status field_choice(int *out, const msgpack_object *map, const char *key, name_list names)
{
    const msgpack_object *value;
    TRY(field_find(&value, map, key));
    return value_choice(out, value, key, names);
}

/* msgpack-c's packer is a header of inline functions. Each function here makes one that it can see
 * through, so that `append` is inlined too; a small matrix spends most of its time here. */
#define INLINED __attribute__((flatten))

static int append(void *context, const char *bytes, size_t size)
{
    packer *p = context;
    if (p->status == CSPARSE_OK)
        p->status = byte_list_append(&p->bytes, bytes, size);
    return p->status != CSPARSE_OK;
}

void packer_restart(packer *p)
{
    p->bytes.size = 0;
    p->status = CSPARSE_OK;
}

INLINED void pack_map(packer *p, size_t keys)
{
    msgpack_pack_map(&(msgpack_packer){p, append}, keys);
}

INLINED void pack_array(packer *p, size_t items)
{
    msgpack_pack_array(&(msgpack_packer){p, append}, items);
}

INLINED void pack_text(packer *p, const char *text)
{
    msgpack_pack_str_with_body(&(msgpack_packer){p, append}, text, strlen(text));
}

void pack_true(packer *p)
{
    msgpack_pack_true(&(msgpack_packer){p, append});
}

INLINED void pack_count(packer *p, int64_t count)
{
    msgpack_pack_uint64(&(msgpack_packer){p, append}, (uint64_t)count);
}

INLINED void pack_wide_count(packer *p, int64_t count)
{
    msgpack_pack_fix_uint64(&(msgpack_packer){p, append}, (uint64_t)count);
}

INLINED void pack_bytes(packer *p, const void *bytes, size_t size)
{
    msgpack_pack_bin_with_body(&(msgpack_packer){p, append}, bytes, size);
}

INLINED void pack_hash(packer *p, uint64_t hash)
{
    const uint64_t big_endian = __builtin_bswap64(hash);
    pack_bytes(p, &big_endian, sizeof big_endian);
}

void pack_text_field(packer *p, const char *key, const char *text)
{
    pack_text(p, key);
    pack_text(p, text);
}

void pack_count_field(packer *p, const char *key, int64_t count)
{
    pack_text(p, key);
    pack_count(p, count);
}
