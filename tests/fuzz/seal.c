#include "tests/fuzz/seal.h"

#include "serialize/csp/records/fields.h"
#include "serialize/csp/records/framing.h"
#include "serialize/transport/limits.h"
#include "src/base/arithmetic.h"
#include "src/base/hash.h"
#include "tests/support/forge.h"

typedef struct sealer {
    blob out, table, hashes;
} sealer;

/* Overwrites a hash where it lies in the map's bytes. */
static void repair(const msgpack_object *hash, const uint8_t *bytes, size_t size)
{
    const uint64_t swapped = __builtin_bswap64(hash_bytes(bytes, size));
    if (hash && hash->type == MSGPACK_OBJECT_BIN && hash->via.bin.size == sizeof swapped)
        memcpy((char *)hash->via.bin.ptr, &swapped, sizeof swapped);
}

static const msgpack_object *find(const msgpack_object *map, const char *key)
{
    const msgpack_object *value = NULL;
    return map->type == MSGPACK_OBJECT_MAP && !field_find(&value, map, key) ? value : NULL;
}

static bool says(const msgpack_object *map, const char *key, const char *text)
{
    const msgpack_object *value = find(map, key);
    return value && value_is(value, text);
}

static uint64_t number_or(const msgpack_object *value, uint64_t otherwise)
{
    return value && value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? value->via.u64 : otherwise;
}

/* Returns the segment's count of elements, and cuts the payload to what its chunks take. */
static uint32_t repair_chunks(const msgpack_object *chunks, fuzz_input *payload)
{
    uint32_t count = 0;
    size_t used = 0;
    const bool listed = chunks && chunks->type == MSGPACK_OBJECT_ARRAY;
    for (uint32_t i = 0; listed && i < chunks->via.array.size; i++) {
        if (value_tuple(&chunks->via.array.ptr[i], "chunk", 4) != CSPARSE_OK)
            continue;
        const msgpack_object *items = chunks->via.array.ptr[i].via.array.ptr;
        const size_t bytes = min_size(number_or(&items[2], 0), payload->size - used);
        repair(&items[3], payload->data + used, bytes);
        count += (uint32_t)number_or(&items[1], 0);
        used += bytes;
    }
    payload->size = used;
    return count;
}

static uint32_t role_of(const msgpack_object *map)
{
    if (says(map, "is", "segment"))
        return says(map, "array", "offsets") ? 0 : says(map, "array", "indices") ? 1 : 2;
    if (says(map, "is", "matrix") || says(map, "is", "dense") || says(map, "is", "values"))
        return ROLE_HEAD;
    return says(map, "is", "end") ? ROLE_END : ROLE_OPTIONAL;
}

static void seal_record(sealer *s, fuzz_input *pieces, msgpack_zone *zone)
{
    const fuzz_input piece = take_piece(pieces);
    const blob bytes = exact_copy(piece.data, piece.size);
    msgpack_object map;
    if (fields_parse(&map, bytes.data, bytes.size, MOST_NESTING, zone) != CSPARSE_OK)
        map.type = MSGPACK_OBJECT_NIL;
    directory_row row = {.position = s->out.size, .role = role_of(&map)};
    fuzz_input payload = {0};
    if (row.role < ROLE_HEAD) {
        payload = take_piece(pieces);
        row.count = repair_chunks(find(&map, "chunks"), &payload);
    }
    if (row.role == ROLE_END) {
        repair(find(&map, "digest"), s->hashes.data, s->hashes.size);
        s->hashes.size = 0;
    }
    row.hash = forge_record(&s->out, bytes);
    blob_append(&s->table, &row, sizeof row);
    if (row.role <= ROLE_HEAD)
        blob_append(&s->hashes, &row.hash, sizeof row.hash);
    if (row.role < ROLE_HEAD)
        forge_payload(&s->out, (blob){(uint8_t *)payload.data, payload.size},
                      1 + (number_or(find(&map, "align"), 64) - 1) % 65536);
    free(bytes.data);
}

blob seal(fuzz_input *knobs, fuzz_input pieces)
{
    sealer s = {0};
    blob_append(&s.out, MAGIC, MAGIC_BYTES);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    assert_true(zone);
    while (pieces.size > 0)
        seal_record(&s, &pieces, zone);
    msgpack_zone_free(zone);
    take_damage(knobs, &s.table);

    static const char lead[] = "\x82\xa2is\xa9"
                               "directory\xa5table\xc6";
    blob map = {0};
    blob_append(&map, lead, strlen(lead));
    blob_append(&map, &(uint32_t){__builtin_bswap32((uint32_t)s.table.size)}, 4);
    blob_append(&map, s.table.data, s.table.size);
    const size_t position = s.out.size;
    forge_trailer(&s.out, position, forge_record(&s.out, map));
    take_damage(knobs, &s.out);
    free(map.data);
    free(s.table.data);
    free(s.hashes.data);
    return s.out;
}
