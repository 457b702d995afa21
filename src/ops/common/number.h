/* The four types that host loops compute in. A loop is written once, in a file of plain C that
 * calls its type NUMBER (REAL for one part, NUMBER_TYPE for its tag) and its functions TYPED(name):
 *
 *     #define NUMBER_LOOPS "src/ops/scale_loops.h"
 *     #include "src/ops/common/number_each.h"
 *     ...
 *     FOR_TYPE(type, scale)(values, count);
 *
 * Add, subtract and compare with C's operators, but multiply with times(). */
#ifndef CSPARSE_OPS_COMMON_NUMBER_H
#define CSPARSE_OPS_COMMON_NUMBER_H

#include "src/base/types.h"

#include <complex.h>
#include <string.h>

/* Aligned like one part, as callers' arrays may be. */
typedef float _Complex c64;
typedef double _Complex c128;

#define NUMBER_JOIN(name, suffix) name##_##suffix
#define NUMBER_NAME(name, suffix) NUMBER_JOIN(name, suffix)
#define TYPED(name) NUMBER_NAME(name, NUMBER_SUFFIX)

/* The variant of TYPED(name) for a type that check_arithmetic accepts. */
#define FOR_TYPE(type, name)                                                                       \
    ((type) == CSPARSE_F64   ? name##_f64                                                          \
     : (type) == CSPARSE_F32 ? name##_f32                                                          \
     : (type) == CSPARSE_C64 ? name##_c64                                                          \
                             : name##_c128)

/* For use in a loop file. C's own complex product calls the runtime to recover infinities, which is
 * slow and not what kernels compute. number_at reads a caller's scalar, at any alignment. */
#define times(a, b) TYPED(times)(a, b)
#define conjugate(x) TYPED(conjugate)(x)
#define number_at(pointer) TYPED(number_at)(pointer)

#define NUMBER_LOOPS "src/ops/common/number_basics.h"
#include "src/ops/common/number_each.h"

#endif
