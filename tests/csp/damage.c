/* The library's own messages, damaged on the way. */
#include "tests/codec/samples.h"
#include "tests/support/gpu.h"

TEST_SUITE(damage);
TEST_SUITE(gpu_damage);

enum {
    VERSION_BYTE = 9
};

static const recipe small = {.rows = 3, .cols = 3, .nnz = 5};
static const recipe large = {.rows = 70000, .cols = 99, .nnz = 600000};

static blob message_for(recipe how)
{
    reference r = reference_random(how);
    const blob message = message_of_reference(&r);
    reference_free(&r);
    return message;
}

/* Small, with chunks in the mode's own codec. */
static blob small_message(csparse_compression mode)
{
    if (mode == CSPARSE_COMPRESS_NONE)
        return message_for(small);
    reference r = reference_random((recipe){.rows = 3, .cols = 2, .nnz = 400});
    for (int64_t k = 0; k < r.info.nnz; k++)
        put_value(r.values, CSPARSE_F64, k, k % 3 == 0 ? 0.5 : (double)(k % 2));
    const blob message = compressed_message(&r, mode);
    reference_free(&r);
    assert_true(
        memmem(message.data, message.size, mode == CSPARSE_COMPRESS_FAST ? "pack" : "zstd", 4));
    return message;
}

static void assert_refused(blob message, csparse_place place, transport way, csparse_status status)
{
    const csparse_read_options options = reading_into(place);
    csparse_matrix *none;
    assert_fails(read_message(&none, message, way, &options), status,
                 way == BY_FILE ? "message.csp" : "");
    if (way == BY_FILE && place.memory == CSPARSE_HOST)
        assert_fails(csparse_verify(temp_path("message.csp"), NULL), status, "message.csp");
}

static void check_flip(blob message, size_t bit, csparse_place place, transport way)
{
    const size_t byte = bit / 8;
    set_case("%s, bit %zu of byte %zu", transport_name(way), bit % 8, byte);
    message.data[byte] ^= (uint8_t)(1 << bit % 8);
    csparse_status status = CSPARSE_CORRUPT;
    if (byte < VERSION_BYTE)
        status = CSPARSE_WRONG_FORMAT;
    else if (message.data[VERSION_BYTE] > 1)
        status = CSPARSE_NEWER_VERSION;
    assert_refused(message, place, way, status);
    message.data[byte] ^= (uint8_t)(1 << bit % 8);
}

static void check_cut(blob message, size_t size, csparse_place place, transport way)
{
    set_case("%s, %zu of %zu bytes", transport_name(way), size, message.size);
    const bool is_clean_end = size == 0 && way == BY_CALLBACKS;
    assert_refused((blob){message.data, size}, place, way,
                   is_clean_end ? CSPARSE_END_OF_STREAM : CSPARSE_TRUNCATED);
}

/* Damage while many chunks are in flight. Afterwards the whole message still loads. */
static void check_large(csparse_place place, csparse_compression mode)
{
    reference r = reference_random(large);
    const blob message = compressed_message(&r, mode);
    uint64_t state = 1;
    for (size_t step = 0; step < 45; step++) {
        const transport way = (transport)(BY_ODD_MEMORY + step % 3);
        const size_t at = step * (message.size / 45) + next_random(&state) % (message.size / 45);
        check_flip(message, 8 * at + step % 8, place, way);
        check_cut(message, at, place, way);
    }
    const csparse_read_options options = reading_into(place);
    csparse_matrix *matrix;
    assert_ok(read_message(&matrix, message, BY_FILE, &options));
    assert_matches(matrix, &r);
    csparse_destroy(matrix);
    free(message.data);
    reference_free(&r);
}

Test(damage, every_bit_flip_is_refused_with_the_right_status)
{
    for (csparse_compression mode = CSPARSE_COMPRESS_NONE; mode <= CSPARSE_COMPRESS_SMALL; mode++) {
        const blob message = small_message(mode);
        for (transport way = BY_ODD_MEMORY; way <= BY_CALLBACKS; way++)
            for (size_t bit = 0; bit < 8 * message.size; bit += (size_t)case_step())
                check_flip(message, bit, csparse_host(NULL), way);
        free(message.data);
    }
}

Test(damage, every_truncation_is_refused_with_the_right_status)
{
    for (csparse_compression mode = CSPARSE_COMPRESS_NONE; mode <= CSPARSE_COMPRESS_SMALL; mode++) {
        const blob message = small_message(mode);
        for (transport way = BY_ODD_MEMORY; way <= BY_CALLBACKS; way++)
            for (size_t size = 0; size < message.size; size++)
                check_cut(message, size, csparse_host(NULL), way);
        free(message.data);
    }
}

Test(damage, a_large_message_is_checked_throughout)
{
    for (csparse_compression mode = CSPARSE_COMPRESS_NONE; mode <= CSPARSE_COMPRESS_SMALL; mode++)
        check_large(csparse_host(NULL), mode);
}

Test(gpu_damage, a_load_to_the_gpu_refuses_damage_and_leaves_it_usable)
{
    const csparse_place gpu = require_gpu();
    for (csparse_compression mode = CSPARSE_COMPRESS_NONE; mode <= CSPARSE_COMPRESS_FAST; mode++) {
        const blob message = small_message(mode);
        for (size_t byte = 0; byte < message.size; byte++) {
            check_flip(message, 8 * byte + byte % 8, gpu, BY_ODD_MEMORY);
            check_cut(message, byte, gpu, BY_CALLBACKS);
        }
        free(message.data);
        check_large(gpu, mode);
    }
}

Test(damage, the_halves_of_two_messages_do_not_make_a_third)
{
    reference r = reference_random(small);
    const blob one = message_of_reference(&r);
    put_index(r.indices, CSPARSE_I32, 0, (get_index(r.indices, CSPARSE_I32, 0) + 1) % 3);
    put_value(r.values, CSPARSE_F64, 0, 99);
    const blob other = message_of_reference(&r);
    assert_equal(one.size, other.size);
    const blob mixed = {test_new(one.size, 1), one.size};
    for (size_t cut = 0; cut < one.size; cut++) {
        set_case("joined at %zu", cut);
        memcpy(mixed.data, other.data, one.size);
        memcpy(mixed.data, one.data, cut);
        if (memcmp(mixed.data, one.data, one.size) != 0 &&
            memcmp(mixed.data, other.data, one.size) != 0)
            assert_refused(mixed, csparse_host(NULL), BY_MEMORY, CSPARSE_CORRUPT);
    }
    free(mixed.data);
    free(one.data);
    free(other.data);
    reference_free(&r);
}

Test(damage, a_file_holds_one_message_and_only_a_file_may_be_matrix_market)
{
    blob message = message_for(small);
    blob_append(&message, "\n", 1);
    assert_refused(message, csparse_host(NULL), BY_FILE, CSPARSE_CORRUPT);
    free(message.data);

    char text[] = "%%MatrixMarket matrix coordinate real general\n1 1 0\n";
    const blob market = {(uint8_t *)text, strlen(text)};
    assert_refused(market, csparse_host(NULL), BY_MEMORY, CSPARSE_WRONG_FORMAT);
    assert_refused(market, csparse_host(NULL), BY_CALLBACKS, CSPARSE_WRONG_FORMAT);
}
