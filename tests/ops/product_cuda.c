/* The kernels at the edges of their slices, tiles and pieces, and what a device plan promises about
 * streams and graphs. */
#include "tests/ops/product.h"

#include <cuda_runtime_api.h>

#include <math.h>

TEST_SUITE(gpu_plan);

static const csparse_type types[] = {CSPARSE_F32, CSPARSE_F64, CSPARSE_C64, CSPARSE_C128};

static csparse_plan *reproducible_plan(const csparse_matrix *A, const product *p)
{
    csparse_plan_options options = CSPARSE_PLAN_OPTIONS_INIT;
    options.stream = p->place.stream;
    options.reproducible = 1;
    csparse_plan *plan;
    assert_ok(csparse_plan_product(&plan, p->form.op, A, p->x, p->y, &options));
    return plan;
}

/* Capture fails if the run allocates or waits. */
static cudaGraphExec_t capture(csparse_plan *plan, const product *p)
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    assert_cuda(cudaStreamBeginCapture(p->place.stream, cudaStreamCaptureModeGlobal));
    assert_ok(csparse_plan_run(plan, p->alpha, p->x, p->beta, p->y, p->place.stream));
    assert_cuda(cudaStreamEndCapture(p->place.stream, &graph));
    assert_cuda(cudaGraphInstantiate(&runnable, graph, 0));
    assert_cuda(cudaGraphDestroy(graph));
    return runnable;
}

/* The graph is captured once, and must follow values that take each width of code in turn. */
static void check_graph(csparse_matrix *A, reference *r, csparse_plan *plan, const product *p)
{
    /* The sums of f32 must stay exact. */
    const bool is_double = r->info.value_type == CSPARSE_F64 || r->info.value_type == CSPARSE_C128;
    const int distinct[] = {1, 256, 257, is_double ? 20011 : 300, 2};
    static const char *const widths[] = {"0-byte v", "1-byte v", "2-byte v", "8-byte v",
                                         "1-byte v"};
    cudaGraphExec_t graph = capture(plan, p);
    for (size_t i = 0; i < COUNT_OF(distinct); i++) {
        set_distinct_values(r, distinct[i]);
        stall_stream(p->place, i == 0 ? 20 : 0);
        place_write(p->place, csparse_mutable_values(A), r->values, reference_sizes(r).values);
        assert_ok(csparse_plan_refresh(plan, p->place.stream));
        const bool coded = distinct[i] <= 256 && r->info.value_type != CSPARSE_C128;
        if (strstr(csparse_plan_method(plan), "sliced") && r->info.nnz > 257)
            assert_true(strstr(csparse_plan_method(plan), coded ? "coded" : "plain"));
        if (strstr(csparse_plan_method(plan), "tiled") && r->info.nnz > 200000 &&
            r->info.value_type == CSPARSE_F64)
            assert_true(strstr(csparse_plan_method(plan), widths[i]));
        assert_cuda(cudaGraphLaunch(graph, p->place.stream));
        product_check(p);
    }
    assert_cuda(cudaGraphExecDestroy(graph));
}

Test(gpu_plan, every_sliced_form_is_right_in_a_graph)
{
    static const struct {
        int64_t rows;
        int diagonals;
        int64_t gap;
        int jitter;
        const char *method;
    } meshes[] = {{31, 3, 1, 0, "1-byte"},         {33, 4, 2, 0, "1-byte"},
                  {1025, 27, 7, 0, "1-byte"},      {3000, 5, 300, 290, "2-byte"},
                  {100001, 3, 40000, 0, "1-byte"}, {100001, 3, 40000, 999, "4-byte"}};
    const csparse_place gpu = require_gpu();
    for (size_t i = 0; i < COUNT_OF(meshes) * COUNT_OF(types); i++) {
        const size_t m = i / COUNT_OF(types);
        recipe how = with_structure((recipe){.rows = meshes[m].rows}, (int)i % STRUCTURE_COUNT);
        how.value_type = types[i % COUNT_OF(types)];
        set_recipe_case(meshes[m].method, how);
        reference r = banded(how, meshes[m].diagonals, meshes[m].gap, meshes[m].jitter, 5);
        csparse_matrix *A = matrix_from(&r, gpu);
        const csparse_op op = how.layout == CSPARSE_CSR ? CSPARSE_OP_N : CSPARSE_OP_H;
        product p =
            product_begin(&r, (product_form){op, 1, .shift = i % 2, .zero_beta = i % 3}, gpu);
        csparse_plan *plan = reproducible_plan(A, &p);
        assert_true(strstr(csparse_plan_method(plan), meshes[m].method));
        assert_true(csparse_plan_bytes(plan) > r.info.nnz);
        check_graph(A, &r, plan, &p);
        csparse_plan_destroy(plan);
        product_end(&p);
        csparse_destroy(A);
        reference_free(&r);
    }
}

/* Rows end on, just before and just after the edges of lanes, tiles and pieces, and so do runs of
 * empty rows, which are written as negative numbers. */
static const int64_t edge_lengths[] = {
    256, 255, 1,   257, 255,  -256, 512,  -1, 7,  8,    9,    31,   32,  33,   63,    64, 65,
    -3,  511, 513, 1,   1023, 1024, 1025, 1,  64, 2304, 2305, -257, 300, 9000, -2100, 5,  12000};

/* Those rows over and over, from the `first` on. Three entries in four lie in `favourites` columns,
 * which are spread evenly, if there are any. */
static reference uneven(recipe how, size_t first, int64_t entries, int64_t favourites)
{
    const size_t most = (size_t)entries + 12001;
    int64_t *offsets = test_new(most, sizeof *offsets), *indices = test_new(most, sizeof *indices);
    double *zeros = test_new(most, sizeof *zeros);
    const int base = how.settings.base;
    offsets[0] = base;
    for (size_t i = first; how.nnz + how.rows < entries; i++) {
        const int64_t length = edge_lengths[i % COUNT_OF(edge_lengths)];
        for (int64_t k = 0; k < length; k++) {
            const int64_t choices = favourites && k % 4 ? favourites : how.cols;
            indices[how.nnz++] = random_below(&how.seed, choices) * (how.cols / choices) + base;
        }
        for (int64_t row = 0; row < (length < 0 ? -length : 1); row++)
            offsets[++how.rows] = how.nnz + base;
    }
    how.layout = CSPARSE_CSR;
    reference r = reference_literal(how, offsets, indices, zeros);
    set_distinct_values(&r, 5);
    free(offsets);
    free(indices);
    free(zeros);
    return r;
}

static void check_plan_in_a_graph(reference *r, product_form form, const char *method)
{
    const csparse_place gpu = require_gpu();
    csparse_matrix *A = matrix_from(r, gpu);
    product p = product_begin(r, form, gpu);
    csparse_plan *plan = reproducible_plan(A, &p);
    if (!strstr(csparse_plan_method(plan), method))
        fail_test(__FILE__, __LINE__, "the plan is %s, not %s", csparse_plan_method(plan), method);
    check_graph(A, r, plan, &p);
    csparse_plan_destroy(plan);
    product_end(&p);
    csparse_destroy(A);
    reference_free(r);
}

Test(gpu_plan, every_tiled_form_is_right_in_a_graph)
{
    static const struct {
        int64_t cols, entries, favourites;
        const char *method;
    } forms[] = {{1, 7000, 0, "tiled, 2-byte"},
                 {65535, 250000, 2, "tiled, 2-byte"},
                 {65536, 250000, 0, "tiled, 2"},
                 {66000, 40000, 0, "tiled, 2- or 4-byte"},
                 {700000, 3000000, 9000, "hot columns"}};
    require_gpu();
    for (size_t i = 0; i < COUNT_OF(forms) * COUNT_OF(types); i++) {
        const size_t f = i / COUNT_OF(types);
        recipe how = with_structure((recipe){.cols = forms[f].cols}, (int)i % STRUCTURE_COUNT);
        how.value_type = types[i % COUNT_OF(types)];
        set_recipe_case(forms[f].method, how);
        reference r = uneven(how, i, forms[f].entries, forms[f].favourites);
        check_plan_in_a_graph(&r, (product_form){.columns = 1, .shift = i % 2, .zero_beta = i % 3},
                              forms[f].method);
    }
}

Test(gpu_plan, blocks_of_every_width_and_order_are_right_in_a_graph)
{
    static const int64_t widths[] = {2, 3, 4, 5, 8, 12, 16, 33, 64, 129, 132};
    require_gpu();
    for (size_t i = 0; i < COUNT_OF(widths) * 16; i++) {
        recipe how = with_structure((recipe){.cols = i % 3 ? 70 : 3000}, (int)i % STRUCTURE_COUNT);
        how.value_type = types[i % 4];
        const size_t orders = i / 4 % 4;
        const product_form form = {.columns = widths[i / 16],
                                   .x_order =
                                       orders == 1 ? CSPARSE_COLUMN_MAJOR : CSPARSE_ROW_MAJOR,
                                   .y_order = orders % 2 ? CSPARSE_COLUMN_MAJOR : CSPARSE_ROW_MAJOR,
                                   .spare = orders == 2 ? (int64_t)i % 5 : 0,
                                   .shift = orders == 2 && i % 3 == 0,
                                   .zero_beta = i % 7 < 3};
        set_case("case %zu", i);
        reference r = uneven(how, i, 12000, 0);
        check_plan_in_a_graph(&r, form, "row kernel");
    }
}

/* Sums of these values round, so any change in their order shows. The shift takes away the
 * alignment of x and y, and with it the widest loads. */
Test(gpu_plan, reproducible_plans_give_the_same_bits_for_any_alignment)
{
    static const int64_t widths[] = {1, 4, 16, 136};
    const csparse_place gpu = require_gpu();
    for (size_t i = 0; i < COUNT_OF(widths) * 8; i++) {
        set_case("case %zu", i);
        reference r = uneven((recipe){.cols = 500, .value_type = types[i % 4]}, i, 40000, 0);
        for (int64_t k = 0; k < r.info.nnz; k++)
            put_value(r.values, r.info.value_type, k,
                      sin((double)k) + (i % 4 > 1 ? cos((double)k) * I : 0));
        csparse_matrix *A = matrix_from(&r, gpu);
        const csparse_order order = i & 4 ? CSPARSE_ROW_MAJOR : CSPARSE_COLUMN_MAJOR;
        void *found[2];
        size_t bytes = 0;
        for (size_t shift = 0; shift < 2; shift++) {
            product p = product_begin(
                &r, (product_form){CSPARSE_OP_N, widths[i / 8], order, order, .shift = shift}, gpu);
            csparse_plan *plan = reproducible_plan(A, &p);
            assert_ok(csparse_plan_run(plan, p.alpha, p.x, p.beta, p.y, gpu.stream));
            bytes = (size_t)(p.y.rows * p.y.cols) * csparse_type_size(p.y.type);
            found[shift] = place_download(gpu, p.y.data, bytes);
            csparse_plan_destroy(plan);
            product_end(&p);
        }
        assert_bytes(found[1], found[0], bytes);
        free(found[0]);
        free(found[1]);
        csparse_destroy(A);
        reference_free(&r);
    }
}

/* A launch takes only some of the columns, since its copy of x is bounded. */
Test(gpu_plan, a_block_may_take_several_launches)
{
    reference r = uneven((recipe){.cols = 16000}, 0, 150000, 0);
    check_plan_in_a_graph(&r, (product_form){.columns = 145}, "copy of x");
}

/* Many pieces take wide panels. */
Test(gpu_plan, a_large_matrix_takes_a_block_by_rows)
{
    const csparse_place gpu = require_gpu();
    reference r = uneven((recipe){.cols = 300}, 0, 2200000, 0);
    csparse_matrix *A = matrix_from(&r, gpu);
    product p = product_begin(
        &r, (product_form){CSPARSE_OP_N, 130, CSPARSE_ROW_MAJOR, CSPARSE_ROW_MAJOR, .spare = 2},
        gpu);
    assert_ok(csparse_spmm(CSPARSE_OP_N, p.alpha, A, p.x, p.beta, p.y, gpu.stream));
    product_check(&p);
    product_end(&p);
    csparse_destroy(A);
    reference_free(&r);
}

/* Rows 0 and 2 are empty, and row 3 makes the rows too uneven for slices. */
Test(gpu_plan, an_empty_row_never_meets_an_infinity)
{
    enum {
        LONG = 2000
    };
    const csparse_place gpu = require_gpu();
    static int64_t indices[1 + LONG];
    static double values[1 + LONG];
    for (int k = 0; k <= LONG; k++)
        values[k] = INFINITY;
    reference r = reference_literal((recipe){.rows = 4, .cols = 1, .nnz = 1 + LONG},
                                    (int64_t[]){0, 0, 1, 1, 1 + LONG}, indices, values);
    csparse_matrix *A = matrix_from(&r, gpu);
    product p = product_begin(&r, (product_form){.columns = 1, .zero_beta = true}, gpu);
    place_write(gpu, p.x.data, values, sizeof *values);
    csparse_plan *plan = reproducible_plan(A, &p);
    assert_true(strstr(csparse_plan_method(plan), "tiled"));
    assert_ok(csparse_plan_run(plan, p.alpha, p.x, p.beta, p.y, gpu.stream));
    double *y = place_download(gpu, p.y.data, 4 * sizeof *y);
    assert_true(y[0] == 0 && y[1] == INFINITY && y[2] == 0 && y[3] == INFINITY);
    free(y);
    csparse_plan_destroy(plan);
    product_end(&p);
    csparse_destroy(A);
    reference_free(&r);
}

Test(gpu_plan, cusparse_and_the_row_kernel_are_right_in_a_graph)
{
    const csparse_place gpu = require_gpu();
    for (int i = 0; i < 8; i++) {
        const recipe how = {.rows = 9, .cols = 9000, .nnz = 20000, .canonical = i & 1};
        set_case("case %d", i);
        reference r = reference_random(how);
        csparse_matrix *A = matrix_from(&r, gpu);
        product p = product_begin(
            &r, (product_form){.op = i & 2 ? CSPARSE_OP_T : CSPARSE_OP_N, .columns = i & 4 ? 4 : 1},
            gpu);
        csparse_plan_options options = CSPARSE_PLAN_OPTIONS_INIT;
        options.save_memory = 1;
        csparse_plan *plan;
        assert_ok(csparse_plan_product(&plan, p.form.op, A, p.x, p.y, &options));
        assert_true(csparse_plan_bytes(plan) < r.info.nnz || p.form.op == CSPARSE_OP_T);
        if (!how.canonical)
            assert_true(strstr(csparse_plan_method(plan), "row kernel"));
        check_graph(A, &r, plan, &p);
        csparse_plan_destroy(plan);
        product_end(&p);
        csparse_destroy(A);
        reference_free(&r);
    }
}

Test(gpu_plan, padding_never_meets_an_infinity_and_work_follows_the_stream)
{
    const csparse_place gpu = require_gpu();
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *A = matrix_from(&r, gpu);
    product p = product_begin(&r, (product_form){.columns = 1, .zero_beta = true}, gpu);
    csparse_plan *plan = reproducible_plan(A, &p);
    const double x[] = {INFINITY, 1, INFINITY};
    void *late = place_upload(gpu, x, sizeof x);
    for (int planned = 0; planned < 2; planned++) {
        place_write(gpu, p.x.data, p.x_bytes, p.x_size);
        stall_stream(gpu, 100);
        assert_cuda(cudaMemcpyAsync(p.x.data, late, sizeof x, cudaMemcpyDefault, gpu.stream));
        assert_ok(planned ? csparse_plan_run(plan, p.alpha, p.x, p.beta, p.y, gpu.stream)
                          : csparse_spmv(CSPARSE_OP_N, p.alpha, A, p.x, p.beta, p.y, gpu.stream));
        double *y = place_download(gpu, p.y.data, 2 * sizeof *y);
        assert_true(y[0] == INFINITY && y[1] == 6);
        free(y);
    }
    place_free(gpu, late);
    csparse_plan_destroy(plan);
    product_end(&p);
    csparse_destroy(A);
    reference_free(&r);
}

/* Row i has the values 1 to 33 in the columns from i % 1024 on. With x[j] = j % 4 its sum is small
 * enough for f32, and depends on i % 4. */
Test(gpu_plan, products_work_past_2_to_the_31_entries)
{
    const csparse_place gpu = require_gpu();
    if (!getenv("CSPARSE_TEST_LARGE"))
        cr_skip_test("needs 50 GB on the GPU: set CSPARSE_TEST_LARGE=1");
    enum {
        LENGTH = 33,
        PERIOD = 1024,
        MERGED = 64,
        COLS = PERIOD + LENGTH
    };
    const int64_t rows = (int64_t)1 << 26, nnz = rows * LENGTH;
    int64_t *offsets = test_new((size_t)rows + 1, sizeof *offsets);
    for (int64_t i = 0; i <= rows; i++)
        offsets[i] = i * LENGTH;
    static int32_t some_indices[PERIOD * LENGTH];
    static float some_values[PERIOD * LENGTH], x[COLS], expected[PERIOD];
    for (int j = 0; j < COLS; j++)
        x[j] = (float)(j % 4);
    for (int k = 0; k < PERIOD * LENGTH; k++) {
        some_indices[k] = k / LENGTH + k % LENGTH;
        some_values[k] = (float)(k % LENGTH + 1);
        expected[k / LENGTH] += some_values[k] * x[some_indices[k]];
    }
    const void *starts[] = {some_indices, some_values};
    char *arrays[2];
    for (int a = 0; a < 2; a++) {
        assert_cuda(cudaMalloc((void **)&arrays[a], (size_t)nnz * 4));
        place_write(gpu, arrays[a], starts[a], sizeof some_values);
        for (size_t done = sizeof some_values; done < (size_t)nnz * 4; done *= 2)
            place_write(gpu, arrays[a] + done, arrays[a], done);
    }
    void *device_offsets = place_upload(gpu, offsets, ((size_t)rows + 1) * sizeof *offsets);
    const csparse_arrays view = {rows,        COLS,      nnz,         device_offsets,
                                 arrays[0],   arrays[1], CSPARSE_I64, CSPARSE_I32,
                                 CSPARSE_F32, 0,         gpu};
    csparse_matrix *A;
    assert_ok(csparse_csr_borrow(&A, &view, NULL, NULL));
    const float one = 1, half = 0.5F, zero = 0;
    const size_t y_size = (size_t)rows * sizeof one;
    const product p = {
        .place = gpu,
        .x = csparse_vector(CSPARSE_F32, place_upload(gpu, x, sizeof x), COLS, gpu),
        .y = csparse_vector(CSPARSE_F32, place_upload(gpu, offsets, y_size), rows, gpu)};
    csparse_plan *plan = reproducible_plan(A, &p);
    assert_true(strstr(csparse_plan_method(plan), "sliced"));
    csparse_matrix *twice;
    assert_ok(csparse_add(&twice, &one, A, &one, A, gpu.stream));
    assert_equal(csparse_get_info(twice).nnz, nnz);
    for (int planned = 0; planned < 2; planned++) {
        assert_cuda(cudaMemsetAsync(p.y.data, 0xff, y_size, gpu.stream));
        assert_ok(planned ? csparse_plan_run(plan, &one, p.x, &zero, p.y, gpu.stream)
                          : csparse_spmv(CSPARSE_OP_N, &half, twice, p.x, &zero, p.y, gpu.stream));
        float *y = place_download(gpu, p.y.data, y_size);
        for (int64_t i = 0; i < rows; i += PERIOD)
            assert_bytes(y + i, expected, sizeof expected);
        free(y);
    }
    csparse_plan_destroy(plan);
    csparse_destroy(twice);
    csparse_destroy(A);

    /* Moving the first rows' entries into row 0 makes the rows too uneven for slices. */
    float first_sum = expected[0];
    for (int i = 1; i < MERGED; i++) {
        offsets[i] = (int64_t)MERGED * LENGTH;
        first_sum += expected[i];
    }
    place_write(gpu, device_offsets, offsets, MERGED * sizeof *offsets);
    assert_ok(csparse_csr_borrow(&A, &view, NULL, NULL));
    plan = reproducible_plan(A, &p);
    assert_true(strstr(csparse_plan_method(plan), "tiled"));
    assert_cuda(cudaMemsetAsync(p.y.data, 0xff, y_size, gpu.stream));
    assert_ok(csparse_plan_run(plan, &one, p.x, &zero, p.y, gpu.stream));
    float *y = place_download(gpu, p.y.data, y_size);
    assert_true(y[0] == first_sum && y[MERGED - 1] == 0);
    for (int64_t i = PERIOD; i < rows; i += PERIOD)
        assert_bytes(y + i, expected, sizeof expected);
    free(y);
    csparse_plan_destroy(plan);
    csparse_destroy(A);
    void *const owned[] = {p.x.data, p.y.data, device_offsets, arrays[0], arrays[1]};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        place_free(gpu, owned[i]);
    free(offsets);
}
