/* Products with vectors and blocks, alone and through plans. */
#include "tests/ops/product.h"

#include <math.h>
#include <stdio.h>

TEST_SUITE(product);
TEST_SUITE(gpu_product);

static const csparse_type numbers[] = {CSPARSE_F32, CSPARSE_F64, CSPARSE_C64, CSPARSE_C128};

static void change_values(csparse_matrix *matrix, reference *r, int distinct, csparse_place place)
{
    set_distinct_values(r, distinct);
    place_write(place, csparse_mutable_values(matrix), r->values, reference_sizes(r).values);
}

/* One call, and then a plan before and after the values change. `variant` picks its options. */
static void check_every_way(reference *r, product_form form, csparse_place place, int variant)
{
    csparse_matrix *A = matrix_from(r, place);
    product p = product_begin(r, form, place);
    assert_ok((form.columns == 1 ? csparse_spmv : csparse_spmm)(form.op, p.alpha, A, p.x, p.beta,
                                                                p.y, place.stream));
    product_check(&p);

    csparse_plan_options options = CSPARSE_PLAN_OPTIONS_INIT;
    options.stream = place.stream;
    options.reproducible = variant % 3 == 1;
    options.save_memory = variant % 3 == 2;
    csparse_plan *plan;
    assert_ok(csparse_plan_product(&plan, form.op, A, p.x, p.y, &options));
    assert_matches(A, r);
    for (int run = 0; run < 2; run++) {
        assert_ok(csparse_plan_run(plan, p.alpha, p.x, p.beta, p.y, place.stream));
        product_check(&p);
        change_values(A, r, 11, place);
        assert_ok(csparse_plan_refresh(plan, place.stream));
    }
    csparse_plan_destroy(plan);
    product_end(&p);
    csparse_destroy(A);
}

static product_form random_form(uint64_t *seed)
{
    const uint64_t bits = next_random(seed);
    return (product_form){.op = (csparse_op)(next_random(seed) % 3),
                          .columns = bits & 3 ? 1 : 3,
                          .x_order = (csparse_order)(bits >> 2 & 1),
                          .y_order = (csparse_order)(bits >> (bits & 48 ? 2 : 3) & 1),
                          .spare = bits >> 6 & 3 ? 0 : 3,
                          .shift = bits >> 8 & 3 ? 0 : 1,
                          .zero_beta = bits >> 10 & 1};
}

static void check_recipe(recipe how, csparse_place place, uint64_t *seed)
{
    const product_form form = random_form(seed);
    const int variant = (int)(next_random(seed) % 3);
    how.seed = next_random(seed);
    char label[96];
    snprintf(label, sizeof label,
             "op %d, %d columns, orders %d %d, spare %d, shift %zu, variant %d", form.op,
             (int)form.columns, form.x_order, form.y_order, (int)form.spare, form.shift, variant);
    set_recipe_case(label, how);
    reference r = reference_random(how);
    check_every_way(&r, form, place, variant);
    reference_free(&r);
}

static void check_every_storage(csparse_place place, int repeats)
{
    uint64_t seed = 1;
    for (int i = 0; i < repeats * STRUCTURE_COUNT * (SETTINGS_COUNT + 8); i++) {
        const int settings = i / STRUCTURE_COUNT % (SETTINGS_COUNT + 8);
        recipe how =
            with_structure((recipe){.rows = 70, .cols = 70, .nnz = 600}, i % STRUCTURE_COUNT);
        if (settings < SETTINGS_COUNT)
            how = with_settings(how, settings);
        if (how.settings.kind == CSPARSE_GENERAL || how.settings.kind == CSPARSE_TRIANGULAR)
            how.cols = next_random(&seed) % 2 ? 45 : 90;
        how.value_type = numbers[next_random(&seed) % 4];
        how.canonical = next_random(&seed) % 3;
        check_recipe(how, place, &seed);
    }
}

static void check_edge_shapes(csparse_place place)
{
    static const int64_t shapes[][3] = {{0, 0, 0},
                                        {0, 5, 0},
                                        {5, 0, 0},
                                        {4, 4, 0},
                                        {1, 1, 9},
                                        {31, 31, 200},
                                        {32, 32, 200},
                                        {33, 33, 200},
                                        {1, 31, 31},
                                        {1, 33, 33},
                                        {1, 2048, 2048},
                                        {1, 2049, 2049},
                                        {1023, 1023, 5000},
                                        {1024, 1024, 5000},
                                        {1025, 1025, 5000},
                                        {3000, 3000, 40},
                                        {3, 90000, 60000},
                                        {90000, 3, 60000},
                                        {30000, 3000, 400000}};
    uint64_t seed = 2;
    for (size_t i = 0; i < 6 * COUNT_OF(shapes); i++) {
        const int64_t *shape = shapes[i / 6];
        recipe how = {.rows = shape[0], .cols = shape[1], .nnz = shape[2]};
        how = with_structure(how, (int)(next_random(&seed) % STRUCTURE_COUNT));
        how.value_type = numbers[i % 4];
        how.canonical = i % 2 && how.nnz < how.rows * how.cols / 2;
        if (i % 6 == 5)
            how.settings = (csparse_settings){CSPARSE_TRIANGULAR, CSPARSE_UPPER, CSPARSE_UNIT, 0};
        check_recipe(how, place, &seed);
    }
}

static void check_refusals(csparse_place place)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *A = matrix_from(&r, place), *integers;
    product p = product_begin(&r, (product_form){.columns = 1}, place);
    const csparse_op n = CSPARSE_OP_N;
    void *s = place.stream;
    const csparse_status bad = CSPARSE_BAD_ARGUMENT;
    assert_fails(csparse_spmv(CSPARSE_OP_T, p.alpha, A, p.x, p.beta, p.y, s), bad,
                 "x is 3 x 1, expected 2 x 1");
    assert_fails(csparse_spmv((csparse_op)3, p.alpha, A, p.x, p.beta, p.y, s), bad, "op is 3");
    assert_fails(csparse_spmv(n, NULL, A, p.x, p.beta, p.y, s), bad, "alpha is NULL");
    assert_fails(csparse_spmv(n, p.alpha, A, p.x, NULL, p.y, s), bad, "beta is NULL");
    csparse_dense y = p.y;
    y.type = CSPARSE_F32;
    assert_fails(csparse_spmv(n, p.alpha, A, p.x, p.beta, y, s), bad, "f32, expected f64");
    y = csparse_vector(CSPARSE_F64, (double *)p.x.data + 1, 2, place);
    assert_fails(csparse_spmv(n, p.alpha, A, p.x, p.beta, y, s), bad, "overlap");
    y.data = csparse_mutable_values(A);
    assert_fails(csparse_spmv(n, p.alpha, A, p.x, p.beta, y, s), bad,
                 "overlaps the matrix's values");
    y.data = NULL;
    assert_fails(csparse_spmv(n, p.alpha, A, p.x, p.beta, y, s), bad, "y is NULL");
    y.data = (char *)p.y.data + 1;
    assert_fails(csparse_spmv(n, p.alpha, A, p.x, p.beta, y, s), bad, "not aligned");
    y = csparse_vector(CSPARSE_F64, p.y_bytes, 2,
                       place.memory == CSPARSE_HOST ? csparse_cuda(0, NULL) : csparse_host(NULL));
    assert_fails(csparse_spmv(n, p.alpha, A, p.x, p.beta, y, s), bad, "y is on");
    y.place = place;
    if (place.memory == CSPARSE_CUDA)
        assert_fails(csparse_spmv(n, p.alpha, A, p.x, p.beta, y, s), bad, "y is host memory");
    assert_ok(csparse_cast(&integers, A, 0, 0, CSPARSE_I64, s));
    csparse_dense x = p.x;
    y = p.y;
    x.type = y.type = CSPARSE_I64;
    assert_fails(csparse_spmv(n, p.alpha, integers, x, p.beta, y, s), CSPARSE_UNSUPPORTED,
                 "i64, expected f32 or f64");

    csparse_plan *plan;
    assert_ok(csparse_plan_product(&plan, n, A, p.x, p.y, NULL));
    y = p.y;
    y.leading = 7;
    assert_fails(csparse_plan_run(plan, p.alpha, p.x, p.beta, y, s), bad, "leading dimension");
    assert_ok(csparse_plan_run(plan, p.alpha, p.x, p.beta, p.y, s));
    product_check(&p);
    assert_ok(csparse_set_settings(A, (csparse_settings){.kind = CSPARSE_TRIANGULAR}));
    assert_fails(csparse_plan_run(plan, p.alpha, p.x, p.beta, p.y, s), bad, "has changed");
    csparse_plan_destroy(plan);
    csparse_destroy(integers);
    csparse_destroy(A);
    product_end(&p);
    reference_free(&r);
}

/* [5, 7] at the columns [2, 0], times [1, 10, 100], with x and y in one row-major block. */
static void check_unsorted_row(csparse_place place)
{
    reference r = reference_literal((recipe){.rows = 1, .cols = 3, .nnz = 2}, (int64_t[]){0, 2},
                                    (int64_t[]){2, 0}, (double[]){5, 7});
    csparse_matrix *A = matrix_from(&r, place);
    const double block[] = {1, NAN, 10, 0, 100, 0}, one = 1, zero = 0;
    double *memory = place_upload(place, block, sizeof block);
    const csparse_dense x = {memory, 3, 1, 2, CSPARSE_F64, CSPARSE_ROW_MAJOR, place};
    const csparse_dense y = {memory + 1, 1, 1, 2, CSPARSE_F64, CSPARSE_ROW_MAJOR, place};
    assert_ok(csparse_spmv(CSPARSE_OP_N, &one, A, x, &zero, y, place.stream));
    double *found = place_download(place, memory, sizeof block);
    assert_true(found[1] == 507);
    free(found);
    place_free(place, memory);
    csparse_destroy(A);
    reference_free(&r);
}

Test(product, every_storage_and_descriptor_gives_the_sums_of_its_entries)
{
    check_every_storage(csparse_host(NULL), 4);
}

static void check_every_width(csparse_place place)
{
    uint64_t seed = 3;
    for (int i = 0; i < 4 * 70; i++) {
        product_form form = random_form(&seed);
        form.columns = 1 + i / 4;
        form.x_order = form.columns < 10 ? form.x_order : CSPARSE_ROW_MAJOR;
        recipe how = {.rows = 19, .cols = 23, .nnz = 150, .value_type = numbers[i % 4]};
        how = with_structure(how, (int)(next_random(&seed) % STRUCTURE_COUNT));
        how.seed = next_random(&seed);
        char label[32];
        snprintf(label, sizeof label, "%d columns", (int)form.columns);
        set_recipe_case(label, how);
        reference r = reference_random(how);
        check_every_way(&r, form, place, 0);
        reference_free(&r);
    }
}

Test(product, blocks_of_every_width_work)
{
    check_every_width(csparse_host(NULL));
}

Test(product, the_portable_loops_work_too)
{
    setenv("CSPARSE_PORTABLE", "1", 1);
    check_every_width(csparse_host(NULL));
    check_every_storage(csparse_host(NULL), 1);
}

/* Rows of 0 to 9 ones take turns with rows that hold a NaN and meet an infinite element of x. */
Test(product, what_is_not_finite_stays_in_its_row)
{
    enum {
        ROWS = 20,
        COLS = 10
    };
    int32_t offsets[ROWS + 1] = {0}, indices[ROWS * COLS], nnz = 0;
    double values[ROWS * COLS], x[COLS] = {1, 1, 1, 1, 1, 1, 1, 1, 1, INFINITY}, y[ROWS];
    for (int row = 0; row < ROWS; offsets[++row] = nnz)
        for (int k = 0; k < (row % 2 ? 2 : row / 2); k++, nnz++) {
            indices[nnz] = row % 2 ? COLS - 2 + k : k;
            values[nnz] = row % 2 && k == 0 ? NAN : 1;
        }
    const csparse_arrays arrays = {ROWS,   COLS,        nnz,         offsets,     indices,
                                   values, CSPARSE_I32, CSPARSE_I32, CSPARSE_F64, .base = 0};
    const double one = 1, zero = 0;
    csparse_matrix *A;
    assert_ok(csparse_csr_borrow(&A, &arrays, NULL, NULL));
    assert_ok(csparse_spmv(CSPARSE_OP_N, &one, A, csparse_host_vector(CSPARSE_F64, x, COLS), &zero,
                           csparse_host_vector(CSPARSE_F64, y, ROWS), NULL));
    for (int64_t length = 0; length < ROWS / 2; length++)
        assert_true(y[2 * length] == (double)length && isnan(y[2 * length + 1]));
    csparse_destroy(A);
}

/* So a solver's result does not depend on how its rows are shared between ranks. */
Test(product, a_row_gives_the_same_bits_in_any_block_of_rows)
{
    enum {
        ROWS = 60,
        COLS = 40
    };
    reference r = reference_random((recipe){.rows = ROWS, .cols = COLS, .nnz = 600});
    double x[COLS], whole[ROWS], alone;
    for (int64_t k = 0; k < r.info.nnz; k++)
        ((double *)r.values)[k] = sin((double)k);
    for (int j = 0; j < COLS; j++)
        x[j] = 1.0 / (j + 3);
    const double one = 1, zero = 0;
    const csparse_dense in = csparse_host_vector(CSPARSE_F64, x, COLS);
    csparse_matrix *A = matrix_from(&r, csparse_host(NULL)), *row;
    assert_ok(csparse_spmv(CSPARSE_OP_N, &one, A, in, &zero,
                           csparse_host_vector(CSPARSE_F64, whole, ROWS), NULL));
    for (int i = 0; i < ROWS; i++) {
        assert_ok(csparse_slice(&row, A, i, i + 1, 0, COLS, NULL));
        assert_ok(csparse_spmv(CSPARSE_OP_N, &one, row, in, &zero,
                               csparse_host_vector(CSPARSE_F64, &alone, 1), NULL));
        assert_bytes(&alone, &whole[i], sizeof alone);
        csparse_destroy(row);
    }
    csparse_destroy(A);
    reference_free(&r);
}

Test(product, empty_long_and_odd_shapes_work)
{
    check_edge_shapes(csparse_host(NULL));
    check_unsorted_row(csparse_host(NULL));
}

Test(product, mismatched_operands_are_named)
{
    check_refusals(csparse_host(NULL));
}

Test(gpu_product, every_storage_and_descriptor_gives_the_sums_of_its_entries)
{
    check_every_storage(require_gpu(), 2);
}

Test(gpu_product, empty_long_and_odd_shapes_work_and_mismatches_are_named)
{
    check_edge_shapes(require_gpu());
    check_unsorted_row(require_gpu());
    check_refusals(require_gpu());
}
