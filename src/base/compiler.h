/* What the code asks of the compiler beyond C11. */
#ifndef CSPARSE_BASE_COMPILER_H
#define CSPARSE_BASE_COMPILER_H

#include <stdbool.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "libcsparse needs a 64-bit little-endian machine"
#endif

/* clang-format off */
#ifdef __cplusplus
#define BEGIN_C extern "C" {
#define END_C }
#else
#define BEGIN_C
#define END_C
#endif
/* clang-format on */

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* A function that is written once and specialized by the constants that each caller passes. */
#define SPECIALIZED static inline __attribute__((always_inline))

/* A function that host code and kernels share. */
#ifdef __CUDACC__
#define SHARED static __host__ __device__ __forceinline__
#else
#define SHARED SPECIALIZED
#endif

/* Marks the variant of a loop that may run only when cpu_has_avx2(). */
#ifdef __x86_64__
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#else
#define TARGET_AVX2
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
