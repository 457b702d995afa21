/* With the CUDA Toolkit, the settings are read back through cuSPARSE itself. That needs no GPU. */
#include "show_descriptor.h"

#include <csparse/cuda.h>

#include <stdio.h>

void show_descriptor(const csparse_matrix *matrix)
{
    static const char *const types[] = {[CUSPARSE_MATRIX_TYPE_GENERAL] = "general",
                                        [CUSPARSE_MATRIX_TYPE_SYMMETRIC] = "symmetric",
                                        [CUSPARSE_MATRIX_TYPE_HERMITIAN] = "hermitian",
                                        [CUSPARSE_MATRIX_TYPE_TRIANGULAR] = "triangular"};
    cusparseMatDescr_t descr = csparse_mat_descr(matrix);
    printf("  descriptor  cusparseMatDescr_t %p: %s, %s, %s diagonal, base %d\n", (void *)descr,
           types[cusparseGetMatType(descr)],
           cusparseGetMatFillMode(descr) == CUSPARSE_FILL_MODE_UPPER ? "upper" : "lower",
           cusparseGetMatDiagType(descr) == CUSPARSE_DIAG_TYPE_UNIT ? "unit" : "non-unit",
           cusparseGetMatIndexBase(descr) == CUSPARSE_INDEX_BASE_ONE);
}
