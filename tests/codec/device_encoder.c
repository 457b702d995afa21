/* The device's encoder, which takes matrices of a MiB or more. The host checks and decodes what it
 * writes. */
#include "tests/codec/samples.h"
#include "tests/support/gpu.h"

TEST_SUITE(gpu_encoder);

static blob message_from(const csparse_matrix *matrix, csparse_place place, int64_t version)
{
    csparse_write_options options = compressing(CSPARSE_COMPRESS_FAST, place);
    options.codec_version = version;
    return message_of(matrix, &options);
}

static bool has_second_codec(blob message)
{
    return memmem(message.data, message.size, "\xa7packed2", 8) != NULL;
}

/* Takes the reference, and returns the size of its message over the host's. */
static double check_encoding(reference r, csparse_place gpu, int64_t version)
{
    csparse_matrix *matrix = matrix_from(&r, gpu), *arrived;
    const blob message = message_from(matrix, gpu, version),
               again = message_from(matrix, gpu, version);
    assert_equal(again.size, message.size);
    assert_bytes(again.data, message.data, message.size);
    assert_true(version != 1 || !has_second_codec(message));
    assert_ok(read_message(&arrived, message, BY_MEMORY, NULL));
    assert_matches(arrived, &r);
    const blob of_host = message_from(arrived, csparse_host(NULL), version);
    csparse_destroy(arrived);
    csparse_destroy(matrix);
    free(of_host.data);
    free(again.data);
    free(message.data);
    reference_free(&r);
    return (double)message.size / (double)of_host.size;
}

static reference mesh_of(recipe how, int64_t rows, distribution values)
{
    reference r = reference_mesh(how, rows);
    distribute(&r, values, how.seed);
    set_recipe_case("mesh", how);
    return r;
}

Test(gpu_encoder, every_storage_and_distribution_arrives_bit_for_bit)
{
    const csparse_place gpu = require_gpu();
    for (int number = 0; number < STORAGE_COUNT; number++) {
        const recipe how = with_storage((recipe){.seed = (uint64_t)number}, number);
        check_encoding(
            mesh_of(how, 22000 + 37 * number, (distribution)(number % DISTRIBUTION_COUNT)), gpu,
            number % 7 == 6);
    }
}

Test(gpu_encoder, its_files_are_about_as_small_as_the_host_s)
{
    const csparse_place gpu = require_gpu();
    for (distribution which = 0; which < DISTRIBUTION_COUNT; which++) {
        const double ratio = check_encoding(mesh_of((recipe){.seed = which}, 12000, which), gpu, 0);
        /* Only the host makes corrections. */
        cr_assert(ratio < (which == VALUES_CHANGING ? 1.5 : 1.25) || which == VALUES_ALIKE,
                  "distribution %d: %g", which, ratio);
        assert_true(ratio != 1);
    }
}

/* The lengths of the last chunk cross those at which the hash changes its formula. */
Test(gpu_encoder, a_last_chunk_of_any_length_has_the_right_hash)
{
    static const int64_t tails[] = {1,   2,   63,  64,   65,   240,  241,
                                    255, 256, 257, 1024, 1025, 1088, 2049};
    const csparse_place gpu = require_gpu();
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        const recipe how = {
            .rows = 3, .cols = 999, .nnz = 4 * 65536 + tails[i], .value_type = CSPARSE_U8};
        set_recipe_case("tail", how);
        check_encoding(reference_random(how), gpu, 0);
    }
}

Test(gpu_encoder, many_waves_of_chunks_arrive_in_order)
{
    const csparse_place gpu = require_gpu();
    check_encoding(mesh_of((recipe){0}, 1500000, VALUES_CHANGING), gpu, 0);
    check_encoding(reference_stencil((recipe){.index_type = CSPARSE_I64}, 1400), gpu, 0);
    check_encoding(reference_random((recipe){.rows = 900,
                                             .cols = INT64_MAX - 1,
                                             .nnz = 200000,
                                             .index_type = CSPARSE_I64,
                                             .canonical = true}),
                   gpu, 0);
}

/* Small enough for compute-sanitizer's memcheck and racecheck. */
Test(gpu_encoder, every_stage_once)
{
    static const distribution some[] = {VALUES_FEW, VALUES_PERIODIC, VALUES_PRINTED};
    const csparse_place gpu = require_gpu();
    for (size_t i = 0; i < COUNT_OF(some); i++)
        check_encoding(mesh_of((recipe){0}, 7500, some[i]), gpu, 0);
}
