/* Turning elements between big-endian and the little-endian order of the host. */
#ifndef CSPARSE_FORMATS_COMMON_BYTE_ORDER_H
#define CSPARSE_FORMATS_COMMON_BYTE_ORDER_H

#include "src/base/types.h"

/* In place. The two parts of a complex number stay where they are. */
void swap_bytes(void *elements, csparse_type type, int64_t count);

#endif
