/* Chunks whose wrapping is wrong or unusual, under valid hashes. */
#include "tests/codec/samples.h"
#include "tests/support/forge.h"

#include <zstd.h>

TEST_SUITE(frames);

enum {
    COUNT = 1000
};

/* No flags, a base of 7 and no terms: every u8 is 7. */
static const uint8_t sevens[] = {0, 7, 0};

static blob bytes_of(const void *bytes, size_t size)
{
    blob copy = {0};
    blob_append(&copy, bytes, size);
    return copy;
}

static blob frame_of(const void *content, size_t size)
{
    uint8_t frame[COUNT];
    const size_t used = ZSTD_compress(frame, sizeof frame, content, size, 1);
    assert_true(!ZSTD_isError(used));
    return bytes_of(frame, used);
}

/* Takes the bytes, and loads them as the one chunk of `count` u8 values. */
static csparse_status load_chunk(const char *codec, blob bytes, int64_t count)
{
    reference r =
        reference_random((recipe){.rows = 1, .cols = 1, .nnz = count, .value_type = CSPARSE_U8});
    memset(r.values, 7, (size_t)count);
    const blob message =
        forge(&r, (forgery){.chunk = count, .stored[2] = &(stored_chunk){codec, bytes}});
    csparse_matrix *matrix;
    const csparse_status status = read_message(&matrix, message, BY_MEMORY, NULL);
    if (status == CSPARSE_OK)
        assert_matches(matrix, &r);
    csparse_destroy(matrix);
    free(message.data);
    free(bytes.data);
    reference_free(&r);
    return status;
}

Test(frames, a_zstd_chunk_is_one_ordinary_frame_of_bounded_content)
{
    assert_ok(load_chunk("zstd", frame_of(sevens, 3), COUNT));
    assert_fails(load_chunk("zstd", bytes_of(sevens, 3), COUNT), CSPARSE_CORRUPT, "one zstd frame");
    assert_fails(load_chunk("zstd", frame_of("", 0), COUNT), CSPARSE_CORRUPT, "0 bytes");

    const blob rest = frame_of(sevens + 1, 2), whole = frame_of(sevens, 3);
    blob split = frame_of(sevens, 1), skipping = bytes_of("\x50\x2a\x4d\x18\0\0\0", 8);
    blob_append(&split, rest.data, rest.size);
    blob_append(&skipping, whole.data, whole.size);
    assert_fails(load_chunk("zstd", split, COUNT), CSPARSE_CORRUPT, "one zstd frame");
    assert_fails(load_chunk("zstd", skipping, COUNT), CSPARSE_CORRUPT, "one zstd frame");
    free(rest.data);
    free(whole.data);

    const size_t too_much = ((size_t)2 << 20) + 1;
    void *zeros = test_new(too_much, 1);
    assert_fails(load_chunk("zstd", frame_of(zeros, too_much), COUNT), CSPARSE_CORRUPT,
                 "zstd reports");
    free(zeros);
}

Test(frames, a_packed_chunk_keeps_to_its_flags_and_limits)
{
    assert_ok(load_chunk("packed", bytes_of(sevens, 3), 131072));
    assert_fails(load_chunk("packed", bytes_of(sevens, 3), 131073), CSPARSE_CORRUPT, "131073");
    assert_ok(load_chunk("packed", bytes_of(sevens, 3), 3));
    assert_fails(load_chunk("packed", bytes_of(sevens, 3), 2), CSPARSE_CORRUPT, "");
    assert_ok(load_chunk("zstd", frame_of("\x08\x07", 3), COUNT));
    for (int flag = 8; flag < 256; flag *= 2) {
        const uint8_t data[] = {(uint8_t)flag, 7, 0};
        assert_fails(load_chunk("packed", bytes_of(data, 3), COUNT), CSPARSE_CORRUPT,
                     "unknown flags");
        assert_fails(load_chunk("packed2", bytes_of(data, 3), COUNT), CSPARSE_CORRUPT,
                     flag > 16 ? "words of more than 1 bytes" : "unknown flags");
        if (flag > 16)
            assert_fails(load_chunk("zstd", frame_of(data, 3), COUNT), CSPARSE_CORRUPT,
                         "unknown flags");
    }
}
