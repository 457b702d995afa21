#include "serialize/csp/records/label.h"

#include "serialize/csp/records/framing.h"
#include "src/base/arithmetic.h"

/* Keys and values together. */
static size_t count_texts(label given)
{
    size_t count = 0;
    while (given.metadata && given.metadata[count])
        count++;
    return count;
}

/* The length of the well-formed UTF-8 character at `text`, or 0. NUL does not count as one. */
static size_t character_bytes(const uint8_t *text, size_t size)
{
    static const uint32_t lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0x80)
        return text[0] != 0;
    const size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc0 || text[0] > 0xf4 || length > size)
        return 0;
    uint32_t code = text[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= lowest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

static csparse_status check_text(const char *text, size_t size, size_t most, const char *what,
                                 csparse_status blame)
{
    if (size > most)
        return fail(CSPARSE_OVER_LIMIT, "%s has %zu bytes, past the limit of %zu", what, size,
                    most);
    for (size_t at = 0; at < size;) {
        const size_t length = character_bytes((const uint8_t *)text + at, size - at);
        if (length == 0)
            return fail(blame, "%s \"%s\" is not UTF-8 text at its byte %zu", what,
                        printable(text, size).text, at);
        at += length;
    }
    return CSPARSE_OK;
}

static csparse_status check_key_count(size_t keys)
{
    if (keys > MAX_METADATA_KEYS)
        return fail(CSPARSE_OVER_LIMIT, "the metadata has %zu keys, past the limit of %d", keys,
                    MAX_METADATA_KEYS);
    return CSPARSE_OK;
}

/* The head must fit a record, with its other fields. A text takes less there than in memory. */
static csparse_status check_label_size(label given)
{
    const size_t bytes = label_bytes(given), most = MAX_RECORD_BYTES - KIB;
    if (bytes > most)
        return fail(CSPARSE_OVER_LIMIT, "the metadata takes %zu bytes, past the limit of %zu",
                    bytes, most);
    return CSPARSE_OK;
}

csparse_status label_check(label given)
{
    if (given.name)
        TRY(check_text(given.name, strlen(given.name), MAX_NAME_BYTES, "the name",
                       CSPARSE_BAD_ARGUMENT));
    const size_t count = count_texts(given);
    TRY(check_key_count(count / 2));
    TRY(check_label_size(given));
    for (size_t i = 0; i < count; i++) {
        const char *text = given.metadata[i];
        TRY(check_text(text, strlen(text), MAX_RECORD_BYTES, "the metadata", CSPARSE_BAD_ARGUMENT));
        bool repeats = false;
        for (size_t earlier = 0; i % 2 == 0 && earlier < i; earlier += 2)
            repeats |= strcmp(text, given.metadata[earlier]) == 0;
        if (repeats || (i % 2 == 0 && i + 1 == count))
            return fail(CSPARSE_BAD_ARGUMENT, "the metadata key \"%s\" %s",
                        printable(text, strlen(text)).text, repeats ? "repeats" : "has no value");
    }
    return CSPARSE_OK;
}

size_t label_bytes(label given)
{
    const size_t count = count_texts(given);
    size_t bytes = (count + 1) * sizeof(char *) + (given.name ? strlen(given.name) : 0) + 1;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(given.metadata[i]) + 1;
    return round_up(bytes, sizeof(char *));
}

/* Stores a text with a NUL at *next, and moves that on. */
static const char *put_text(char **next, const char *text, size_t size)
{
    char *copy = *next;
    if (size > 0)
        memcpy(copy, text, size);
    copy[size] = '\0';
    *next += size + 1;
    return copy;
}

label label_copy(void *room, label given)
{
    const size_t count = count_texts(given);
    const char **table = room;
    char *next = (char *)(table + count + 1);
    for (size_t i = 0; i < count; i++)
        table[i] = put_text(&next, given.metadata[i], strlen(given.metadata[i]));
    table[count] = NULL;
    return (label){put_text(&next, given.name, given.name ? strlen(given.name) : 0), table};
}

size_t label_keys(label given)
{
    return (size_t)is_named(given.name) + (count_texts(given) > 0);
}

void pack_label(packer *p, label given)
{
    if (is_named(given.name))
        pack_text_field(p, "name", given.name);
    const size_t count = count_texts(given);
    if (count == 0)
        return;
    pack_text(p, "metadata");
    pack_map(p, count / 2);
    for (size_t i = 0; i < count; i++)
        pack_text(p, given.metadata[i]);
}

static const msgpack_object *text_at(const msgpack_object *metadata, size_t i)
{
    const msgpack_object_kv *pair = &metadata->via.map.ptr[i / 2];
    return i % 2 ? &pair->val : &pair->key;
}

static csparse_status measure_text(size_t *bytes, const msgpack_object *text, size_t most,
                                   const char *key)
{
    TRY(value_check(text, key, MSGPACK_OBJECT_STR));
    *bytes += text->via.str.size + sizeof(char *) + 1;
    return check_text(text->via.str.ptr, text->via.str.size, most, key, CSPARSE_CORRUPT);
}

csparse_status parse_label(label *out, byte_list *storage, const msgpack_object *map)
{
    static const char *const none[] = {NULL};
    const msgpack_object *name, *metadata;
    *out = (label){"", none};
    TRY(field_find(&name, map, "name"));
    TRY(field_find(&metadata, map, "metadata"));
    if (!name && !metadata)
        return CSPARSE_OK;

    size_t count = 0, bytes = sizeof(char *);
    if (name)
        TRY(measure_text(&bytes, name, MAX_NAME_BYTES, "name"));
    if (metadata) {
        TRY(value_check(metadata, "metadata", MSGPACK_OBJECT_MAP));
        TRY(check_key_count(metadata->via.map.size));
        count = 2 * (size_t)metadata->via.map.size;
    }
    for (size_t i = 0; i < count; i++)
        TRY(measure_text(&bytes, text_at(metadata, i), MAX_RECORD_BYTES, "metadata"));

    TRY(byte_list_reserve(storage, bytes));
    const char **table = (const char **)storage->data;
    char *next = (char *)(table + count + 1);
    for (size_t i = 0; i < count; i++) {
        const msgpack_object_str text = text_at(metadata, i)->via.str;
        table[i] = put_text(&next, text.ptr, text.size);
    }
    table[count] = NULL;
    *out = (label){name ? put_text(&next, name->via.str.ptr, name->via.str.size) : "", table};
    return CSPARSE_OK;
}
