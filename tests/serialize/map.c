/* Files that are mapped rather than copied. */
#include "tests/support/forge.h"
#include "tests/support/gpu.h"
#include "tests/support/problem.h"
#include "tests/support/transports.h"

#include <stdio.h>

TEST_SUITE(map);
TEST_SUITE(gpu_map);

static const recipe several_segments = {
    .rows = 5000, .cols = 5000, .nnz = 1100000, .settings = {.kind = CSPARSE_SYMMETRIC, .base = 1}};

/* Whether the kernel lists the address as part of a .csp file, with those permissions. */
static bool is_mapped(const void *address, const char *permissions)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    assert_true(maps != NULL);
    bool found = false;
    for (char line[1024], *rest; !found && fgets(line, sizeof line, maps);) {
        const uintptr_t first = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        found = (uintptr_t)address >= first && (uintptr_t)address < end && strstr(rest, ".csp") &&
                strstr(rest, permissions) == rest + 1;
    }
    (void)fclose(maps);
    return found;
}

Test(map, shares_the_files_pages_and_outlives_an_overwrite)
{
    reference r = reference_random(several_segments), doubled = reference_random(several_segments);
    const int64_t last = r.info.nnz - 1;
    const char *path = file_of_reference(&r, CSPARSE_COMPRESS_NONE);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.max_bytes = 1;
    csparse_matrix *changed, *kept;
    assert_ok(csparse_map(&changed, path, &options));
    const csparse_arrays arrays = csparse_get_arrays(changed);
    double *values = csparse_mutable_values(changed);
    assert_true(is_mapped(arrays.offsets, "r--p"));
    assert_true(is_mapped((const int32_t *)arrays.indices + last, "r--p"));
    assert_true(is_mapped(values + last, "rw-p"));

    for (int64_t k = 0; k <= last; k++) {
        values[k] *= 2;
        ((double *)doubled.values)[k] *= 2;
    }
    assert_ok(csparse_map(&kept, path, NULL));
    assert_ok(csparse_save(changed, path, NULL));
    csparse_destroy(changed);
    assert_true(!is_mapped(values + last, "rw-p"));
    assert_matches(kept, &r);
    assert_ok(csparse_map(&changed, path, NULL));
    assert_matches(changed, &doubled);
    assert_fails(csparse_map(&(csparse_matrix *){NULL}, path, &options), CSPARSE_OVER_LIMIT,
                 "max_bytes");
    csparse_destroy(changed);
    csparse_destroy(kept);
    reference_free(&r);
    reference_free(&doubled);
}

Test(map, copies_what_does_not_lie_on_pages)
{
    const forgery ways[] = {
        {0}, {.align = 1}, {.chunk = 100}, {.chunk = 100, .align = 65536, .interleave = true}};
    const char *path = temp_path("forged.csp");
    for (int number = 0; number < STORAGE_COUNT; number++) {
        const recipe how =
            with_storage((recipe){.rows = 30, .cols = 20, .nnz = number % 7 ? 250 : 0}, number);
        set_recipe_case("forged", how);
        reference r = reference_random(how);
        const blob message = forge(&r, ways[(number + number / 16) % 4]);
        write_file(path, message.data, message.size);
        csparse_matrix *matrix;
        assert_ok(csparse_map(&matrix, path, NULL));
        assert_matches(matrix, &r);
        assert_ok(csparse_validate(NULL, matrix, NULL));
        csparse_destroy(matrix);
        free(message.data);
        reference_free(&r);
    }
}

static void check_options(csparse_place place)
{
    recipe how = {.rows = 30, .cols = 20, .nnz = 250};
    reference r = reference_random(how);
    how.value_type = CSPARSE_F32;
    reference narrow = reference_random(how);
    const char *path = file_of_reference(&r, CSPARSE_COMPRESS_NONE);
    csparse_read_options options = reading_into(place);
    options.value_type = CSPARSE_F32;
    csparse_matrix *matrix;
    assert_ok(csparse_map(&matrix, path, &options));
    assert_matches(matrix, &narrow);
    assert_equal(csparse_get_arrays(matrix).place.memory, place.memory);
    assert_equal(is_mapped(csparse_get_arrays(matrix).indices, "r--p"),
                 place.memory == CSPARSE_HOST);
    csparse_destroy(matrix);
    options.layout = CSPARSE_CSC;
    assert_ok(csparse_map(&matrix, path, &options));
    assert_equal(csparse_get_info(matrix).layout, CSPARSE_CSC);
    csparse_destroy(matrix);
    reference_free(&r);
    reference_free(&narrow);
}

Test(map, copies_only_what_is_converted)
{
    check_options(csparse_host(NULL));
}

Test(gpu_map, copies_onto_the_device)
{
    check_options(require_gpu());
}

Test(map, a_change_of_layout_is_a_load_and_checks_the_other_entries_too)
{
    problem p = problem_new(9, 30);
    const blob message = problem_message(&p, CSPARSE_COMPRESS_NONE);
    const char *path = temp_path("a.csp");
    *(uint8_t *)memmem(message.data, message.size, p.b, 9 * sizeof *p.b) ^= 1;
    write_file(path, message.data, message.size);
    const csparse_read_options options = {sizeof options, .layout = CSPARSE_CSC};
    csparse_matrix *matrix;
    assert_fails(csparse_map(&matrix, path, &options), CSPARSE_CORRUPT, "checksum");
    free(message.data);
    problem_free(&p);
}
