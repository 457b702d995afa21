/* A row-major copy of some columns of a column-major x. An entry then finds all that it multiplies
 * in one line of the cache, instead of one line for each column. */
#ifndef CSPARSE_OPS_PRODUCT_BY_ROWS_CUH
#define CSPARSE_OPS_PRODUCT_BY_ROWS_CUH

#include "src/ops/product/product_device.cuh"

/* The columns that a thread block copies. */
constexpr int TURNED_TOGETHER = 16;

/* Enqueues the copy of `from` to `to`, which has its shape. */
csparse_status copy_by_rows(csparse_dense to, csparse_dense from, void *stream);

#endif
