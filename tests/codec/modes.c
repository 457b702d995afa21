/* Whole matrices through each mode of compression. */
#include "tests/codec/samples.h"
#include "tests/support/gpu.h"

TEST_SUITE(modes);

static void assert_same_message(blob found, blob expected)
{
    assert_equal(found.size, expected.size);
    assert_bytes(found.data, expected.data, expected.size);
}

/* Takes the reference. In each mode, `place` writes the same bytes with any threads, and reads the
 * matrix back. They are the host's, unless the device has encoded them. */
static void check_modes(reference r, csparse_place place, int number)
{
    csparse_matrix *matrix = matrix_from(&r, place);
    csparse_matrix *on_host = matrix_from(&r, csparse_host(NULL));
    csparse_read_options read = reading_into(place);
    for (int mode = CSPARSE_COMPRESS_NONE; mode <= CSPARSE_COMPRESS_SMALL; mode++) {
        csparse_write_options write = compressing((csparse_compression)mode, place);
        write.threads = 1;
        write.codec_version = number % 7 == 6;
        const bool by_device = mode == CSPARSE_COMPRESS_FAST && place.memory == CSPARSE_CUDA;
        const blob expected = message_of(by_device ? matrix : on_host, &write);
        write.threads = read.threads = 2 + number % 5;
        const blob found = message_of(matrix, &write);
        assert_same_message(found, expected);
        const transport way = (transport)((number + mode) % TRANSPORT_COUNT);
        csparse_matrix *arrived;
        if (way >= BY_PIPE && mode != CSPARSE_COMPRESS_SMALL)
            arrived = round_trip(matrix, way, &write, &read);
        else
            assert_ok(read_message(&arrived, found, way % BY_PIPE, &read));
        assert_matches(arrived, &r);
        csparse_destroy(arrived);
        free(found.data);
        free(expected.data);
    }
    csparse_destroy(on_host);
    csparse_destroy(matrix);
    reference_free(&r);
}

static void check_extreme_shapes(csparse_place place)
{
    const recipe shapes[] = {
        {.rows = 0, .cols = 0},
        {.rows = 1, .cols = 1, .nnz = 1},
        {.rows = 1, .cols = 9999999, .nnz = 140000, .canonical = true},
        {.rows = 1, .cols = 1, .nnz = 140000, .value_type = CSPARSE_C128},
        {.rows = 3000000, .cols = 5, .nnz = 40},
        {.rows = 7, .cols = INT64_MAX - 1, .nnz = 9000, .index_type = CSPARSE_I64}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        set_recipe_case("extreme", shapes[i]);
        check_modes(reference_random(shapes[i]), place, (int)i);
    }
    set_case("a stencil of several segments");
    check_modes(reference_stencil((recipe){0}, 500), place, 0);
}

/* Takes the reference. Each conversion gives what it gives from an uncompressed message. */
static void check_conversions(reference r, csparse_place place)
{
    const csparse_read_options conversions[] = {
        {.index_type = CSPARSE_I64},  {.value_type = CSPARSE_F32},
        {.value_type = CSPARSE_C128}, {.value_type = CSPARSE_PATTERN},
        {.base = CSPARSE_BASE_ONE},   {.offset_type = CSPARSE_I64, .layout = CSPARSE_CSC}};
    const blob plain = compressed_message(&r, CSPARSE_COMPRESS_NONE);
    const blob messages[] = {compressed_message(&r, CSPARSE_COMPRESS_FAST),
                             compressed_message(&r, CSPARSE_COMPRESS_SMALL)};
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        csparse_read_options read = conversions[i];
        read.size = sizeof read;
        read.place = csparse_host(NULL);
        csparse_matrix *matrix;
        assert_ok(read_message(&matrix, plain, BY_MEMORY, &read));
        reference expected = reference_of(matrix);
        csparse_destroy(matrix);
        read.place = place;
        for (size_t k = 0; k < 2 * COUNT_OF(messages); k++) {
            set_case("conversion %zu, message %zu, way %zu", i, k / 2, k % 2);
            assert_ok(
                read_message(&matrix, messages[k / 2], k % 2 ? BY_FILE : BY_CALLBACKS, &read));
            assert_matches(matrix, &expected);
            csparse_destroy(matrix);
        }
        reference_free(&expected);
    }
    free(plain.data);
    free(messages[0].data);
    free(messages[1].data);
    reference_free(&r);
}

Test(modes, every_storage_shape_and_distribution_arrives_bit_for_bit)
{
    for (int number = 0; number < 3 * STORAGE_COUNT; number += case_step())
        check_modes(reference_sample(number), csparse_host(NULL), number);
}

Test(modes, long_rows_empty_rows_and_huge_indices_arrive)
{
    check_extreme_shapes(csparse_host(NULL));
}

Test(modes, conversions_do_not_depend_on_the_mode)
{
    check_conversions(reference_stencil((recipe){0}, 300), csparse_host(NULL));
}

Test(gpu_codecs, the_gpu_writes_reads_and_converts_every_mode)
{
    const csparse_place gpu = require_gpu();
    for (int number = 0; number < 80; number++)
        check_modes(reference_sample(number), gpu, number);
    check_extreme_shapes(gpu);
    check_conversions(reference_stencil((recipe){0}, 300), gpu);
}
