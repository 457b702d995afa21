/* Sums and products of two sparse matrices. */
#include "tests/ops/product.h"

TEST_SUITE(combine);
TEST_SUITE(gpu_combine);

static const csparse_type TYPES[] = {CSPARSE_F32, CSPARSE_F64, CSPARSE_C64, CSPARSE_C128};

static csparse_matrix *combined(const csparse_matrix *A, const csparse_matrix *B, bool adds,
                                void *stream)
{
    double alpha[2], beta[2];
    put_value(alpha, csparse_get_info(A).value_type, 0, 2 - I);
    put_value(beta, csparse_get_info(A).value_type, 0, -3);
    csparse_matrix *C;
    assert_ok(adds ? csparse_add(&C, alpha, A, beta, B, stream) : csparse_spgemm(&C, A, B, stream));
    return C;
}

static double complex *dense_result(const reference *a, const reference *b, bool adds,
                                    double complex alpha, double complex beta)
{
    const int64_t rows = a->info.rows, inner = a->info.cols, cols = b->info.cols;
    double complex *A = reference_dense(a), *B = reference_dense(b);
    double complex *C = test_new((size_t)(rows * cols), sizeof *C);
    for (int64_t at = 0; at < rows * cols; at++) {
        if (adds)
            C[at] = alpha * A[at] + beta * B[at];
        for (int64_t k = 0; k < inner && !adds; k++)
            C[at] += A[at / cols * inner + k] * B[k * cols + at % cols];
    }
    free(A);
    free(B);
    return C;
}

/* With all values one nothing cancels, so the result's nonzeros are the entries to store. */
static int64_t count_stored(reference *a, reference *b, bool adds)
{
    for (int64_t k = 0; k < a->info.nnz; k++)
        put_value(a->values, a->info.value_type, k, 1);
    for (int64_t k = 0; k < b->info.nnz; k++)
        put_value(b->values, b->info.value_type, k, 1);
    double complex *C = dense_result(a, b, adds, 1, 1);
    int64_t count = 0;
    for (int64_t at = 0; at < a->info.rows * b->info.cols; at++)
        count += C[at] != 0;
    free(C);
    return count;
}

static void check_against_dense(recipe left, recipe right, bool adds, csparse_place place)
{
    reference a = reference_random(left), b = reference_random(right);
    csparse_matrix *A = matrix_from(&a, place), *B = matrix_from(&b, place);
    csparse_matrix *C = combined(A, B, adds, place.stream);
    reference c = reference_of(C);
    const double complex alpha = left.value_type >= CSPARSE_C64 ? 2 - I : 2;
    double complex *expected = dense_result(&a, &b, adds, alpha, -3);
    csparse_info info = a.info;
    info.cols = b.info.cols;
    info.nnz = count_stored(&a, &b, adds);
    info.settings = (csparse_settings){.base = info.settings.base};
    assert_equal(c.info.nnz, info.nnz);
    assert_bytes(&c.info, &info, sizeof info);
    assert_equal(csparse_get_arrays(C).place.memory, place.memory);

    /* A new matrix, so that nothing that C says of itself is believed. */
    csparse_matrix *again = matrix_from(&c, csparse_host(NULL));
    int canonical;
    assert_ok(csparse_validate(&canonical, again, NULL));
    assert_true(canonical);
    double complex *found = reference_dense(&c);
    for (int64_t at = 0; at < info.rows * info.cols; at++)
        assert_true(found[at] == expected[at]);
    free(found);
    free(expected);
    csparse_matrix *const matrices[] = {A, B, C, again};
    for (size_t i = 0; i < COUNT_OF(matrices); i++)
        csparse_destroy(matrices[i]);
    reference_free(&a);
    reference_free(&b);
    reference_free(&c);
}

static recipe random_recipe(int64_t rows, int64_t cols, csparse_type type, uint64_t *seed)
{
    static const int tenths[] = {0, 1, 3, 3, 6, 6, 10};
    recipe how = {.rows = rows, .cols = cols, .value_type = type, .seed = next_random(seed)};
    how.nnz = rows * cols * tenths[random_below(seed, COUNT_OF(tenths))] / 10;
    how.canonical = random_below(seed, 2);
    how = with_structure(how, (int)random_below(seed, STRUCTURE_COUNT));
    how = with_settings(how, (int)random_below(seed, SETTINGS_COUNT));
    if (rows != cols && how.settings.kind != CSPARSE_TRIANGULAR)
        how.settings.kind = CSPARSE_GENERAL;
    return how;
}

static void check_shapes(int rounds, csparse_place place)
{
    static const int64_t shapes[][3] = {{0, 0, 0},    {0, 3, 2},    {3, 0, 2},    {3, 2, 0},
                                        {1, 1, 1},    {5, 5, 5},    {9, 9, 9},    {31, 32, 33},
                                        {33, 33, 33}, {2, 1023, 3}, {1024, 3, 2}, {3, 2, 1025},
                                        {3, 3000, 2}, {3000, 2, 3}, {2, 3, 3000}};
    uint64_t seed = 1;
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            const int64_t *shape = shapes[i];
            const bool adds = round % 2;
            const csparse_type type = TYPES[round / 2 % 4];
            const recipe left = random_recipe(shape[0], shape[1], type, &seed);
            const recipe right = random_recipe(shape[!adds], shape[!adds + 1], type, &seed);
            set_recipe_case(adds ? "sum" : "product", left);
            check_against_dense(left, right, adds, place);
        }
}

Test(combine, every_form_agrees_with_dense_arithmetic)
{
    check_shapes(48, csparse_host(NULL));
}

Test(gpu_combine, every_form_agrees_with_dense_arithmetic)
{
    check_shapes(24, require_gpu());
}

static void check_literal(const reference *a, const reference *b, bool adds,
                          const reference *expected, csparse_place place)
{
    csparse_matrix *A = matrix_from(a, place), *B = matrix_from(b, place);
    csparse_matrix *C = combined(A, B, adds, place.stream);
    assert_matches(C, expected);
    csparse_destroy(A);
    csparse_destroy(B);
    csparse_destroy(C);
}

static void check_wide(csparse_place place)
{
    const int64_t last = 2999999999;
    recipe wide = {.rows = 2, .cols = last + 1, .nnz = 3, .index_type = CSPARSE_I64};
    const int64_t offsets[] = {0, 1, 3}, indices[] = {last, 7, last};
    reference r[5] = {reference_literal((recipe){.rows = 2, .cols = 2, .nnz = 3}, offsets,
                                        (int64_t[]){1, 0, 1}, (double[]){2, 4, -1}),
                      reference_literal(wide, offsets, indices, (double[]){1, 5, 4}),
                      reference_literal(wide, (int64_t[]){0, 2, 3}, (int64_t[]){0, last, 7},
                                        (double[]){1, 2, 3})};
    wide.nnz = 4;
    r[3] = reference_literal(wide, (int64_t[]){0, 2, 4}, (int64_t[]){7, last, 7, last},
                             (double[]){10, 8, -5, 0});
    r[4] = reference_literal(wide, (int64_t[]){0, 2, 4}, (int64_t[]){0, last, 7, last},
                             (double[]){-3, -4, 1, 8});
    check_literal(&r[0], &r[1], false, &r[3], place);
    check_literal(&r[1], &r[2], true, &r[4], place);
    for (size_t i = 0; i < COUNT_OF(r); i++)
        reference_free(&r[i]);
}

Test(combine, indices_widen_and_cancelled_entries_stay)
{
    check_wide(csparse_host(NULL));
}

Test(gpu_combine, indices_widen_and_cancelled_entries_stay)
{
    check_wide(require_gpu());
}

Test(gpu_combine, borrowed_arrays_may_be_misaligned)
{
    const csparse_place gpu = require_gpu();
    reference r = banded((recipe){.rows = 1025, .value_type = CSPARSE_F64}, 5, 3, 0, 7);
    const array_sizes sizes = reference_sizes(&r);
    const size_t bytes[] = {sizes.offsets, sizes.indices, sizes.values}, shift = 8;
    const void *from[] = {r.offsets, r.indices, r.values};
    char *memory[3];
    for (int i = 0; i < 3; i++) {
        void *blank = test_new(bytes[i] + shift, 1);
        memory[i] = place_upload(gpu, blank, bytes[i] + shift);
        place_write(gpu, memory[i] + shift, from[i], bytes[i]);
        free(blank);
    }
    csparse_arrays arrays = reference_arrays(&r);
    arrays.offsets = memory[0] + shift;
    arrays.indices = memory[1] + shift;
    arrays.values = memory[2] + shift;
    arrays.place = gpu;
    csparse_matrix *A, *H = matrix_from(&r, csparse_host(NULL));
    assert_ok(csparse_csr_borrow(&A, &arrays, NULL, NULL));
    for (int adds = 0; adds < 2; adds++) {
        csparse_matrix *found = combined(A, A, adds, gpu.stream);
        csparse_matrix *expected = combined(H, H, adds, NULL);
        reference f = reference_of(found), e = reference_of(expected);
        assert_equal(f.info.nnz, e.info.nnz);
        assert_bytes(f.indices, e.indices, reference_sizes(&e).indices);
        for (int64_t k = 0; k < e.info.nnz; k++)
            assert_true(((double *)f.values)[k] == ((double *)e.values)[k]);
        reference_free(&f);
        reference_free(&e);
        csparse_destroy(found);
        csparse_destroy(expected);
    }
    csparse_matrix *none;
    assert_fails(csparse_spgemm(&none, A, H, NULL), CSPARSE_BAD_ARGUMENT, "B is on the host");
    csparse_destroy(A);
    csparse_destroy(H);
    for (int i = 0; i < 3; i++)
        place_free(gpu, memory[i]);
    reference_free(&r);
}

/* The square of a band of ones counts, at (i, j), the rows within reach of both i and j. One
 * operand, and so the result, has lines that are `across` long. */
static void check_band_squared(recipe how, int64_t reach, int64_t across, csparse_place gpu)
{
    const int64_t n = how.rows, base = how.settings.base;
    const bool by_rows = how.layout != CSPARSE_CSC;
    reference r = banded(how, 2 * (int)reach + 1, 1, 0, 1);
    for (int64_t k = 0; k < r.info.nnz; k++)
        put_value(r.values, CSPARSE_F64, k, 1);
    csparse_matrix *square = matrix_from(&r, gpu);
    *(by_rows ? &r.info.cols : &r.info.rows) = across;
    csparse_matrix *wide = matrix_from(&r, gpu);
    csparse_matrix *C =
        combined(by_rows ? square : wide, by_rows ? wide : square, false, gpu.stream);
    reference c = reference_of(C);
    assert_equal(c.info.nnz, n * (4 * reach + 1) - 2 * reach * (2 * reach + 1));
    for (int64_t i = 0, k = 0; i < n; i++)
        for (; k < get_index(c.offsets, c.info.offset_type, i + 1) - base; k++) {
            const int64_t j = get_index(c.indices, c.info.index_type, k) - base;
            const int64_t low = (i > j ? i : j) - reach, high = (i < j ? i : j) + reach;
            assert_equal(((double *)c.values)[k],
                         (high < n ? high : n - 1) - (low > 0 ? low : 0) + 1);
        }
    csparse_destroy(square);
    csparse_destroy(wide);
    csparse_destroy(C);
    reference_free(&r);
    reference_free(&c);
}

Test(gpu_combine, a_long_product_that_is_too_wide_for_cusparse_is_made_in_parts)
{
    const csparse_place gpu = require_gpu();
    recipe how = {.rows = 4001, .index_type = CSPARSE_I64};
    check_band_squared(how, 100, (int64_t)1 << 33, gpu);
    how.layout = CSPARSE_CSC;
    how.settings.base = 1;
    check_band_squared(how, 100, (int64_t)1 << 33, gpu);
}

Test(gpu_combine, a_product_may_have_over_2_to_the_31_terms)
{
    const csparse_place gpu = require_gpu();
    if (!getenv("CSPARSE_TEST_LARGE"))
        cr_skip_test("needs most of a large GPU: set CSPARSE_TEST_LARGE=1");
    for (int64_t n = 8000; n <= 16000; n *= 2)
        check_band_squared((recipe){.rows = n}, 250, n, gpu);
}

Test(combine, operands_that_do_not_fit_are_refused)
{
    const recipe recipes[] = {{.rows = 2, .cols = 3},
                              {.rows = 3, .cols = 2},
                              {.rows = 3, .cols = 2, .value_type = CSPARSE_F32},
                              {.rows = 3, .cols = 3, .value_type = CSPARSE_I64}};
    csparse_matrix *m[COUNT_OF(recipes)], *C;
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        reference r = reference_random(recipes[i]);
        m[i] = matrix_from(&r, csparse_host(NULL));
        reference_free(&r);
    }
    const double one = 1;
    const csparse_status bad = CSPARSE_BAD_ARGUMENT;
    assert_fails(csparse_add(&C, &one, m[0], &one, m[1], NULL), bad, "2 x 3 and B is 3 x 2");
    assert_fails(csparse_add(&C, NULL, m[0], &one, m[0], NULL), bad, "alpha is NULL");
    assert_fails(csparse_spgemm(&C, m[0], m[0], NULL), bad, "2 x 3 and B is 2 x 3");
    assert_fails(csparse_spgemm(&C, m[0], m[2], NULL), bad, "B has f32");
    assert_fails(csparse_spgemm(&C, m[0], NULL, NULL), bad, "B is NULL");
    assert_fails(csparse_spgemm(&C, m[3], m[3], NULL), CSPARSE_UNSUPPORTED, "i64");
    assert_true(!C);
    for (size_t i = 0; i < COUNT_OF(m); i++)
        csparse_destroy(m[i]);
}
