#include "src/base/cpu.h"
#include "tests/codec/samples.h"

#include <fenv.h>
#include <unistd.h>

TEST_SUITE(encoder);

static blob many_messages(void)
{
    blob all = {0};
    for (int number = 0; number < 2 * STORAGE_COUNT; number++) {
        reference r = reference_sample(number);
        const blob message =
            compressed_message(&r, number % 5 ? CSPARSE_COMPRESS_FAST : CSPARSE_COMPRESS_SMALL);
        blob_append(&all, message.data, message.size);
        free(message.data);
        reference_free(&r);
    }
    return all;
}

/* A process chooses its code once, so the child must be made before either has. */
Test(encoder, portable_and_avx2_code_write_the_same_bytes)
{
    const char *path = temp_path("portable");
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setenv("CSPARSE_PORTABLE", "1", 1);
        const blob all = many_messages();
        write_file(path, all.data, all.size);
        _exit(cpu_has_avx2());
    }
    const blob ours = many_messages();
    assert_equal(wait_for(child), 0);
    const blob portable = read_file(path);
    assert_equal(portable.size, ours.size);
    assert_bytes(portable.data, ours.data, ours.size);
    free(portable.data);
    free(ours.data);
    if (!cpu_has_avx2())
        cr_skip_test("needs AVX2");
}

Test(encoder, a_stencil_shrinks_in_every_structure)
{
    for (int number = 0; number < STRUCTURE_COUNT; number++) {
        set_case("structure %d", number);
        reference r = reference_stencil(with_structure((recipe){0}, number), 200);
        const blob message = compressed_message(&r, CSPARSE_COMPRESS_FAST);
        assert_true(message.size * 50 < reference_sizes(&r).indices + reference_sizes(&r).values);
        free(message.data);
        reference_free(&r);
    }
}

/* The decimal stage divides, and must do so as the format says, whatever the caller has set. */
Test(encoder, the_rounding_mode_changes_neither_the_bytes_nor_the_values)
{
    reference r = reference_mesh((recipe){0}, 500);
    distribute(&r, VALUES_PRINTED, 1);
    const blob usual = compressed_message(&r, CSPARSE_COMPRESS_FAST);
    assert_true(usual.size < reference_sizes(&r).values * 3 / 4);
    assert_equal(fesetround(FE_UPWARD), 0);
    const blob upward = compressed_message(&r, CSPARSE_COMPRESS_FAST);
    csparse_matrix *matrix;
    assert_ok(read_message(&matrix, usual, BY_MEMORY, NULL));
    assert_equal(fegetround(), FE_UPWARD);
    assert_matches(matrix, &r);
    assert_equal(upward.size, usual.size);
    assert_bytes(upward.data, usual.data, usual.size);
    csparse_destroy(matrix);
    free(upward.data);
    free(usual.data);
    reference_free(&r);
}
