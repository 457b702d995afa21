/* Scaling rows and columns. Host code and kernels share the step. */
#ifndef CSPARSE_OPS_EDIT_SCALE_H
#define CSPARSE_OPS_EDIT_SCALE_H

#include "src/base/scalar.h"
#include "src/matrix/dense.h"

BEGIN_C

typedef struct scaling {
    csparse_matrix matrix;
    csparse_dense row_factors, col_factors; /* with no data for a side that is left alone */
} scaling;

/* values[k] *= factors[i]. A real factor scales each part, so that an infinite one makes no NaN. */
SHARED void scale_value(void *values, csparse_type type, int64_t k, const csparse_dense *factors,
                        int64_t i)
{
    if (!factors->data)
        return;
    const csparse_type part = component_type(type);
    const int64_t at = i * row_step(*factors);
    scalar x = scalar_at(values, type, k);
    if (part == type || factors->type == part) {
        const double factor = real_at(factors->data, part, at);
        x = scalar_floating(x.real * factor, part == type ? 0 : x.imaginary * factor);
    } else {
        const scalar factor = scalar_at(factors->data, type, at);
        x = scalar_floating(x.real * factor.real - x.imaginary * factor.imaginary,
                            x.real * factor.imaginary + x.imaginary * factor.real);
    }
    /* As in any floating product, overflow gives infinity. */
    (void)real_set(values, part, part == type ? k : 2 * k, x.real);
    if (part != type)
        (void)real_set(values, part, 2 * k + 1, x.imaginary);
}

/* Entry k, which is in `line`. `type` is the matrix's, and should be a constant. */
SHARED void scale_entry(const scaling *job, int64_t line, int64_t k, csparse_type type)
{
    const csparse_matrix *m = &job->matrix;
    const int64_t index = index_at(m->indices, m->index_type, k) - m->base;
    const bool csr = m->layout == CSPARSE_CSR;
    const int64_t row = csr ? line : index, col = csr ? index : line;
    /* The lower number's factor goes first, so that an entry rounds as its mirror image does. */
    if (row <= col)
        scale_value(m->values, type, k, &job->row_factors, row);
    scale_value(m->values, type, k, &job->col_factors, col);
    if (row > col)
        scale_value(m->values, type, k, &job->row_factors, row);
}

#define WITH_ARITHMETIC_TYPE(type, function, ...)                                                  \
    ((type) == CSPARSE_F64   ? function(__VA_ARGS__, CSPARSE_F64)                                  \
     : (type) == CSPARSE_F32 ? function(__VA_ARGS__, CSPARSE_F32)                                  \
     : (type) == CSPARSE_C64 ? function(__VA_ARGS__, CSPARSE_C64)                                  \
                             : function(__VA_ARGS__, CSPARSE_C128))

/* Returns finished. */
csparse_status scale_device(const scaling *job, void *stream);

END_C

#endif
