/* The device gives the host's bits and the host's errors. */
#include "tests/support/gpu.h"
#include "tests/support/reshape.h"

#include <stdio.h>

TEST_SUITE(gpu_structure_places);

enum {
    CONVERT,
    TRANSPOSE,
    EXPAND,
    SLICE,
    TRIANGLE,
    CANONICALIZE, /* from here on, values are added up */
    ASSEMBLE,
    CAST /* plus the value type */
};

static csparse_status apply(csparse_matrix **out, int call, const reference *input,
                            csparse_place place)
{
    const csparse_info *info = &input->info;
    csparse_matrix *matrix = matrix_from(input, place);
    void *stream = place.stream;
    csparse_status status;
    if (call == CONVERT) {
        status = csparse_convert(out, matrix,
                                 info->layout == CSPARSE_CSR ? CSPARSE_CSC : CSPARSE_CSR, stream);
    } else if (call == TRANSPOSE) {
        status = csparse_transpose(out, matrix, CSPARSE_OP_H, stream);
    } else if (call == EXPAND) {
        status = csparse_expand(out, matrix, stream);
    } else if (call == SLICE) {
        status = csparse_slice(out, matrix, info->rows / 3, info->rows, info->cols / 5,
                               info->cols - info->cols / 4, stream);
    } else if (call == TRIANGLE) {
        status = csparse_triangle(out, matrix, CSPARSE_UPPER, -1, stream);
    } else if (call == CANONICALIZE) {
        status = csparse_canonicalize(out, matrix, stream);
    } else if (call == ASSEMBLE) {
        csparse_triplets triplets = triplets_from(input, place);
        status = csparse_from_triplets(out, &triplets, CSPARSE_CSC, place);
        triplets_free(&triplets);
    } else {
        const csparse_type width = call % 2 ? CSPARSE_I32 : CSPARSE_I64;
        status = csparse_cast(out, matrix, width, width, (csparse_type)(call - CAST), stream);
    }
    assert_matches(matrix, input);
    csparse_destroy(matrix);
    return status;
}

/* Returns whether the call failed. */
static bool compare_places(int call, const reference *input, csparse_place gpu)
{
    csparse_matrix *expected, *found;
    const csparse_status status = apply(&expected, call, input, csparse_host(NULL));
    char message[1024];
    (void)snprintf(message, sizeof message, "%s", csparse_last_error());
    assert_fails(apply(&found, call, input, gpu), status, message);
    if (status != CSPARSE_OK) {
        assert_true(found == NULL);
        return true;
    }
    assert_equal(csparse_get_arrays(found).place.memory, CSPARSE_CUDA);
    reference arrays = reference_of(expected);
    assert_matches(found, &arrays);
    reference_free(&arrays);
    csparse_destroy(found);
    csparse_destroy(expected);
    return false;
}

/* NaN is the one thing whose bits a sum or a cast may change. A clear top bit in the exponent
 * leaves numbers under 2, whose sums are finite too. */
static void make_finite(reference *r)
{
    const csparse_type type = r->info.value_type;
    const size_t part = csparse_type_size(type) / (type >= CSPARSE_C64 ? 2 : 1);
    for (size_t end = part; type >= CSPARSE_F16 && end <= reference_sizes(r).values; end += part)
        ((uint8_t *)r->values)[end - 1] &= 0xbf;
}

static int compare_every_call(recipe how, csparse_place gpu)
{
    reference input = reference_random(how);
    int failures = 0;
    for (int call = 0; call < CAST; call++) {
        char label[32];
        (void)snprintf(label, sizeof label, "call %d", call);
        set_recipe_case(label, how);
        if (call == CANONICALIZE)
            make_finite(&input);
        failures += compare_places(call, &input, gpu);
    }
    reference_free(&input);
    return failures;
}

Test(gpu_structure_places, lengths_around_warps_and_blocks)
{
    const csparse_place gpu = require_gpu();
    const int64_t lengths[] = {0, 1, 31, 32, 33, 1023, 1024, 1025, 3000};
    int number = 0;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const int64_t n = lengths[i];
        const recipe shapes[] = {{.rows = n, .cols = n, .nnz = n},
                                 {.rows = n, .cols = n, .nnz = 9 * n, .any_bits = true},
                                 {.rows = 1, .cols = n, .nnz = n, .canonical = true},
                                 {.rows = n, .cols = 1, .nnz = n},
                                 {.rows = 3, .cols = n, .nnz = 40 * n, .any_bits = true},
                                 {.rows = n, .cols = 3}};
        for (size_t shape = 0; shape < COUNT_OF(shapes); shape++, number++) {
            recipe how =
                with_settings(with_storage(shapes[shape], 29 * number), number / 2 + (int)i);
            if (how.rows != how.cols && how.settings.kind != CSPARSE_GENERAL)
                how.settings.kind = CSPARSE_TRIANGULAR;
            compare_every_call(how, gpu);
        }
    }
}

Test(gpu_structure_places, every_type_and_setting)
{
    const csparse_place gpu = require_gpu();
    int failures = 0;
    for (int number = 0; number < STORAGE_COUNT; number += 5) {
        const recipe shape = {.rows = 33, .cols = 33, .nnz = 1025, .any_bits = true};
        failures += compare_every_call(with_settings(with_storage(shape, number), number), gpu);
    }
    assert_true(failures > 0); /* random integers overflow */
}

Test(gpu_structure_places, more_entries_than_one_grid)
{
    recipe how = {.rows = 70000, .cols = 70000, .nnz = 4500000, .value_type = CSPARSE_F32};
    how.settings = (csparse_settings){CSPARSE_SYMMETRIC, CSPARSE_UPPER, CSPARSE_UNIT, 1};
    assert_equal(compare_every_call(how, require_gpu()), 0);
}

Test(gpu_structure_places, indices_past_32_bits)
{
    const csparse_place gpu = require_gpu();
    const recipe how = {
        .rows = INT64_MAX, .cols = 3, .nnz = 33, .layout = CSPARSE_CSC, .index_type = CSPARSE_I64};
    reference input = reference_random(how);
    for (int call = EXPAND; call <= CAST; call++)
        assert_equal(compare_places(call, &input, gpu), call == CAST);
    csparse_matrix *result;
    assert_fails(apply(&result, CONVERT, &input, gpu), CSPARSE_OUT_OF_MEMORY, "");
    assert_true(!compare_places(CANONICALIZE, &input, gpu));
    reference_free(&input);
}

Test(gpu_structure_places, casts_between_all_types)
{
    const csparse_place gpu = require_gpu();
    for (int number = 0; number < 2 * STORAGE_COUNT; number += STRUCTURE_COUNT + 1) {
        const recipe how = with_storage(
            (recipe){.rows = 9, .cols = 9, .nnz = 257, .any_bits = number < STORAGE_COUNT}, number);
        set_recipe_case("cast", how);
        reference input = reference_random(how);
        if (how.any_bits)
            make_finite(&input);
        for (int type = CSPARSE_PATTERN; type <= CSPARSE_C128; type++)
            compare_places(CAST + type, &input, gpu);
        reference_free(&input);
    }
}

Test(gpu_structure_places, a_round_trip_past_2_to_the_31_entries)
{
    const csparse_place gpu = require_gpu();
    if (!getenv("CSPARSE_TEST_LARGE"))
        cr_skip_test("needs 100 GB on the GPU: set CSPARSE_TEST_LARGE=1");
    const int64_t n = 46500;
    const size_t size = (size_t)(n * n);
    uint8_t *elements = test_new(size, 1);
    for (size_t k = 0; k < size; k++)
        elements[k] = (uint8_t)(k % 251);
    void *data = place_upload(gpu, elements, size);
    const csparse_dense dense = csparse_block(CSPARSE_U8, data, n, n, CSPARSE_ROW_MAJOR, gpu);
    csparse_matrix *by_rows, *by_cols;
    assert_ok(csparse_from_dense(&by_rows, dense, CSPARSE_CSR, CSPARSE_I32, 1, gpu.stream));
    assert_equal(csparse_get_info(by_rows).nnz, size - (size + 250) / 251);
    assert_true(csparse_get_info(by_rows).nnz > INT32_MAX);
    assert_ok(csparse_convert(&by_cols, by_rows, CSPARSE_CSC, gpu.stream));
    csparse_destroy(by_rows);
    assert_ok(csparse_validate(NULL, by_cols, gpu.stream));
    place_write(gpu, data, elements + 1, size - 1); /* poison */
    assert_ok(csparse_to_dense(dense, by_cols, gpu.stream));
    uint8_t *found = place_download(gpu, data, size);
    assert_bytes(found, elements, size);
    free(found);
    free(elements);
    csparse_destroy(by_cols);
    place_free(gpu, data);
}
