/* A sparse product with short rows, on the current device. */
#ifndef CSPARSE_OPS_COMBINE_SPGEMM_SHORT_ROWS_CUH
#define CSPARSE_OPS_COMBINE_SPGEMM_SHORT_ROWS_CUH

#include "src/ops/combine/combine.h"

/* Leaves *out alone if a row is too long for it. */
csparse_status multiply_short_rows(csparse_matrix **out, const combination &c);

#endif
