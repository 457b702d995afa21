#include "src/ops/assembly/assemble.h"

#include "tests/support/reference.h"

TEST_SUITE(assemble);

static csparse_info narrow_info(int64_t rows, int64_t cols, int64_t nnz, csparse_type value_type)
{
    return (csparse_info){.rows = rows,
                          .cols = cols,
                          .nnz = nnz,
                          .layout = CSPARSE_CSR,
                          .offset_type = CSPARSE_I32,
                          .index_type = CSPARSE_I32,
                          .value_type = value_type};
}

Test(assemble, triplets_are_sorted_and_added_up)
{
    const csparse_info info = narrow_info(2, 2, 3, CSPARSE_F64);
    reference expected =
        reference_literal((recipe){.rows = 2, .cols = 2, .nnz = 2}, (int64_t[]){0, 1, 2},
                          (int64_t[]){1, 0}, (double[]){2, 5});
    csparse_matrix *matrix;
    assert_ok(assemble_host(&matrix, &info, (int32_t[]){1, 0, 1}, (int32_t[]){0, 1, 0},
                            (double[]){4, 2, 1}, 0));
    assert_matches(matrix, &expected);
    csparse_destroy(matrix);
    reference_free(&expected);
}

Test(assemble, no_triplets_need_no_arrays)
{
    for (int64_t rows = 0; rows <= 3; rows += 3) {
        const csparse_info info = narrow_info(rows, 3 - rows, 0, CSPARSE_F64);
        csparse_matrix *matrix;
        assert_ok(assemble_host(&matrix, &info, NULL, NULL, NULL, 0));
        assert_bytes(csparse_get_arrays(matrix).offsets, ((int32_t[4]){0}),
                     (size_t)(rows + 1) * sizeof(int32_t));
        csparse_destroy(matrix);
    }
}

Test(assemble, triplets_that_come_line_by_line)
{
    for (int number = 0; number < STRUCTURE_COUNT; number++) {
        recipe how = {.rows = 302, .cols = 302, .nnz = number % 5 ? 70 : 200000};
        how = with_structure(how, number);
        set_recipe_case("line by line", how);
        reference input = reference_random(how);
        void *lines = test_new((size_t)how.nnz, sizeof(int64_t));
        for (int64_t line = 0, k = 0; line < how.rows; line++)
            while (k + how.settings.base < get_index(input.offsets, how.offset_type, line + 1))
                put_index(lines, how.index_type, k++, line + how.settings.base);
        const bool by_rows = how.layout == CSPARSE_CSR;
        csparse_matrix *matrix;
        assert_ok(assemble_host(&matrix, &input.info, by_rows ? lines : input.indices,
                                by_rows ? input.indices : lines, input.values, 3));
        assert_ok(csparse_validate(NULL, matrix, NULL));
        reference found = reference_of(matrix);
        double complex *dense = reference_dense(&found), *expected = reference_dense(&input);
        assert_bytes(dense, expected, (size_t)(how.rows * how.cols) * sizeof *dense);
        free(expected);
        free(dense);
        reference_free(&found);
        csparse_destroy(matrix);
        free(lines);
        reference_free(&input);
    }
}

/* Random triplets, against a dense matrix that adds them in the same order. Thirds make the sums of
 * f64 depend on that order. */
static void check_random(recipe how, int threads)
{
    set_recipe_case("assemble", how);
    const csparse_info info = {how.rows,        how.cols,       how.nnz,        how.layout,
                               how.offset_type, how.index_type, how.value_type, how.settings};
    const size_t count = (size_t)how.nnz, cells = (size_t)(how.rows * how.cols);
    void *rows = test_new(count, 8), *cols = test_new(count, 8), *values = test_new(count, 16);
    double complex *expected = test_new(cells, sizeof *expected);
    bool *present = test_new(cells, sizeof *present);
    int64_t distinct = 0;
    uint64_t state = 1;
    for (int64_t k = 0; k < how.nnz; k++) {
        const int64_t cell = (int64_t)(next_random(&state) % cells);
        const double x = (double)(next_random(&state) % 5);
        put_index(rows, how.index_type, k, cell / how.cols + how.settings.base);
        put_index(cols, how.index_type, k, cell % how.cols + how.settings.base);
        put_value(values, how.value_type, k, how.value_type == CSPARSE_F64 ? x / 3 : x);
        expected[cell] += get_value(values, how.value_type, k);
        distinct += !present[cell];
        present[cell] = true;
    }
    csparse_matrix *matrix;
    assert_ok(assemble_host(&matrix, &info, rows, cols, values, threads));
    reference found = reference_of(matrix);
    assert_equal(found.info.nnz, distinct);
    double complex *dense = reference_dense(&found);
    for (size_t i = 0; i < cells; i++)
        assert_true(dense[i] == (how.value_type <= CSPARSE_BOOL ? expected[i] != 0 : expected[i]));
    free(dense);
    reference_free(&found);
    csparse_destroy(matrix);
    free(present);
    free(expected);
    free(values);
    free(cols);
    free(rows);
}

Test(assemble, every_storage_matches_dense_sums)
{
    for (int number = 0; number < STORAGE_COUNT; number++) {
        check_random(with_storage((recipe){.rows = 30, .cols = 20, .nnz = 1500}, number), 0);
        check_random(with_storage((recipe){.rows = 3, .cols = 900, .nnz = 1500}, number), 0);
    }
}

Test(assemble, duplicates_add_in_the_given_order_on_any_number_of_threads)
{
    const recipe shape = {.rows = 10000, .cols = 11, .nnz = 400000, .value_type = CSPARSE_F64};
    for (int number = 0; number < STRUCTURE_COUNT; number++)
        check_random(with_structure(shape, number), 1 + number % 5);
}

Test(assemble, long_lines_sort_by_all_64_bits)
{
    enum {
        COUNT = 200
    };
    csparse_info info = narrow_info(1, INT64_MAX, COUNT, CSPARSE_I32);
    info.offset_type = info.index_type = CSPARSE_I64;
    int64_t rows[COUNT] = {0}, cols[COUNT];
    int32_t ranks[COUNT];
    for (int k = 0; k < COUNT; k++) {
        ranks[k] = k * 77 % COUNT;
        cols[k] = ranks[k] * (INT64_MAX / COUNT);
    }
    csparse_matrix *matrix;
    assert_ok(assemble_host(&matrix, &info, rows, cols, ranks, 0));
    const csparse_arrays found = csparse_get_arrays(matrix);
    for (int k = 0; k < COUNT; k++) {
        assert_equal(((const int64_t *)found.indices)[k], k * (INT64_MAX / COUNT));
        assert_equal(((const int32_t *)found.values)[k], k);
    }
    csparse_destroy(matrix);
}

/* Three values at row 1, column 2. A NULL `sum` means that it does not fit. */
static void check_sum(csparse_type type, const void *values, const void *sum)
{
    set_case("sum of %s", csparse_type_name(type));
    const csparse_info info = narrow_info(2, 3, 3, type);
    csparse_matrix *matrix;
    const csparse_status status =
        assemble_host(&matrix, &info, (int32_t[]){1, 1, 1}, (int32_t[]){2, 2, 2}, values, 0);
    if (sum) {
        assert_ok(status);
        assert_bytes(csparse_get_arrays(matrix).values, sum, csparse_type_size(type));
    } else {
        assert_fails(status, CSPARSE_OVER_LIMIT, "row 1, column 2");
        assert_true(matrix == NULL);
    }
    csparse_destroy(matrix);
}

Test(assemble, integer_sums_are_exact_or_refused)
{
    check_sum(CSPARSE_I8, (int8_t[]){100, 100, -73}, (int8_t[]){127});
    check_sum(CSPARSE_I8, (int8_t[]){100, 100, -72}, NULL);
    check_sum(CSPARSE_U8, (uint8_t[]){255, 1, 0}, NULL);
    check_sum(CSPARSE_I64, (int64_t[]){INT64_MIN, -1, 1}, (int64_t[]){INT64_MIN});
    check_sum(CSPARSE_I64, (int64_t[]){INT64_MIN, INT64_MIN, 0}, NULL);
    check_sum(CSPARSE_U64, (uint64_t[]){UINT64_MAX - 2, 1, 1}, (uint64_t[]){UINT64_MAX});
    check_sum(CSPARSE_U64, (uint64_t[]){UINT64_MAX, 1, 1}, NULL);
}

Test(assemble, other_sums_follow_their_types)
{
    check_sum(CSPARSE_BOOL, (uint8_t[]){128, 0, 128}, (uint8_t[]){1});
    check_sum(CSPARSE_F64, (double[]){-0.0, -0.0, -0.0}, (double[]){-0.0});
    check_sum(CSPARSE_F32, (float[]){0x1p24F, 1, 1}, (float[]){0x1p24F});
}
