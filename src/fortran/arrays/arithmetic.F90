! The calls that compute, for each type that C computes in.

#define ELEMENT real(c_float)
#define ELEMENT_TYPE CSPARSE_F32
module csparse_f32_arithmetic
#include "arithmetic.fi"
end module

#define ELEMENT real(c_double)
#define ELEMENT_TYPE CSPARSE_F64
module csparse_f64_arithmetic
#include "arithmetic.fi"
end module

#define ELEMENT complex(c_float_complex)
#define ELEMENT_TYPE CSPARSE_C64
module csparse_c64_arithmetic
#include "arithmetic.fi"
end module

#define ELEMENT complex(c_double_complex)
#define ELEMENT_TYPE CSPARSE_C128
module csparse_c128_arithmetic
#include "arithmetic.fi"
end module
