/* The four types that kernels compute in. */
#ifndef CSPARSE_OPS_COMMON_NUMBER_CUH
#define CSPARSE_OPS_COMMON_NUMBER_CUH

#include "src/base/types.h"

#include <cstring>

/* Aligned like one part, as callers' arrays may be; CUDA's own complex types ask for more. */
template <typename Real>
struct complex_number {
    Real re, im;
};

using c64 = complex_number<float>;
using c128 = complex_number<double>;

template <typename Real>
SHARED complex_number<Real> operator+(complex_number<Real> a, complex_number<Real> b)
{
    return {a.re + b.re, a.im + b.im};
}

template <typename Real>
SHARED complex_number<Real> operator*(complex_number<Real> a, complex_number<Real> b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <typename Real>
SHARED Real conjugate(Real x)
{
    return x;
}

template <typename Real>
SHARED complex_number<Real> conjugate(complex_number<Real> x)
{
    return {x.re, -x.im};
}

template <typename Real>
SHARED bool is_zero(Real x)
{
    return x == 0;
}

template <typename Real>
SHARED bool is_zero(complex_number<Real> x)
{
    return x.re == 0 && x.im == 0;
}

template <typename Real>
static __device__ Real shuffle_down(Real x, int distance, int width = 32)
{
    return __shfl_down_sync(~0U, x, distance, width);
}

template <typename Real>
static __device__ complex_number<Real> shuffle_down(complex_number<Real> x, int distance,
                                                    int width = 32)
{
    return {shuffle_down(x.re, distance, width), shuffle_down(x.im, distance, width)};
}

/* A caller's scalar, at any alignment. */
template <typename T>
static T number_at(const void *pointer)
{
    T number;
    memcpy(&number, pointer, sizeof number);
    return number;
}

/* Calls body(T{}) with the C++ type of an f32, f64, c64 or c128. */
template <typename Body>
static auto with_number(csparse_type type, Body body)
{
    return type == CSPARSE_F64   ? body(double{})
           : type == CSPARSE_F32 ? body(float{})
           : type == CSPARSE_C64 ? body(c64{})
                                 : body(c128{});
}

#endif
