/* Sums and products of two sparse matrices. combine.c checks and tidies the operands, and the
 * engines see only lines: a CSC matrix is the CSR of its transpose, and (A B)' = B' A'. */
#ifndef CSPARSE_OPS_COMBINE_COMBINE_H
#define CSPARSE_OPS_COMBINE_COMBINE_H

#include "src/matrix/matrix.h"

BEGIN_C

/* Line i of a sum is alpha left(i, :) + beta right(i, :), and of a product left(i, :) right. */
typedef struct combination {
    const csparse_matrix *left, *right; /* general and canonical, in the result's layout */
    const void *alpha, *beta;           /* NULL for a product */
    csparse_info result;                /* with no nnz yet, and types that may have to widen */
    csparse_place place;
} combination;

csparse_status add_host(csparse_matrix **out, const combination *c);
csparse_status spgemm_host(csparse_matrix **out, const combination *c);

/* On the current device. *out is NULL at the start. */
csparse_status add_device(csparse_matrix **out, const combination *c);
csparse_status spgemm_device(csparse_matrix **out, const combination *c);

END_C

#endif
