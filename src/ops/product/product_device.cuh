/* What the device's product kernels share. */
#ifndef CSPARSE_OPS_PRODUCT_PRODUCT_DEVICE_CUH
#define CSPARSE_OPS_PRODUCT_PRODUCT_DEVICE_CUH

#include "src/device/array.cuh"
#include "src/matrix/dense.h"
#include "src/ops/common/row_matrix.cuh"

struct product_call {
    const void *alpha, *beta;
    csparse_dense x, y;
    void *stream;
};

/* A call, as a kernel takes them. */
template <typename T>
struct operands {
    T alpha, beta;
    const T *x;
    T *y;
    int64_t x_step, y_step; /* from row to row */
    int64_t x_next, y_next; /* and from column to column */
    int columns;

    explicit operands(const product_call &call)
        : alpha(number_at<T>(call.alpha)), beta(number_at<T>(call.beta)), x((const T *)call.x.data),
          y((T *)call.y.data), x_step(row_step(call.x)), y_step(row_step(call.y)),
          x_next(column_step(call.x)), y_next(column_step(call.y)), columns((int)call.x.cols)
    {
    }

    /* `old` is not read if beta is zero. */
    __device__ T result(T sum, const T &old) const
    {
        const T scaled = rounded_product(alpha, sum);
        return is_zero(beta) ? scaled : multiply_add(beta, old, scaled);
    }

    __device__ void finish(int64_t row, T sum, int column = 0) const
    {
        T &out = y[row * y_step + column * y_next];
        out = result(sum, out);
    }
};

/* Loads what is read only once, so that it does not push x out of the caches. */
template <typename T>
static __device__ T stream_load(const T *from)
{
    using Word =
        std::conditional_t<sizeof(T) == 4, int, std::conditional_t<sizeof(T) == 8, int2, int4>>;
    const Word word = __ldcs((const Word *)from);
    T loaded;
    memcpy(&loaded, &word, sizeof loaded);
    return loaded;
}

#endif
