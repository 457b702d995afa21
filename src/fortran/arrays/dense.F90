! The calls on dense arrays, for each type of element.

#define ELEMENT real(c_float)
#define ELEMENT_TYPE CSPARSE_F32
module csparse_f32_dense
#include "dense.fi"
end module

#define ELEMENT real(c_double)
#define ELEMENT_TYPE CSPARSE_F64
module csparse_f64_dense
#include "dense.fi"
end module

#define ELEMENT complex(c_float_complex)
#define ELEMENT_TYPE CSPARSE_C64
module csparse_c64_dense
#include "dense.fi"
end module

#define ELEMENT complex(c_double_complex)
#define ELEMENT_TYPE CSPARSE_C128
module csparse_c128_dense
#include "dense.fi"
end module

#define ELEMENT integer(c_int32_t)
#define ELEMENT_TYPE CSPARSE_I32
module csparse_i32_dense
#include "dense.fi"
end module

#define ELEMENT integer(c_int64_t)
#define ELEMENT_TYPE CSPARSE_I64
module csparse_i64_dense
#include "dense.fi"
end module

#define ELEMENT integer(c_int8_t)
#define ELEMENT_TYPE CSPARSE_I8
module csparse_i8_dense
#include "dense.fi"
end module

#define ELEMENT integer(c_int16_t)
#define ELEMENT_TYPE CSPARSE_I16
module csparse_i16_dense
#include "dense.fi"
end module

#define ELEMENT logical(c_bool)
#define ELEMENT_TYPE CSPARSE_BOOL
module csparse_bool_dense
#include "dense.fi"
end module
