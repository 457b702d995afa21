/* op(A) as a general CSR matrix on the device: a view of A's arrays where they are that already,
 * and otherwise a copy, in the type of x, that remembers where each value came from. */
#ifndef CSPARSE_OPS_PRODUCT_PRODUCT_OPERATOR_CUH
#define CSPARSE_OPS_PRODUCT_PRODUCT_OPERATOR_CUH

#include "src/ops/product/plan.h"
#include "src/ops/product/product_device.cuh"

struct row_operator {
    csparse_matrix *matrix = nullptr;  /* a view, of A or of the two below */
    csparse_matrix *origins = nullptr; /* the copy's pattern; its values say which of A's each is */
    device_array<uint8_t> values;

    ~row_operator();
    csparse_status prepare(const csparse_plan &plan, void *stream);
    csparse_status refresh(const csparse_plan &plan, void *stream);
    row_matrix rows() const;
    int64_t bytes() const;
};

/* Whether A's lines are the rows of op(A). */
inline bool lines_are_rows(const csparse_plan &plan)
{
    return (plan.info.layout == CSPARSE_CSR) == (plan.op == CSPARSE_OP_N);
}

#endif
