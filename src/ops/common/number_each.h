/* Includes the file that NUMBER_LOOPS names once for each type; see number.h. */
#ifdef NUMBER_LOOPS

#define NUMBER_SUFFIX f32
#define NUMBER_TYPE CSPARSE_F32
#define NUMBER float
#define REAL float
#define NUMBER_IS_COMPLEX 0
#include NUMBER_LOOPS
#undef NUMBER_SUFFIX
#undef NUMBER_TYPE
#undef NUMBER
#undef REAL
#undef NUMBER_IS_COMPLEX

#define NUMBER_SUFFIX f64
#define NUMBER_TYPE CSPARSE_F64
#define NUMBER double
#define REAL double
#define NUMBER_IS_COMPLEX 0
#include NUMBER_LOOPS /* NOLINT(readability-duplicate-include) */
#undef NUMBER_SUFFIX
#undef NUMBER_TYPE
#undef NUMBER
#undef REAL
#undef NUMBER_IS_COMPLEX

#define NUMBER_SUFFIX c64
#define NUMBER_TYPE CSPARSE_C64
#define NUMBER c64
#define REAL float
#define NUMBER_IS_COMPLEX 1
#include NUMBER_LOOPS /* NOLINT(readability-duplicate-include) */
#undef NUMBER_SUFFIX
#undef NUMBER_TYPE
#undef NUMBER
#undef REAL
#undef NUMBER_IS_COMPLEX

#define NUMBER_SUFFIX c128
#define NUMBER_TYPE CSPARSE_C128
#define NUMBER c128
#define REAL double
#define NUMBER_IS_COMPLEX 1
#include NUMBER_LOOPS /* NOLINT(readability-duplicate-include) */
#undef NUMBER_SUFFIX
#undef NUMBER_TYPE
#undef NUMBER
#undef REAL
#undef NUMBER_IS_COMPLEX

#undef NUMBER_LOOPS
#endif
