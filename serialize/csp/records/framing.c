#include "serialize/csp/records/framing.h"

#include "src/base/arithmetic.h"
#include "src/base/hash.h"

/* The MessagePack tags that the format uses at a fixed width, which msgpack-c cannot be made to
 * keep for bin. */
enum {
    TAG_ARRAY = 0x90,
    TAG_BIN8 = 0xc4,
    TAG_BIN32 = 0xc6,
    TAG_UINT32 = 0xce,
    TAG_UINT64 = 0xcf
};

static uint8_t *put(uint8_t *at, uint8_t tag, uint64_t number, int size)
{
    *at++ = tag;
    while (size-- > 0)
        *at++ = (uint8_t)(number >> 8 * size);
    return at;
}

static void put_hash(uint8_t *at, uint64_t hash)
{
    *at++ = TAG_BIN8;
    put(at, sizeof hash, hash, sizeof hash);
}

bool framing_recognizes(const void *bytes, size_t size)
{
    return memcmp(bytes, MAGIC, min_size(size, MAGIC_BYTES - 1)) == 0;
}

void framing_prefix(uint8_t out[PREFIX_BYTES], uint32_t length, uint64_t hash)
{
    *out++ = TAG_ARRAY | 4;
    out = put(out, TAG_UINT32, length, 4);
    put_hash(put(out, TAG_UINT32, ~length, 4), hash);
}

void framing_bin_header(uint8_t out[BIN_HEADER_BYTES], size_t length)
{
    put(out, TAG_BIN32, length, 4);
}

void framing_trailer(uint8_t out[TRAILER_BYTES], int64_t position, int64_t directory_position,
                     uint64_t directory_hash)
{
    *out++ = TAG_ARRAY | 3;
    out = put(out, TAG_UINT64, (uint64_t)position + TRAILER_BYTES, 8);
    put_hash(put(out, TAG_UINT64, (uint64_t)directory_position, 8), directory_hash);
}

size_t framing_padding(int64_t position, int64_t align)
{
    const size_t unpadded = (size_t)position + BIN_HEADER_BYTES + BIN_HEADER_BYTES;
    return round_up(unpadded, (size_t)align) - unpadded;
}

csparse_status framing_digest(uint64_t *out, const byte_list *rows)
{
    const directory_row *table = (const directory_row *)rows->data;
    const size_t end = rows->size / sizeof *table;
    size_t head = end - 1;
    while (table[head].role != ROLE_HEAD)
        head--;
    uint64_t *hashes = memory_new(end - head, sizeof *hashes);
    if (!hashes)
        return CSPARSE_OUT_OF_MEMORY;
    size_t count = 0;
    for (size_t i = head; i < end; i++)
        if (table[i].role <= ROLE_HEAD)
            hashes[count++] = table[i].hash;
    *out = hash_bytes(hashes, count * sizeof *hashes);
    free(hashes);
    return CSPARSE_OK;
}
