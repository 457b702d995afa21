#include "tests/ops/solve.h"

static double complex pivot(csparse_type type, int64_t line)
{
    const bool is_complex = type == CSPARSE_C64 || type == CSPARSE_C128;
    return line % 3 == 0 ? 2 : line % 3 == 1 ? -1 : is_complex ? 4 * I : 4;
}

static void append(reference *r, int64_t index, double complex value)
{
    put_index(r->indices, r->info.index_type, r->info.nnz, index + r->info.settings.base);
    put_value(r->values, r->info.value_type, r->info.nnz++, value);
}

reference random_triangle(recipe how)
{
    const int64_t n = how.cols = how.rows;
    const bool unit = how.settings.diagonal == CSPARSE_UNIT;
    how.nnz = 0;
    reference r = reference_random(how);
    free(r.indices);
    free(r.values);
    r.indices = test_new((size_t)n * 12, sizeof(int64_t));
    r.values = test_new((size_t)n * 12, sizeof(double complex));
    for (int64_t line = 0; line < n; line++) {
        const bool full = line == 0 || line == n - 1;
        const int64_t gap = full ? 1 : n / 4 + 1;
        const int copies = unit && line % 2 == 0 ? 0 : how.canonical ? 1 : 2;
        const double complex part = pivot(r.info.value_type, line) / (how.canonical ? 1 : 2);
        int64_t next = full ? 0 : line % 4 == 1 ? n : random_below(&how.seed, gap);
        for (; next < line; next += gap)
            append(&r, next, (double)random_below(&how.seed, 5) - 2 + I);
        if (copies > 0)
            append(&r, line, part);
        for (next += next == line ? gap : 0; next < n; next += gap)
            append(&r, next, (double)random_below(&how.seed, 5) - 2 - I);
        if (copies > 1)
            append(&r, line, part);
        put_index(r.offsets, r.info.offset_type, line + 1, r.info.nnz + how.settings.base);
    }
    return r;
}

/* b = op(T) known.x, by a product that is itself checked against plain arithmetic here. */
static void make_right_side(solve_case *s)
{
    static const double zero[2];
    product *p = &s->known;
    reference triangle = *s->matrix;
    triangle.info.settings.kind = CSPARSE_TRIANGULAR;
    csparse_matrix *T = matrix_from(&triangle, p->place);
    double one[2];
    put_value(one, p->x.type, 0, 1);
    assert_ok(csparse_spmm(p->form.op, one, T, p->x, zero, s->b, p->place.stream));
    assert_ok(csparse_spmm(p->form.op, p->alpha, T, p->x, zero, p->y, p->place.stream));
    p->matrix = &triangle;
    product_check(p);
    p->matrix = &s->identity;
    csparse_destroy(T);
}

void solve_begin(solve_case *s, reference *matrix, product_form form, csparse_place place)
{
    const csparse_info *info = &matrix->info;
    form.zero_beta = true;
    s->matrix = matrix;
    s->identity = reference_random(
        (recipe){.rows = info->rows,
                 .cols = info->rows,
                 .value_type = info->value_type,
                 .settings = {.kind = CSPARSE_TRIANGULAR, .diagonal = CSPARSE_UNIT}});
    s->A = matrix_from(matrix, place);
    s->known = product_begin(&s->identity, form, place);
    s->spare = product_begin(&s->identity, form, place);
    s->b = s->spare.x;
    make_right_side(s);
}

void solve_change_values(solve_case *s)
{
    reference *r = s->matrix;
    for (int64_t k = 0; k < r->info.nnz; k++)
        put_value(r->values, r->info.value_type, k,
                  2 * get_value(r->values, r->info.value_type, k));
    place_write(s->known.place, csparse_mutable_values(s->A), r->values, reference_sizes(r).values);
    make_right_side(s);
}

void solve_end(solve_case *s)
{
    product_end(&s->known);
    product_end(&s->spare);
    csparse_destroy(s->A);
    reference_free(&s->identity);
}
