/* The product that takes any row_matrix as it is: for what cuSPARSE refuses or gets wrong. Its sums
 * have a fixed order. */
#ifndef CSPARSE_OPS_PRODUCT_PRODUCT_ROWS_CUH
#define CSPARSE_OPS_PRODUCT_PRODUCT_ROWS_CUH

#include "src/ops/product/product_device.cuh"

struct rows_product {
    device_array<int64_t> long_rows; /* their count, then the rows */
    int64_t long_count = 0;

    csparse_status prepare(const row_matrix &matrix, void *stream);
    csparse_status run(const row_matrix &matrix, const product_call &call) const;
};

#endif
