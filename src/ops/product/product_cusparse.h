/* Products by cuSPARSE's generic API, on the current device. */
#ifndef CSPARSE_OPS_PRODUCT_PRODUCT_CUSPARSE_H
#define CSPARSE_OPS_PRODUCT_PRODUCT_CUSPARSE_H

#include "src/matrix/spmat.h"
#include "src/ops/product/plan.h"

BEGIN_C

/* All zero is an empty one. */
typedef struct cusparse_product {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x_vector, y_vector;
    cusparseDnMatDescr_t x_block, y_block;
    cusparseOperation_t op;
    cudaDataType type;
    bool fixed_order; /* the algorithm that gives the same bits in every run */
    void *workspace;
    size_t workspace_bytes;
} cusparse_product;

/* Whether cuSPARSE takes the matrix, and is right about it, with views like these. */
csparse_status cusparse_product_suits(bool *out, const csparse_matrix *matrix, csparse_dense x,
                                      csparse_dense y, void *stream);

/* Whether it takes the data of these views. */
bool cusparse_product_takes(csparse_dense x, csparse_dense y);

/* With `once`, leaves out the analysis that pays only over many runs. Release it either way. */
csparse_status cusparse_product_prepare(cusparse_product *p, const csparse_matrix *matrix,
                                        csparse_op op, csparse_dense x, csparse_dense y,
                                        bool fixed_order, bool once, void *stream);
csparse_status cusparse_product_run(const cusparse_product *p, const void *alpha, csparse_dense x,
                                    const void *beta, csparse_dense y, void *stream);
void cusparse_product_release(cusparse_product *p);

END_C

#endif
