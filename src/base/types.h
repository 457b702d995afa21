/* The one list of element types. */
#ifndef CSPARSE_BASE_TYPES_H
#define CSPARSE_BASE_TYPES_H

#include "src/base/compiler.h"

#include <csparse/types.h>

BEGIN_C

typedef enum type_class {
    CLASS_NONE,
    CLASS_BOOL,
    CLASS_SIGNED,
    CLASS_UNSIGNED,
    CLASS_REAL,
    CLASS_COMPLEX
} type_class;

/* X(tag, name in files and messages, bytes, class) */
#define EACH_TYPE(X)                                                                               \
    X(CSPARSE_PATTERN, "pattern", 0, CLASS_NONE)                                                   \
    X(CSPARSE_BOOL, "bool", 1, CLASS_BOOL)                                                         \
    X(CSPARSE_I8, "i8", 1, CLASS_SIGNED)                                                           \
    X(CSPARSE_I16, "i16", 2, CLASS_SIGNED)                                                         \
    X(CSPARSE_I32, "i32", 4, CLASS_SIGNED)                                                         \
    X(CSPARSE_I64, "i64", 8, CLASS_SIGNED)                                                         \
    X(CSPARSE_U8, "u8", 1, CLASS_UNSIGNED)                                                         \
    X(CSPARSE_U16, "u16", 2, CLASS_UNSIGNED)                                                       \
    X(CSPARSE_U32, "u32", 4, CLASS_UNSIGNED)                                                       \
    X(CSPARSE_U64, "u64", 8, CLASS_UNSIGNED)                                                       \
    X(CSPARSE_F16, "f16", 2, CLASS_REAL)                                                           \
    X(CSPARSE_BF16, "bf16", 2, CLASS_REAL)                                                         \
    X(CSPARSE_F32, "f32", 4, CLASS_REAL)                                                           \
    X(CSPARSE_F64, "f64", 8, CLASS_REAL)                                                           \
    X(CSPARSE_C64, "c64", 8, CLASS_COMPLEX)                                                        \
    X(CSPARSE_C128, "c128", 16, CLASS_COMPLEX)

SHARED bool type_is_valid(csparse_type type)
{
    return type >= CSPARSE_PATTERN && type <= CSPARSE_C128;
}

SHARED size_t type_size(csparse_type type)
{
#define SIZE_IF(tag, name, bytes, class) (type == (tag)) * (bytes) +
    return (size_t)(EACH_TYPE(SIZE_IF) 0);
#undef SIZE_IF
}

/* For a type that has an array, so that the result can be divided by. */
SHARED size_t element_size(csparse_type type)
{
    const size_t size = type_size(type);
    return size ? size : 1;
}

SHARED type_class class_of(csparse_type type)
{
#define CLASS_IF(tag, name, bytes, class) (type == (tag)) * (class) +
    return (type_class)(EACH_TYPE(CLASS_IF) 0);
#undef CLASS_IF
}

/* The type of a complex number's two parts; any other type is its own. */
SHARED csparse_type component_type(csparse_type type)
{
    return type == CSPARSE_C64 ? CSPARSE_F32 : type == CSPARSE_C128 ? CSPARSE_F64 : type;
}

/* Element i of an array of offsets or indices, which is I32 or I64. */
SHARED int64_t index_at(const void *array, csparse_type type, int64_t i)
{
    return type == CSPARSE_I32 ? ((const int32_t *)array)[i] : ((const int64_t *)array)[i];
}

SHARED void index_set(void *array, csparse_type type, int64_t i, int64_t value)
{
    if (type == CSPARSE_I32)
        ((int32_t *)array)[i] = (int32_t)value;
    else
        ((int64_t *)array)[i] = value;
}

SHARED int64_t index_max(csparse_type type)
{
    return type == CSPARSE_I32 ? INT32_MAX : INT64_MAX;
}

END_C

#endif
