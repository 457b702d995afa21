#include "tests/support/gpu.h"
#include "tests/support/reference.h"

TEST_SUITE(copy);
TEST_SUITE(gpu_copy);

static int equal(const csparse_matrix *a, const csparse_matrix *b, void *stream)
{
    int answer = -1;
    assert_ok(csparse_equal(&answer, a, b, stream));
    return answer;
}

static void check_copy(recipe how, csparse_place from, csparse_place to)
{
    set_recipe_case("copy", how);
    reference r = reference_random(how);
    csparse_matrix *original = matrix_from(&r, from), *copy;
    assert_ok(csparse_copy(&copy, original, to));
    assert_equal(equal(original, copy, to.stream), 1);
    assert_true(csparse_get_arrays(copy).offsets != csparse_get_arrays(original).offsets);
    csparse_destroy(original);
    assert_equal(csparse_get_arrays(copy).place.memory, to.memory);
    assert_matches(copy, &r);
    csparse_destroy(copy);
    reference_free(&r);
}

static void check_copies(csparse_place from, csparse_place to)
{
    const recipe square = {.rows = 11, .cols = 11, .nnz = 37, .any_bits = true};
    for (int number = 0; number < STORAGE_COUNT; number++)
        check_copy(with_settings(with_storage(square, number), number), from, to);
    for (int number = 0; number < 4 * STRUCTURE_COUNT; number++) {
        const int shape = number / STRUCTURE_COUNT;
        check_copy(with_structure((recipe){.rows = shape % 2 * 3, .cols = shape & 2}, number), from,
                   to);
    }
    check_copy((recipe){.rows = 300001, .cols = 999, .nnz = 2500003, .any_bits = true}, from, to);
    check_copy((recipe){.rows = 1, .cols = 3000000000, .nnz = 9, .index_type = CSPARSE_I64}, from,
               to);
}

static void assert_differs(const csparse_matrix *matrix, const reference *r, csparse_place place)
{
    csparse_matrix *other = matrix_from(r, place);
    assert_equal(equal(matrix, other, place.stream), 0);
    assert_equal(equal(other, matrix, place.stream), 0);
    csparse_destroy(other);
}

static void check_differences(csparse_place one, csparse_place other)
{
    enum {
        NNZ = 700001
    };
    reference r = reference_random((recipe){.rows = 8, .cols = 8, .nnz = NNZ});
    int32_t *offsets = r.offsets, *indices = r.indices;
    double *values = r.values;
    values[NNZ - 1] = 0.0;
    csparse_matrix *matrix = matrix_from(&r, one);

    values[NNZ - 1] = -0.0;
    assert_differs(matrix, &r, other);
    values[NNZ - 1] = 0.0;
    indices[NNZ - 1] ^= 1;
    assert_differs(matrix, &r, other);
    indices[NNZ - 1] ^= 1;
    offsets[7]++;
    assert_differs(matrix, &r, other);
    offsets[7]--;

    reference changed[] = {r, r, r, r, r, r};
    changed[0].info.cols++;
    changed[1].info.layout = CSPARSE_CSC;
    changed[2].info.value_type = CSPARSE_I64;
    changed[3].info.settings.kind = CSPARSE_TRIANGULAR;
    changed[4].info.settings.fill = CSPARSE_UPPER;
    changed[5].info.settings.diagonal = CSPARSE_UNIT;
    for (size_t i = 0; i < COUNT_OF(changed); i++)
        assert_differs(matrix, &changed[i], other);
    csparse_destroy(matrix);
    reference_free(&r);
}

static void check_values(csparse_place matrix_place, csparse_place values_place, int64_t nnz)
{
    reference r = reference_random((recipe){.rows = 50, .cols = 50, .nnz = nnz});
    const size_t size = reference_sizes(&r).values;
    csparse_matrix *matrix = matrix_from(&r, matrix_place);
    void *out = place_upload(values_place, r.values, size);
    for (int64_t k = 0; k < nnz; k++)
        put_value(r.values, CSPARSE_F64, k, (double)k + 0.5);
    void *in = place_upload(values_place, r.values, size);

    assert_ok(csparse_set_values_async(matrix, in, values_place));
    assert_ok(csparse_get_values_async(out, matrix, values_place));
    /* A download waits for the stream that both places share. */
    const csparse_arrays arrays = csparse_get_arrays(matrix);
    void *stored = place_download(matrix_place, arrays.values, size);
    void *fetched = place_download(values_place, out, size);
    assert_bytes(stored, r.values, size);
    assert_bytes(fetched, r.values, size);

    free(stored);
    free(fetched);
    place_free(values_place, in);
    place_free(values_place, out);
    csparse_destroy(matrix);
    reference_free(&r);
}

static void check_between(csparse_place from, csparse_place to)
{
    check_copies(from, to);
    check_differences(from, to);
    check_values(from, to, 0);
    check_values(from, to, 100003);
}

Test(copy, is_exact_and_outlives_the_original)
{
    check_copies(csparse_host(NULL), csparse_host(NULL));
}

Test(copy, comparison_sees_one_bit_anywhere)
{
    check_differences(csparse_host(NULL), csparse_host(NULL));
}

Test(copy, values_go_in_and_out)
{
    check_values(csparse_host(NULL), csparse_host(NULL), 0);
    check_values(csparse_host(NULL), csparse_host(NULL), 100003);
}

Test(gpu_copy, copies_comparisons_and_values_cross_between_all_places)
{
    const csparse_place gpu = require_gpu(), host = csparse_host(gpu.stream);
    check_between(host, gpu);
    check_between(gpu, host);
    check_between(gpu, gpu);
}
