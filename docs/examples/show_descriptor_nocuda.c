/* Without the CUDA Toolkit, the same settings are kept, saved and loaded. */
#include "show_descriptor.h"

#include <stdio.h>

void show_descriptor(const csparse_matrix *matrix)
{
    static const char *const kinds[] = {[CSPARSE_GENERAL] = "general",
                                        [CSPARSE_SYMMETRIC] = "symmetric",
                                        [CSPARSE_HERMITIAN] = "hermitian",
                                        [CSPARSE_TRIANGULAR] = "triangular"};
    const csparse_settings settings = csparse_get_info(matrix).settings;
    printf("  settings    %s, %s, %s diagonal, base %d (a cusparseMatDescr_t needs the CUDA "
           "Toolkit)\n",
           kinds[settings.kind], settings.fill == CSPARSE_UPPER ? "upper" : "lower",
           settings.diagonal == CSPARSE_UNIT ? "unit" : "non-unit", settings.base);
}
