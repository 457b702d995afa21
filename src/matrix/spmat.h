/* Matrices in the terms of cuSPARSE's generic API. */
#ifndef CSPARSE_MATRIX_SPMAT_H
#define CSPARSE_MATRIX_SPMAT_H

#include "src/device/check.h"
#include "src/matrix/matrix.h"

BEGIN_C

/* False if cuSPARSE has no such value type. */
bool cuda_type_of(cudaDataType *out, csparse_type type);

END_C

#endif
