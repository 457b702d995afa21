#include "src/base/cpu.h"
#include "tests/codec/samples.h"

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
