#include "serialize/csp/records/name_index.h"

#include "serialize/csp/records/records.h"
#include "src/base/hash.h"

static const char kind[] = "name-index";

uint64_t name_hash(const char *name)
{
    return hash_bytes(name, strlen(name));
}

csparse_status name_index_add(byte_list *rows, const char *name, int64_t position)
{
    if (!is_named(name))
        return CSPARSE_OK;
    const name_row row = {name_hash(name), (uint64_t)position};
    return byte_list_append(rows, &row, sizeof row);
}

static int ascending(const void *left, const void *right)
{
    const name_row *a = left, *b = right;
    return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash)
                              : (a->position > b->position) - (a->position < b->position);
}

void name_index_sort(byte_list *rows)
{
    if (rows->size > 0)
        qsort(rows->data, rows->size / sizeof(name_row), sizeof(name_row), ascending);
}

size_t name_index_search(const byte_list *rows, uint64_t hash)
{
    size_t low = 0, high = rows->size / sizeof(name_row);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (((const name_row *)rows->data)[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void pack_name_index(packer *p, const byte_list *rows)
{
    start_optional_record(p, kind, 1);
    pack_text(p, "table");
    pack_bytes(p, rows->data, rows->size);
}

csparse_status parse_name_index(const msgpack_object **table, const msgpack_object *map)
{
    const msgpack_object *name;
    *table = NULL;
    TRY(field_get(&name, map, "is", MSGPACK_OBJECT_STR));
    return value_is(name, kind) ? field_get(table, map, "table", MSGPACK_OBJECT_BIN) : CSPARSE_OK;
}
