/* The value types that the library computes in. */
#ifndef CSPARSE_OPS_COMMON_ARITHMETIC_TYPE_H
#define CSPARSE_OPS_COMMON_ARITHMETIC_TYPE_H

#include "src/base/status.h"
#include "src/base/types.h"

/* CSPARSE_UNSUPPORTED unless the type is one of them. `name` is the matrix's. */
static inline csparse_status check_arithmetic(csparse_type type, const char *name)
{
    if (component_type(type) == CSPARSE_F32 || component_type(type) == CSPARSE_F64)
        return CSPARSE_OK;
    return fail(CSPARSE_UNSUPPORTED,
                "%s has %s values, but arithmetic needs f32, f64, c64 or c128; convert them with "
                "csparse_cast",
                name, csparse_type_name(type));
}

#endif
