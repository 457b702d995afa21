#include "serialize/csp/records/preamble.h"

#include "src/base/hash.h"

static const char map[] = "\x82\xa2"
                          "is\xaa"
                          "appendable\xa8"
                          "requires\x91\xa6" APPEND_FEATURE;

enum {
    MAP_BYTES = sizeof map - 1,
    RECORD_END_POSITION = MAGIC_BYTES + PREFIX_BYTES + MAP_BYTES
};

void preamble_first_block(uint8_t out[POINTER_BLOCK_BYTES], uint64_t start)
{
    memset(out, 0, POINTER_BLOCK_BYTES);
    memcpy(out, MAGIC, sizeof MAGIC);
    framing_prefix(out + MAGIC_BYTES, MAP_BYTES, hash_bytes(map, MAP_BYTES));
    memcpy(out + MAGIC_BYTES + PREFIX_BYTES, map, sizeof map);
    framing_bin_header(out + RECORD_END_POSITION, start - RECORD_END_POSITION - BIN_HEADER_BYTES);
}

bool preamble_recognizes(const uint8_t prefix[PREFIX_BYTES])
{
    uint8_t expected[PREFIX_BYTES];
    framing_prefix(expected, MAP_BYTES, hash_bytes(map, MAP_BYTES));
    return memcmp(prefix, expected, sizeof expected) == 0;
}

void pointer_pack(uint8_t out[POINTER_BLOCK_BYTES], commit_pointer pointer)
{
    const uint64_t check = hash_bytes(&pointer, sizeof pointer);
    memset(out, 0, POINTER_BLOCK_BYTES);
    memcpy(out, &pointer, sizeof pointer);
    memcpy(out + sizeof pointer, &check, sizeof check);
}

bool pointer_parse(commit_pointer *out, const uint8_t block[POINTER_BLOCK_BYTES])
{
    uint8_t expected[POINTER_BLOCK_BYTES];
    memcpy(out, block, sizeof *out);
    pointer_pack(expected, *out);
    return memcmp(block, expected, sizeof expected) == 0 && out->start >= PREAMBLE_BYTES &&
           out->start <= LATEST_START && out->length <= INT64_MAX &&
           (out->position ? out->start < out->position && out->position < out->length
                          : out->length == out->start && out->hash == 0);
}
