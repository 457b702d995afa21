/* The public calls for sums and products of two sparse matrices. */
#include "src/ops/combine/combine.h"

#include "src/device/device.h"
#include "src/matrix/dense.h"
#include "src/ops/common/arithmetic_type.h"
#include "src/ops/structure/squeeze.h"

#include <csparse/compute.h>

static csparse_status describe(csparse_info *a, csparse_info *b, const csparse_matrix *A,
                               const csparse_matrix *B)
{
    REQUIRE(A);
    REQUIRE(B);
    TRY(matrix_describe(a, A));
    TRY(matrix_describe(b, B));
    TRY(check_arithmetic(a->value_type, "A"));
    TRY(check_arithmetic(b->value_type, "B"));
    if (a->value_type != b->value_type)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "A has %s values, but B has %s; convert one with csparse_cast",
                    csparse_type_name(a->value_type), csparse_type_name(b->value_type));
    if (!same_place(A->place, B->place))
        return fail(CSPARSE_BAD_ARGUMENT, "A is on %s, but B is on %s; move one with csparse_copy",
                    place_name(A->place).text, place_name(B->place).text);
    return CSPARSE_OK;
}

static csparse_status fail_shapes(const csparse_info *a, const csparse_info *b, const char *rule)
{
    return fail(CSPARSE_BAD_ARGUMENT,
                "A is %" PRId64 " x %" PRId64 " and B is %" PRId64 " x %" PRId64 ", but %s",
                a->rows, a->cols, b->rows, b->cols, rule);
}

static csparse_status run(csparse_matrix **out, const combination *c)
{
    if (!on_device(c->place))
        return c->alpha ? add_host(out, c) : spgemm_host(out, c);
    int previous;
    TRY(device_enter(c->place.device, &previous));
    const csparse_status status = c->alpha ? add_device(out, c) : spgemm_device(out, c);
    device_leave(previous);
    return status == CSPARSE_OK ? place_wait(c->place) : status;
}

/* In a product of two layouts, the right one's indices run along the dimension that is summed away.
 */
static csparse_status squeeze_inner(prepared_matrix *left, prepared_matrix *right,
                                    csparse_layout layout, void *stream)
{
    squeeze inner;
    csparse_status status = squeeze_for_layout(&inner, right, layout, false, stream);
    if (status == CSPARSE_OK)
        status = squeeze_alike(&inner, left, stream);
    csparse_destroy(inner.used);
    return status;
}

static csparse_status combine(csparse_matrix **out, combination c, void *stream)
{
    c.place = matrix_place(c.left, stream);
    c.result.nnz = 0;
    c.result.settings = (csparse_settings){.base = c.result.settings.base};
    TRY(place_wait(c.place));
    prepared_matrix left = {.now = c.left}, right = {.now = c.right};
    csparse_status status = prepared_tidy(&left, c.result.layout, false, stream);
    if (status == CSPARSE_OK && !c.alpha)
        status = squeeze_inner(&left, &right, c.result.layout, stream);
    if (status == CSPARSE_OK)
        status = prepared_tidy(&left, c.result.layout, true, stream);
    if (status == CSPARSE_OK)
        status = prepared_tidy(&right, c.result.layout, true, stream);
    c.left = left.now;
    c.right = right.now;
    csparse_matrix *made = NULL;
    if (status == CSPARSE_OK)
        status = run(&made, &c);
    if (status == CSPARSE_OK)
        matrix_mark_canonical(made);
    csparse_destroy(left.owned);
    csparse_destroy(right.owned);
    return matrix_publish(out, made, status);
}

csparse_status csparse_add(csparse_matrix **out, const void *alpha, const csparse_matrix *A,
                           const void *beta, const csparse_matrix *B, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(alpha);
    REQUIRE(beta);
    csparse_info a, b;
    TRY(describe(&a, &b, A, B));
    if (a.rows != b.rows || a.cols != b.cols)
        return fail_shapes(&a, &b, "a sum needs one shape");
    return combine(out,
                   (combination){.left = A, .right = B, .alpha = alpha, .beta = beta, .result = a},
                   stream);
}

csparse_status csparse_spgemm(csparse_matrix **out, const csparse_matrix *A,
                              const csparse_matrix *B, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    csparse_info a, b;
    TRY(describe(&a, &b, A, B));
    if (a.cols != b.rows)
        return fail_shapes(&a, &b, "a product needs as many rows in B as columns in A");
    const bool csr = a.layout == CSPARSE_CSR;
    a.cols = b.cols;
    return combine(out, (combination){.left = csr ? A : B, .right = csr ? B : A, .result = a},
                   stream);
}
