#include "tests/ops/product.h"

#include <math.h>

static bool is_complex(csparse_type type)
{
    return type == CSPARSE_C64 || type == CSPARSE_C128;
}

static size_t shift_bytes(const product *p)
{
    const csparse_type type = p->matrix->info.value_type;
    return p->form.shift * csparse_type_size(type) / (is_complex(type) ? 2 : 1);
}

static int64_t element(csparse_dense view, int64_t i, int64_t j)
{
    return view.order == CSPARSE_ROW_MAJOR ? i * view.leading + j : i + j * view.leading;
}

static csparse_dense make_operand(const product *p, int64_t rows, csparse_order order,
                                  bool poisoned, uint8_t **bytes, size_t *size, void **memory)
{
    const csparse_type type = p->matrix->info.value_type;
    csparse_dense view = csparse_block(type, NULL, rows, p->form.columns, order, p->place);
    view.leading += p->form.spare;
    const int64_t count = view.leading * (order == CSPARSE_ROW_MAJOR ? rows : view.cols);
    *size = shift_bytes(p) + (size_t)count * csparse_type_size(type);
    *bytes = memset(test_new(*size, 1), 0xff, *size);
    uint64_t seed = (uint64_t)rows;
    for (int64_t j = 0; j < view.cols && !poisoned; j++)
        for (int64_t i = 0; i < rows; i++) {
            const int pick = (int)(next_random(&seed) % 21);
            put_value(*bytes + shift_bytes(p), type, element(view, i, j),
                      pick % 7 - 3.0 + (is_complex(type) ? pick % 3 - 1.0 : 0) * I);
        }
    *memory = place_upload(p->place, *bytes, *size);
    view.data = (char *)*memory + shift_bytes(p);
    return view;
}

product product_begin(const reference *matrix, product_form form, csparse_place place)
{
    const csparse_info *info = &matrix->info;
    const bool plain = form.op == CSPARSE_OP_N;
    product p = {.matrix = matrix, .form = form, .place = place};
    put_value(p.alpha, info->value_type, 0, is_complex(info->value_type) ? 2 - I : 2);
    put_value(p.beta, info->value_type, 0, form.zero_beta ? 0 : -3);
    p.x = make_operand(&p, plain ? info->cols : info->rows, form.x_order, false, &p.x_bytes,
                       &p.x_size, &p.x_memory);
    p.y = make_operand(&p, plain ? info->rows : info->cols, form.y_order, form.zero_beta,
                       &p.y_bytes, &p.y_size, &p.y_memory);
    return p;
}

/* Adds what entry (i, j) of the mathematical matrix gives to column `column` of op(A) x. */
static void add_entry(double complex *sums, const product *p, int64_t column, int64_t i, int64_t j,
                      double complex a)
{
    const bool plain = p->form.op == CSPARSE_OP_N;
    const double complex x =
        get_value(p->x_bytes + shift_bytes(p), p->x.type, element(p->x, plain ? j : i, column));
    sums[plain ? i : j] += (p->form.op == CSPARSE_OP_H ? conj(a) : a) * x;
}

static double complex *multiply(const product *p, int64_t column)
{
    const reference *r = p->matrix;
    const csparse_info *info = &r->info;
    const csparse_settings s = info->settings;
    const bool general = s.kind == CSPARSE_GENERAL, unit = !general && s.diagonal == CSPARSE_UNIT;
    double complex *sums = test_new((size_t)p->y.rows, sizeof *sums);
    for (int64_t line = 0, k = 0; line < reference_major(r); line++)
        for (; k < get_index(r->offsets, info->offset_type, line + 1) - s.base; k++) {
            const int64_t index = get_index(r->indices, info->index_type, k) - s.base;
            const int64_t i = info->layout == CSPARSE_CSR ? line : index, j = line + index - i;
            const double complex a = get_value(r->values, info->value_type, k);
            if (!general && (i == j ? unit : (i > j) != (s.fill == CSPARSE_LOWER)))
                continue;
            add_entry(sums, p, column, i, j, a);
            if (i != j && (s.kind == CSPARSE_SYMMETRIC || s.kind == CSPARSE_HERMITIAN))
                add_entry(sums, p, column, j, i, s.kind == CSPARSE_HERMITIAN ? conj(a) : a);
        }
    for (int64_t i = 0; unit && i < info->rows && i < info->cols; i++)
        add_entry(sums, p, column, i, i, 1);
    return sums;
}

void product_check(const product *p)
{
    const csparse_type type = p->y.type;
    const size_t size = csparse_type_size(type);
    uint8_t *found = place_download(p->place, p->y_memory, p->y_size);
    uint8_t *y = found + shift_bytes(p), *before = p->y_bytes + shift_bytes(p);
    for (int64_t j = 0; j < p->y.cols; j++) {
        double complex *sums = multiply(p, j);
        for (int64_t i = 0; i < p->y.rows; i++) {
            const int64_t at = element(p->y, i, j);
            const double complex got = get_value(y, type, at);
            const double complex expected =
                get_value(p->alpha, type, 0) * sums[i] +
                (p->form.zero_beta ? 0 : -3 * get_value(before, type, at));
            if (got != expected)
                fail_test(__FILE__, __LINE__,
                          "y(%" PRId64 ", %" PRId64 ") is %g%+gi, expected %g%+gi", i, j,
                          creal(got), cimag(got), creal(expected), cimag(expected));
            memcpy(y + (size_t)at * size, before + (size_t)at * size, size);
        }
        free(sums);
    }
    assert_bytes(found, p->y_bytes, p->y_size);
    free(found);
    place_write(p->place, p->y_memory, p->y_bytes, p->y_size);
}

void product_end(product *p)
{
    place_free(p->place, p->x_memory);
    place_free(p->place, p->y_memory);
    free(p->x_bytes);
    free(p->y_bytes);
}

void set_distinct_values(reference *r, int distinct)
{
    for (int64_t k = 0; k < r->info.nnz; k++) {
        const int64_t value = k * 7919 % distinct - distinct / 2;
        put_value(r->values, r->info.value_type, k,
                  (double)value + (is_complex(r->info.value_type) ? I : 0));
    }
}

reference banded(recipe how, int diagonals, int64_t gap, int jitter, int distinct)
{
    const size_t most = (size_t)(how.rows * diagonals);
    int64_t *offsets = test_new((size_t)how.rows + 1, sizeof *offsets);
    int64_t *indices = test_new(most, sizeof *indices);
    double *zeros = test_new(most, sizeof *zeros);
    how.cols = how.rows;
    offsets[0] = how.settings.base;
    for (int64_t row = 0; row < how.rows; row++) {
        const int64_t own = jitter ? (int64_t)(next_random(&how.seed) % (uint64_t)jitter) : 0;
        for (int d = 0; d < diagonals; d++) {
            const int64_t column = row + (d - diagonals / 2) * gap + own;
            if (column >= 0 && column < how.cols)
                indices[how.nnz++] = column + how.settings.base;
        }
        offsets[row + 1] = how.nnz + how.settings.base;
    }
    reference r = reference_literal(how, offsets, indices, zeros);
    set_distinct_values(&r, distinct);
    free(offsets);
    free(indices);
    free(zeros);
    return r;
}
