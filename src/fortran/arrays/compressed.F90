! Matrices from and as Fortran arrays, for each type of value and each pair of index kinds.

#define ELEMENT real(c_float)
#define ELEMENT_TYPE CSPARSE_F32
module csparse_f32_compressed_32_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int32_t, index_kind => c_int32_t
    use csparse_f32_dense
#include "compressed.fi"
end module

#define ELEMENT real(c_double)
#define ELEMENT_TYPE CSPARSE_F64
#define MAKES_PATTERNS
module csparse_f64_compressed_32_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int32_t, index_kind => c_int32_t
    use csparse_f64_dense
#include "compressed.fi"
end module

#define ELEMENT complex(c_float_complex)
#define ELEMENT_TYPE CSPARSE_C64
module csparse_c64_compressed_32_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int32_t, index_kind => c_int32_t
    use csparse_c64_dense
#include "compressed.fi"
end module

#define ELEMENT complex(c_double_complex)
#define ELEMENT_TYPE CSPARSE_C128
module csparse_c128_compressed_32_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int32_t, index_kind => c_int32_t
    use csparse_c128_dense
#include "compressed.fi"
end module

#define ELEMENT integer(c_int32_t)
#define ELEMENT_TYPE CSPARSE_I32
module csparse_i32_compressed_32_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int32_t, index_kind => c_int32_t
#include "compressed.fi"
end module

#define ELEMENT integer(c_int64_t)
#define ELEMENT_TYPE CSPARSE_I64
module csparse_i64_compressed_32_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int32_t, index_kind => c_int32_t
#include "compressed.fi"
end module

#define ELEMENT real(c_float)
#define ELEMENT_TYPE CSPARSE_F32
module csparse_f32_compressed_64_64
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int64_t
    use csparse_f32_dense
#include "compressed.fi"
end module

#define ELEMENT real(c_double)
#define ELEMENT_TYPE CSPARSE_F64
#define MAKES_PATTERNS
module csparse_f64_compressed_64_64
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int64_t
    use csparse_f64_dense
#include "compressed.fi"
end module

#define ELEMENT complex(c_float_complex)
#define ELEMENT_TYPE CSPARSE_C64
module csparse_c64_compressed_64_64
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int64_t
    use csparse_c64_dense
#include "compressed.fi"
end module

#define ELEMENT complex(c_double_complex)
#define ELEMENT_TYPE CSPARSE_C128
module csparse_c128_compressed_64_64
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int64_t
    use csparse_c128_dense
#include "compressed.fi"
end module

#define ELEMENT integer(c_int32_t)
#define ELEMENT_TYPE CSPARSE_I32
module csparse_i32_compressed_64_64
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int64_t
#include "compressed.fi"
end module

#define ELEMENT integer(c_int64_t)
#define ELEMENT_TYPE CSPARSE_I64
module csparse_i64_compressed_64_64
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int64_t
#include "compressed.fi"
end module

#define MIXED_KINDS

#define ELEMENT real(c_float)
#define ELEMENT_TYPE CSPARSE_F32
module csparse_f32_compressed_64_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int32_t
    use csparse_f32_dense
#include "compressed.fi"
end module

#define ELEMENT real(c_double)
#define ELEMENT_TYPE CSPARSE_F64
#define MAKES_PATTERNS
module csparse_f64_compressed_64_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int32_t
    use csparse_f64_dense
#include "compressed.fi"
end module

#define ELEMENT complex(c_float_complex)
#define ELEMENT_TYPE CSPARSE_C64
module csparse_c64_compressed_64_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int32_t
    use csparse_c64_dense
#include "compressed.fi"
end module

#define ELEMENT complex(c_double_complex)
#define ELEMENT_TYPE CSPARSE_C128
module csparse_c128_compressed_64_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int32_t
    use csparse_c128_dense
#include "compressed.fi"
end module

#define ELEMENT integer(c_int32_t)
#define ELEMENT_TYPE CSPARSE_I32
module csparse_i32_compressed_64_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int32_t
#include "compressed.fi"
end module

#define ELEMENT integer(c_int64_t)
#define ELEMENT_TYPE CSPARSE_I64
module csparse_i64_compressed_64_32
    use, intrinsic :: iso_c_binding, only: offset_kind => c_int64_t, index_kind => c_int32_t
#include "compressed.fi"
end module
