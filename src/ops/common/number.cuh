/* The four types that kernels compute in. */
#ifndef CSPARSE_OPS_COMMON_NUMBER_CUH
#define CSPARSE_OPS_COMMON_NUMBER_CUH

#include "src/base/types.h"

#include <cstring>
#include <type_traits>

/* Aligned like one part, as callers' arrays may be; CUDA's own complex types ask for more. */
template <typename Real>
struct complex_number {
    Real re, im;
};

using c64 = complex_number<float>;
using c128 = complex_number<double>;

template <typename T>
constexpr csparse_type TYPE_OF = std::is_same_v<T, double>  ? CSPARSE_F64
                                 : std::is_same_v<T, float> ? CSPARSE_F32
                                 : std::is_same_v<T, c64>   ? CSPARSE_C64
                                                            : CSPARSE_C128;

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

/* a b + c. These two round in one way wherever they are used; with the operators, the compiler
 * chooses what to fuse. */
template <typename Real>
static __device__ Real multiply_add(Real a, Real b, Real c)
{
    return fma(a, b, c);
}

template <typename Real>
static __device__ complex_number<Real> multiply_add(complex_number<Real> a, complex_number<Real> b,
                                                    complex_number<Real> c)
{
    return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
}

static __device__ inline float rounded_product(float a, float b)
{
    return __fmul_rn(a, b);
}

static __device__ inline double rounded_product(double a, double b)
{
    return __dmul_rn(a, b);
}

template <typename Real>
static __device__ complex_number<Real> rounded_product(complex_number<Real> a,
                                                       complex_number<Real> b)
{
    return {rounded_product(a.re, b.re) - rounded_product(a.im, b.im),
            rounded_product(a.re, b.im) + rounded_product(a.im, b.re)};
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
static __device__ Real shuffle(Real x, int lane)
{
    return __shfl_sync(~0U, x, lane);
}

template <typename Real>
static __device__ complex_number<Real> shuffle(complex_number<Real> x, int lane)
{
    return {shuffle(x.re, lane), shuffle(x.im, lane)};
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
