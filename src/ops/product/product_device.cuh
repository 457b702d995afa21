/* What the device's product kernels share. */
#ifndef CSPARSE_OPS_PRODUCT_PRODUCT_DEVICE_CUH
#define CSPARSE_OPS_PRODUCT_PRODUCT_DEVICE_CUH

#include "src/device/array.cuh"
#include "src/matrix/dense.h"
#include "src/ops/common/number.cuh"

/* A general matrix by rows. Its indices may be unsorted and may repeat. */
struct row_matrix {
    int64_t rows, cols, nnz;
    const void *offsets, *indices, *values;
    csparse_type offset_type, index_type, value_type;
    int base;

    __device__ int64_t start(int64_t row) const
    {
        return index_at(offsets, offset_type, row) - base;
    }

    __device__ int64_t column(int64_t entry) const
    {
        return index_at(indices, index_type, entry) - base;
    }
};

struct product_call {
    const void *alpha, *beta;
    csparse_dense x, y;
    void *stream;
};

/* One column of a call, as a kernel takes it. */
template <typename T>
struct vector_operands {
    T alpha, beta;
    const T *x;
    T *y;
    int64_t x_step, y_step;

    vector_operands(const product_call &call, int64_t column)
        : alpha(number_at<T>(call.alpha)), beta(number_at<T>(call.beta)),
          x((const T *)call.x.data + column * column_step(call.x)),
          y((T *)call.y.data + column * column_step(call.y)), x_step(row_step(call.x)),
          y_step(row_step(call.y))
    {
    }

    __device__ void finish(int64_t row, T sum) const
    {
        T &out = y[row * y_step];
        out = is_zero(beta) ? alpha * sum : alpha * sum + beta * out;
    }
};

#endif
