#include "tests/fuzz/input.h"

#include "src/base/arithmetic.h"

#define ZLIB_CONST
#include <zlib.h>

static void skip(fuzz_input *in, size_t bytes)
{
    bytes = min_size(bytes, in->size);
    *in = (fuzz_input){in->data + bytes, in->size - bytes};
}

fuzz_input take_piece(fuzz_input *in)
{
    static const char mark[] = "\n==\n";
    const uint8_t *end = memmem(in->data, in->size, mark, strlen(mark));
    const fuzz_input piece = {in->data, end ? (size_t)(end - in->data) : in->size};
    skip(in, piece.size + strlen(mark));
    return piece;
}

uint32_t take_number(fuzz_input *in, size_t bytes)
{
    uint32_t number = 0;
    memcpy(&number, in->data, min_size(bytes, in->size));
    skip(in, bytes);
    return number;
}

void take_damage(fuzz_input *in, blob *victim)
{
    const uint32_t kind = take_number(in, 1), place = take_number(in, 3);
    const uint8_t bits = (uint8_t)take_number(in, 1);
    if (victim->size == 0 || kind > 3) /* so that most inputs stay whole */
        return;
    const size_t at = place % victim->size;
    if (kind == 1 || kind == 2)
        victim->data[kind == 1 ? at : victim->size - 1 - at] ^= bits;
    else if (kind == 3)
        victim->size = at;
}

blob exact_copy(const void *bytes, size_t size)
{
    const blob copy = {test_new(size, 1), size};
    if (size)
        memcpy(copy.data, bytes, size);
    return copy;
}

void append_deflated(blob *to, const void *bytes, size_t size, int window_bits)
{
    z_stream z = {.next_in = bytes, .avail_in = (uInt)size};
    assert_equal(deflateInit2(&z, 1, Z_DEFLATED, window_bits, 1, Z_DEFAULT_STRATEGY), Z_OK);
    z.avail_out = (uInt)deflateBound(&z, size) + 64;
    uint8_t *packed = z.next_out = test_new(z.avail_out, 1);
    assert_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    blob_append(to, packed, z.total_out);
    deflateEnd(&z);
    free(packed);
}
