#include "tests/support/gpu.h"
#include "tests/support/reference.h"

TEST_SUITE(structure);
TEST_SUITE(gpu_structure);

/* Empty shapes, sparse lines, lines around the longest that is sorted by rank, and long ones. */
static const recipe shapes[] = {{.rows = 0, .cols = 0},
                                {.rows = 0, .cols = 3},
                                {.rows = 3, .cols = 0},
                                {.rows = 4, .cols = 4},
                                {.rows = 1, .cols = 1, .nnz = 3},
                                {.rows = 23, .cols = 37, .nnz = 150},
                                {.rows = 37, .cols = 23, .nnz = 1300},
                                {.rows = 3, .cols = 700, .nnz = 1100},
                                {.rows = 700, .cols = 3, .nnz = 1100}};

/* The result is in `place`; it is destroyed. */
static reference take(csparse_matrix *result, csparse_place place)
{
    assert_equal(csparse_get_arrays(result).place.memory, place.memory);
    assert_ok(csparse_validate(NULL, result, place.stream));
    const reference found = reference_of(result);
    csparse_destroy(result);
    return found;
}

static reference converted(const reference *from, csparse_layout layout, csparse_place place)
{
    csparse_matrix *matrix = matrix_from(from, place), *result;
    assert_ok(csparse_convert(&result, matrix, layout, place.stream));
    assert_matches(matrix, from);
    csparse_destroy(matrix);
    return take(result, place);
}

typedef csparse_status (*unary_call)(csparse_matrix **, const csparse_matrix *, void *);

static reference applied(unary_call call, const reference *from, csparse_place place)
{
    csparse_matrix *matrix = matrix_from(from, place), *result;
    assert_ok(call(&result, matrix, place.stream));
    assert_matches(matrix, from);
    csparse_destroy(matrix);
    return take(result, place);
}

/* With `as_truth`, only whether each element is zero. */
static void assert_same_meaning(const reference *found, const reference *expected, bool as_truth)
{
    assert_equal(found->info.rows, expected->info.rows);
    assert_equal(found->info.cols, expected->info.cols);
    assert_equal(found->info.value_type, expected->info.value_type);
    assert_equal(found->info.offset_type, expected->info.offset_type);
    assert_equal(found->info.index_type, expected->info.index_type);
    assert_equal(found->info.settings.base, expected->info.settings.base);
    double complex *a = reference_dense(found), *b = reference_dense(expected);
    for (int64_t i = 0; i < found->info.rows * found->info.cols; i++)
        assert_true(a[i] == (as_truth ? b[i] != 0 : b[i]));
    free(a);
    free(b);
}

static void assert_indices_rise(const reference *r, int64_t least_step)
{
    const csparse_info *info = &r->info;
    for (int64_t line = 0; line < reference_major(r); line++) {
        const int64_t end = get_index(r->offsets, info->offset_type, line + 1);
        for (int64_t k = get_index(r->offsets, info->offset_type, line) + 1; k < end; k++) {
            const int64_t at = k - info->settings.base;
            assert_true(get_index(r->indices, info->index_type, at) >=
                        get_index(r->indices, info->index_type, at - 1) + least_step);
        }
    }
}

static csparse_layout other_layout(const reference *r)
{
    return r->info.layout == CSPARSE_CSR ? CSPARSE_CSC : CSPARSE_CSR;
}

static void check_rearranging(csparse_place place, int step)
{
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
        for (int number = 0; number < STORAGE_COUNT; number += step) {
            const recipe how = with_storage(shapes[shape], number);
            set_recipe_case("rearrange", how);
            reference input = reference_random(how);
            reference switched = converted(&input, other_layout(&input), place);
            assert_equal(switched.info.layout, other_layout(&input));
            assert_equal(switched.info.nnz, input.info.nnz);
            assert_indices_rise(&switched, 0);
            assert_same_meaning(&switched, &input, false);

            reference merged = applied(csparse_canonicalize, &input, place);
            assert_equal(merged.info.layout, input.info.layout);
            assert_indices_rise(&merged, 1);
            assert_same_meaning(&merged, &input, how.value_type <= CSPARSE_BOOL);
            reference_free(&merged);
            reference_free(&switched);
            reference_free(&input);
        }
}

Test(structure, convert_and_canonicalize_keep_the_dense_matrix)
{
    check_rearranging(csparse_host(NULL), 1);
}

Test(gpu_structure, convert_and_canonicalize_keep_the_dense_matrix)
{
    check_rearranging(require_gpu(), 7);
}

static void check_expansion(recipe how, csparse_place place)
{
    set_recipe_case("expand", how);
    reference input = reference_random(how);
    reference whole = applied(csparse_expand, &input, place);
    assert_equal(whole.info.settings.kind, CSPARSE_GENERAL);
    assert_same_meaning(&whole, &input, false);
    if (how.canonical)
        assert_indices_rise(&whole, 1);
    reference switched = converted(&input, other_layout(&input), place);
    assert_bytes(&switched.info.settings, &input.info.settings, sizeof(csparse_settings));
    assert_same_meaning(&switched, &input, false);
    reference_free(&switched);
    reference_free(&whole);
    reference_free(&input);
}

static void check_every_setting(csparse_place place, int step)
{
    for (int settings = 0; settings < SETTINGS_COUNT; settings++)
        for (int number = 0; number < STORAGE_COUNT; number += step) {
            recipe how = with_settings(with_storage((recipe){0}, number), settings);
            check_expansion(how, place);
            how.rows = how.cols = 19;
            check_expansion(how, place);
            how.nnz = 90;
            check_expansion(how, place);
            how.canonical = true;
            check_expansion(how, place);
            if (how.settings.kind != CSPARSE_TRIANGULAR)
                continue;
            how.rows = 31;
            check_expansion(how, place);
            how.cols = 45;
            check_expansion(how, place);
        }
}

Test(structure, expand_and_convert_honour_every_setting)
{
    check_every_setting(csparse_host(NULL), 1);
}

Test(gpu_structure, expand_and_convert_honour_every_setting)
{
    check_every_setting(require_gpu(), 23);
}

Test(structure, any_number_of_threads_keeps_the_dense_matrix)
{
    const csparse_place host = csparse_host(NULL);
    const char *const counts[] = {"1", "2", "5"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        for (int number = 0; number < STRUCTURE_COUNT; number += 5) {
            assert_equal(setenv("CSPARSE_THREADS", counts[i], 1), 0);
            recipe how = {.rows = 600, .cols = 600, .nnz = 400000, .value_type = CSPARSE_C64};
            how.settings.kind = CSPARSE_HERMITIAN;
            how.settings.diagonal = CSPARSE_UNIT;
            how = with_structure(how, number);
            check_expansion(how, host);
            reference input = reference_random(how);
            reference merged = applied(csparse_canonicalize, &input, host);
            assert_indices_rise(&merged, 1);
            assert_same_meaning(&merged, &input, false);
            reference_free(&merged);
            reference_free(&input);
        }
}

Test(structure, two_changes_of_layout_give_back_every_bit)
{
    const recipe shape = {.rows = 60, .cols = 90, .nnz = 1500, .canonical = true, .any_bits = true};
    for (int number = 0; number < STORAGE_COUNT; number++) {
        set_recipe_case("there and back", with_storage(shape, number));
        reference input = reference_random(with_storage(shape, number));
        reference there = converted(&input, other_layout(&input), csparse_host(NULL));
        reference back = converted(&there, input.info.layout, csparse_host(NULL));
        assert_same(&back, &input);
        reference merged = applied(csparse_canonicalize, &input, csparse_host(NULL));
        assert_same(&merged, &input);
        reference_free(&merged);
        reference_free(&back);
        reference_free(&there);
        reference_free(&input);
    }
}

static void check_cast(csparse_place place)
{
    reference input = reference_example(CSPARSE_CSR);
    reference expected =
        reference_literal((recipe){.rows = 2,
                                   .cols = 3,
                                   .nnz = 3,
                                   .layout = CSPARSE_CSC,
                                   .offset_type = CSPARSE_I64,
                                   .index_type = CSPARSE_I64,
                                   .value_type = CSPARSE_I64},
                          (int64_t[]){0, 1, 2, 3}, (int64_t[]){0, 1, 0}, (double[]){1, 3, 2});
    csparse_matrix *matrix = matrix_from(&input, place), *integers, *result;
    assert_ok(csparse_cast(&integers, matrix, CSPARSE_I64, CSPARSE_I64, CSPARSE_I64, place.stream));
    assert_ok(csparse_convert(&result, integers, CSPARSE_CSC, place.stream));
    assert_matches(result, &expected);
    csparse_destroy(result);
    csparse_destroy(integers);
    csparse_destroy(matrix);
    reference_free(&expected);
    reference_free(&input);
}

Test(structure, a_matrix_cast_to_integers_converts)
{
    check_cast(csparse_host(NULL));
}

Test(gpu_structure, a_matrix_cast_to_integers_converts)
{
    check_cast(require_gpu());
}

Test(structure, a_very_wide_matrix_needs_no_memory_per_column)
{
    const int64_t wide = INT64_C(3000000000);
    recipe how = {
        .rows = 1, .cols = wide, .nnz = 3, .offset_type = CSPARSE_I64, .index_type = CSPARSE_I64};
    how.settings = (csparse_settings){.kind = CSPARSE_TRIANGULAR, .fill = CSPARSE_UPPER};
    reference input = reference_literal(how, (int64_t[]){0, 3}, (int64_t[]){wide - 1, 5, wide - 1},
                                        (double[]){1, 2, 4});
    reference whole = applied(csparse_expand, &input, csparse_host(NULL));
    reference merged = applied(csparse_canonicalize, &whole, csparse_host(NULL));
    assert_equal(merged.info.nnz, 2);
    assert_bytes(merged.indices, ((int64_t[]){5, wide - 1}), 2 * sizeof(int64_t));
    assert_bytes(merged.values, ((double[]){2, 5}), 2 * sizeof(double));

    csparse_matrix *matrix = matrix_from(&input, csparse_host(NULL)), *narrow = matrix;
    assert_fails(csparse_cast(&narrow, matrix, CSPARSE_I32, CSPARSE_I32, CSPARSE_SAME_TYPE, NULL),
                 CSPARSE_OVER_LIMIT, "3000000000");
    assert_true(narrow == NULL);
    csparse_destroy(matrix);
    reference_free(&merged);
    reference_free(&whole);
    reference_free(&input);
}

Test(structure, unsorted_input_in_read_only_memory_is_left_alone)
{
    static const int32_t offsets[] = {0, 2}, indices[] = {2, 0};
    static const double values[] = {5, 7};
    const csparse_arrays arrays = {1,      3,           2,           offsets,     indices,
                                   values, CSPARSE_I32, CSPARSE_I32, CSPARSE_F64, .base = 0};
    csparse_matrix *matrix, *results[2];
    assert_ok(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    assert_ok(csparse_convert(&results[0], matrix, CSPARSE_CSC, NULL));
    assert_ok(csparse_canonicalize(&results[1], matrix, NULL));
    for (int i = 0; i < 2; i++) {
        assert_bytes(csparse_get_arrays(results[i]).values, ((double[]){7, 5}), sizeof values);
        csparse_destroy(results[i]);
    }
    csparse_destroy(matrix);
}

Test(structure, bad_arguments_are_named_and_leave_no_result)
{
    reference input = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&input, csparse_host(NULL)), *result = matrix;
    assert_fails(csparse_convert(&result, matrix, (csparse_layout)7, NULL), CSPARSE_BAD_ARGUMENT,
                 "layout is 7");
    assert_true(result == NULL);
    assert_fails(csparse_canonicalize(NULL, matrix, NULL), CSPARSE_BAD_ARGUMENT, "out is NULL");
    assert_fails(csparse_expand(&result, NULL, NULL), CSPARSE_BAD_ARGUMENT, "NULL");
    assert_fails(csparse_cast(&result, matrix, CSPARSE_F32, CSPARSE_I32, CSPARSE_F64, NULL),
                 CSPARSE_BAD_ARGUMENT, "");
    csparse_destroy(matrix);
    reference_free(&input);
}
