#include "tests/fuzz/seal.h"

#include "serialize/csp/records/fields.h"
#include "serialize/csp/records/preamble.h"
#include "serialize/transport/limits.h"
#include "src/base/arithmetic.h"
#include "src/base/hash.h"
#include "tests/support/forge.h"

typedef struct chain_link {
    uint64_t position, hash, listed;
} chain_link;

typedef struct sealer {
    blob out, table, hashes;
    blob entries, chain; /* the rows of commit records, and a link for each that may be named */
    size_t committed;    /* of those rows' bytes */
    uint64_t commits;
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
    if (row.role == ROLE_HEAD) {
        const msgpack_object *name = find(&map, "name");
        const bool named = name && name->type == MSGPACK_OBJECT_STR;
        const uint64_t hash =
            hash_bytes(named ? name->via.str.ptr : "", named ? name->via.str.size : 0);
        blob_append(&s->entries, (uint64_t[]){hash, row.position, 0, 0}, 4 * sizeof hash);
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

static void append_bin(blob *map, const char *lead, blob bytes)
{
    blob_append(map, lead, strlen(lead));
    blob_append(map, &(uint32_t){__builtin_bswap32((uint32_t)bytes.size)}, 4);
    blob_append(map, bytes.data, bytes.size);
}

static void append_number(blob *map, const char *lead, uint64_t number)
{
    blob_append(map, lead, strlen(lead));
    blob_append(map, &(uint64_t){__builtin_bswap64(number)}, sizeof number);
}

static uint64_t seal_directory(sealer *s, fuzz_input *knobs)
{
    blob map = {0};
    take_damage(knobs, &s->table);
    append_bin(&map,
               "\x82\xa2is\xa9"
               "directory\xa5table\xc6",
               s->table);
    const uint64_t hash = forge_record(&s->out, map);
    s->table.size = 0;
    free(map.data);
    return hash;
}

static chain_link last_link(const sealer *s)
{
    return s->chain.size ? ((const chain_link *)(s->chain.data + s->chain.size))[-1]
                         : (chain_link){0};
}

static void seal_commit(sealer *s, fuzz_input knobs)
{
    for (uint32_t merged = take_number(&knobs, 1) % 4; merged > 0 && s->chain.size > 0; merged--)
        s->chain.size -= sizeof(chain_link);
    uint64_t directory[2] = {s->out.size};
    directory[1] = seal_directory(s, &knobs);
    for (; s->committed < s->entries.size; s->committed += 2 * sizeof directory)
        memcpy(s->entries.data + s->committed + sizeof directory, directory, sizeof directory);
    const chain_link after = last_link(s);
    blob map = {0};
    append_number(&map,
                  "\x85\xa2is\xa6"
                  "commit\xa6number\xcf",
                  ++s->commits);
    append_number(&map,
                  "\xa5"
                  "after\xcf",
                  after.position);
    append_number(&map, "\xa4hash\xc4\x08", after.hash);
    append_bin(
        &map, "\xa5table\xc6",
        (blob){s->committed ? s->entries.data + after.listed : NULL, s->committed - after.listed});
    take_damage(&knobs, &map);
    chain_link own = {s->out.size, 0, s->committed};
    own.hash = forge_record(&s->out, map);
    blob_append(&s->chain, &own, sizeof own);
    free(map.data);
}

static void seal_pointers(sealer *s, fuzz_input *knobs)
{
    uint64_t words[5] = {PREAMBLE_BYTES, s->out.size, last_link(s).position, last_link(s).hash};
    take_damage(knobs, &(blob){(uint8_t *)words, sizeof words});
    words[4] = hash_bytes(words, 4 * sizeof *words);
    for (int copy = 0; copy < POINTER_COPIES; copy++)
        memcpy(s->out.data + pointer_position(copy), words, sizeof words);
}

static bool take_word(fuzz_input *in, const char *word)
{
    const size_t length = strlen(word);
    if (in->size < length || memcmp(in->data, word, length) != 0)
        return false;
    *in = (fuzz_input){in->data + length, in->size - length};
    return true;
}

bool is_appendable(fuzz_input pieces)
{
    return take_word(&pieces, "appendable");
}

blob seal(fuzz_input *knobs, fuzz_input pieces)
{
    sealer s = {0};
    const bool has_commits = is_appendable(pieces);
    if (has_commits) {
        (void)take_piece(&pieces);
        s.out = (blob){test_new(PREAMBLE_BYTES, 1), PREAMBLE_BYTES};
        preamble_first_block(s.out.data, PREAMBLE_BYTES);
    } else {
        blob_append(&s.out, MAGIC, MAGIC_BYTES);
    }
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    assert_true(zone);
    while (pieces.size > 0)
        if (has_commits && take_word(&pieces, "commit"))
            seal_commit(&s, take_piece(&pieces));
        else
            seal_record(&s, &pieces, zone);
    msgpack_zone_free(zone);
    const size_t position = s.out.size;
    if (has_commits)
        seal_pointers(&s, knobs);
    else
        forge_trailer(&s.out, position, seal_directory(&s, knobs));
    take_damage(knobs, &s.out);
    free(s.table.data);
    free(s.hashes.data);
    free(s.entries.data);
    free(s.chain.data);
    return s.out;
}
