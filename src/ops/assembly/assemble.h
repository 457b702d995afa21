/* Triplets to a compressed matrix, on the host. */
#ifndef CSPARSE_OPS_ASSEMBLY_ASSEMBLE_H
#define CSPARSE_OPS_ASSEMBLY_ASSEMBLE_H

#include "src/matrix/matrix.h"

BEGIN_C

/* Makes a canonical host matrix with the shape, layout, types and settings of `info` from info->nnz
 * triplets in any order, which it leaves alone. Rows and columns have info's index type and base
 * and must be in range. Duplicates add up in the order given; an integer sum that does not fit
 * gives CSPARSE_OVER_LIMIT. `threads` is a request, as for cpu_threads. */
csparse_status assemble_host(csparse_matrix **out, const csparse_info *info, const void *rows,
                             const void *cols, const void *values, int threads);

END_C

#endif
