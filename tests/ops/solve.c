#include "tests/ops/solve.h"

#include <stdio.h>

TEST_SUITE(solve);
TEST_SUITE(gpu_solve);

static const csparse_type TYPES[] = {CSPARSE_F32, CSPARSE_F64, CSPARSE_C64, CSPARSE_C128};

static void check_run(csparse_plan *plan, const solve_case *s)
{
    const product *p = &s->known;
    assert_ok(csparse_plan_run(plan, p->alpha, s->b, NULL, p->y, p->place.stream));
    product_check(p);
}

static void check_solve(recipe how, product_form form, csparse_place place)
{
    char label[64];
    snprintf(label, sizeof label, "op %d, %d columns, canonical %d", form.op, (int)form.columns,
             how.canonical);
    set_recipe_case(label, how);
    reference r = random_triangle(how);
    solve_case s;
    solve_begin(&s, &r, form, place);
    const product *p = &s.known;
    assert_ok(csparse_solve(form.op, p->alpha, s.A, s.b, p->y, place.stream));
    product_check(p);

    csparse_plan *plan;
    assert_ok(csparse_plan_solve(&plan, form.op, s.A, s.b, p->y, NULL));
    for (int run = 0; run < 3; run++) {
        if (run == 2) {
            solve_change_values(&s);
            assert_ok(csparse_plan_refresh(plan, place.stream));
        }
        check_run(plan, &s);
    }
    csparse_plan_destroy(plan);
    solve_end(&s);
    reference_free(&r);
}

/* Takes one of `count` choices out of a number. */
static int choose(uint64_t *number, int count)
{
    const int choice = (int)(*number % (uint64_t)count);
    *number /= (uint64_t)count;
    return choice;
}

/* The case's number counts through the choices that decide which triangle is meant, and the rest
 * are random. */
static void check_numbered(uint64_t number, int64_t rows, csparse_place place)
{
    static const int64_t columns[] = {1, 1, 1, 2, 5, 131};
    uint64_t seed = number, rest = next_random(&seed);
    product_form form = {.op = (csparse_op)choose(&number, 3)};
    const int layout = choose(&number, 2);
    recipe how = with_structure((recipe){.rows = rows, .seed = seed},
                                layout + 2 * choose(&rest, STRUCTURE_COUNT / 2));
    how.settings.fill = (csparse_fill)choose(&number, 2);
    how.settings.diagonal = (csparse_diagonal)choose(&number, 2);
    how.canonical = choose(&number, 2);
    how.settings.kind = choose(&rest, 2) ? CSPARSE_TRIANGULAR : CSPARSE_GENERAL;
    how.value_type = TYPES[choose(&rest, 4)];
    form.columns = columns[choose(&rest, rows > 100 ? 5 : 6)];
    form.x_order = (csparse_order)choose(&rest, 2);
    form.y_order = (csparse_order)choose(&rest, 2);
    form.spare = choose(&rest, 2);
    form.shift = (size_t)choose(&rest, 2);
    check_solve(how, form, place);
}

static void check_sizes(int cases, csparse_place place)
{
    static const int64_t sizes[] = {0, 1, 2, 7, 31, 32, 33, 1023, 1024, 1025, 3000};
    for (int i = 0; i < cases; i++)
        check_numbered((uint64_t)i, sizes[(size_t)i % COUNT_OF(sizes)], place);
    for (int i = 0; i < 3; i++) {
        const recipe no_entries = {.rows = 1, .settings.diagonal = CSPARSE_UNIT};
        check_solve(no_entries, (product_form){.columns = i}, place);
    }
}

Test(solve, every_form_and_size_is_exact)
{
    check_sizes(1056, csparse_host(NULL));
}

Test(gpu_solve, every_form_and_size_is_exact)
{
    check_sizes(192, require_gpu());
}

static void check_singular(csparse_place place)
{
    /* Row 1 has a pivot that is missing, zero or cancelled, and row 2 has none. */
    static const struct {
        int64_t offsets[4], indices[4];
        double values[4];
        const char *words;
    } cases[] = {{{0, 1, 3, 4}, {0, 0, 2, 0}, {1, 1, 1, 1}, "row 1 "},
                 {{0, 1, 3, 4}, {0, 0, 1, 0}, {1, 1, -0.0, 1}, "row 1 "},
                 {{0, 1, 3, 4}, {0, 1, 1, 0}, {1, 5, -5, 1}, "row 1 "},
                 {{0, 0, 0, 0}, {0}, {0}, "row 0 "}};
    for (size_t i = 0; i < 6 * COUNT_OF(cases); i++) {
        const size_t c = i / 6;
        const recipe how = {.rows = 3,
                            .cols = 3,
                            .nnz = cases[c].offsets[3],
                            .layout = i % 2 ? CSPARSE_CSC : CSPARSE_CSR,
                            .value_type = TYPES[i % 4]};
        set_recipe_case("singular", how);
        reference r = reference_literal(how, cases[c].offsets, cases[c].indices, cases[c].values);
        csparse_matrix *A = matrix_from(&r, place);
        const product_form vector = {.columns = 1};
        const product_form block = {
            .columns = 2, .x_order = CSPARSE_ROW_MAJOR, .y_order = CSPARSE_ROW_MAJOR};
        product p = product_begin(&r, i % 5 ? vector : block, place);
        const csparse_op op = (csparse_op)(i % 3);
        assert_fails(csparse_solve(op, p.alpha, A, p.x, p.y, place.stream), CSPARSE_SINGULAR,
                     cases[c].words);
        uint8_t *y = place_download(place, p.y_memory, p.y_size);
        assert_bytes(y, p.y_bytes, p.y_size);
        free(y);
        csparse_plan *plan;
        assert_fails(csparse_plan_solve(&plan, op, A, p.x, p.y, NULL), CSPARSE_SINGULAR,
                     cases[c].words);
        assert_true(!plan);

        r.info.settings = (csparse_settings){.kind = CSPARSE_TRIANGULAR, .diagonal = CSPARSE_UNIT};
        assert_ok(csparse_set_settings(A, r.info.settings));
        assert_ok(csparse_solve(op, p.alpha, A, p.x, p.y, place.stream));
        product_end(&p);
        csparse_destroy(A);
        reference_free(&r);
    }
}

static void check_failed_refresh(csparse_place place)
{
    reference r = random_triangle((recipe){.rows = 40, .canonical = true});
    solve_case s;
    solve_begin(&s, &r, (product_form){.columns = 1}, place);
    const product *p = &s.known;
    csparse_plan *plan;
    assert_ok(csparse_plan_solve(&plan, CSPARSE_OP_N, s.A, s.b, p->y, NULL));
    double *last_pivot = (double *)csparse_mutable_values(s.A) + r.info.nnz - 1;
    place_write(place, last_pivot, &(double){0}, sizeof(double));
    assert_fails(csparse_plan_refresh(plan, place.stream), CSPARSE_SINGULAR, "row 39 ");
    assert_fails(csparse_plan_run(plan, p->alpha, s.b, NULL, p->y, place.stream),
                 CSPARSE_BAD_ARGUMENT, "refresh failed");
    solve_change_values(&s);
    assert_ok(csparse_plan_refresh(plan, place.stream));
    check_run(plan, &s);
    csparse_plan_destroy(plan);
    solve_end(&s);
    reference_free(&r);
}

Test(solve, a_zero_pivot_is_named)
{
    check_singular(csparse_host(NULL));
    check_failed_refresh(csparse_host(NULL));
}

Test(gpu_solve, a_zero_pivot_is_named)
{
    const csparse_place gpu = require_gpu();
    check_singular(gpu);
    check_failed_refresh(gpu);
}

Test(solve, operands_that_do_not_fit_are_refused)
{
    const csparse_place host = csparse_host(NULL);
    reference wide = reference_example(CSPARSE_CSR), square = random_triangle((recipe){.rows = 3});
    csparse_matrix *W = matrix_from(&wide, host), *A = matrix_from(&square, host);
    double one = 1, in[3] = {0}, out[3];
    const csparse_dense x = csparse_host_vector(CSPARSE_F64, in, 3);
    const csparse_dense y = csparse_host_vector(CSPARSE_F64, out, 3);
    const csparse_dense wrong[] = {csparse_host_vector(CSPARSE_F64, out, 2),
                                   csparse_host_vector(CSPARSE_F32, out, 3),
                                   csparse_vector(CSPARSE_F64, out, 3, csparse_cuda(0, NULL)), x};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_fails(csparse_solve(CSPARSE_OP_N, &one, A, x, wrong[i], NULL), CSPARSE_BAD_ARGUMENT,
                     "y ");
    assert_fails(csparse_solve(CSPARSE_OP_N, &one, W, x, y, NULL), CSPARSE_BAD_ARGUMENT, "square");
    assert_ok(csparse_set_settings(A, (csparse_settings){.kind = CSPARSE_SYMMETRIC}));
    assert_fails(csparse_solve(CSPARSE_OP_N, &one, A, x, y, NULL), CSPARSE_BAD_ARGUMENT,
                 "symmetric");
    csparse_destroy(W);
    csparse_destroy(A);
    reference_free(&wide);
    reference_free(&square);
}
