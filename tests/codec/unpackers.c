#include "tests/codec/unpackers.h"

#include "serialize/codec/unpack.h"
#include "src/base/cpu.h"

#include <stdio.h>

/* Decodes packed data between buffers that have no byte to spare, and returns the words. */
static blob unpack_exactly(csparse_status *status, blob packed, invention how, bool portable)
{
    const size_t size = (size_t)how.count * csparse_type_size(how.type);
    const blob out = {test_new(size, 1), size};
    uint8_t *stored = test_new(packed.size + CODEC_SLACK, 1);
    static uint8_t scratch[SCRATCH_BYTES] __attribute__((aligned(64)));
    memset(stored + packed.size, 0xff, CODEC_SLACK);
    memcpy(stored, packed.data, packed.size);
    packed_chunk chunk;
    *status = packed_parse(&chunk, stored, packed.size, how.type, how.count, CODEC_ZSTD2);
    if (*status == CSPARSE_OK) {
        const packed_fault fault = (portable || !cpu_has_avx2() ? unpack_portable : unpack_avx2)(
            out.data, &chunk, stored, scratch);
        *status = fault ? packed_fail(fault) : CSPARSE_OK;
    }
    free(stored);
    return out;
}

csparse_status unpack_both_ways(blob packed, invention how, const void *expected)
{
    csparse_status status, other_status;
    char said[512];
    const blob one = unpack_exactly(&status, packed, how, true);
    snprintf(said, sizeof said, "%s", csparse_last_error());
    const blob other = unpack_exactly(&other_status, packed, how, false);
    assert_fails(other_status, status, said);
    if (status == CSPARSE_OK) {
        assert_bytes(other.data, one.data, one.size);
        assert_bytes(one.data, expected ? expected : other.data, one.size);
    }
    free(one.data);
    free(other.data);
    return status;
}
