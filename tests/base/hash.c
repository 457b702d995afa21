#include "src/base/hash.h"

#include "src/base/cpu.h"
#include "tests/support/reference.h"

/* xxHash's plain C, which neither of the library's paths is built from on x86-64. */
#define XXH_INLINE_ALL
#define XXH_VECTOR 0
#include <xxhash.h>

TEST_SUITE(hash);

static void check_every_length_class(void)
{
    enum {
        SIZE = 70000
    };
    uint8_t *bytes = test_new(SIZE + 8, 1);
    uint64_t state = 1;
    for (size_t i = 0; i < SIZE + 8; i++)
        bytes[i] = (uint8_t)next_random(&state);
    assert_equal(hash_bytes(bytes, 0), 0x2d06800538d394c2);
    for (size_t size = 0; size < SIZE; size += size < 2100 ? 1 : 997) {
        set_case("%zu bytes", size);
        assert_equal(hash_bytes(bytes + size % 8, size), XXH3_64bits(bytes + size % 8, size));
    }
    free(bytes);
}

Test(hash, avx2_path_is_xxh3)
{
    if (!cpu_has_avx2())
        cr_skip_test("needs AVX2");
    check_every_length_class();
}

Test(hash, portable_path_is_xxh3)
{
    setenv("CSPARSE_PORTABLE", "1", 1);
    assert_true(!cpu_has_avx2());
    check_every_length_class();
}
