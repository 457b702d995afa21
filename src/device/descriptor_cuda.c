#include "src/device/descriptor.h"

#include "src/device/check.h"

csparse_status descriptor_create(descriptor **out)
{
    *out = NULL;
    return check_cusparse(cusparseCreateMatDescr(out), "create a matrix descriptor");
}

void descriptor_destroy(descriptor *descr)
{
    if (descr)
        (void)cusparseDestroyMatDescr(descr);
}

/* Our numbers are frozen and cuSPARSE's are not ours to freeze, so they are mapped by name. */
static const cusparseMatrixType_t matrix_types[] = {
    [CSPARSE_GENERAL] = CUSPARSE_MATRIX_TYPE_GENERAL,
    [CSPARSE_SYMMETRIC] = CUSPARSE_MATRIX_TYPE_SYMMETRIC,
    [CSPARSE_HERMITIAN] = CUSPARSE_MATRIX_TYPE_HERMITIAN,
    [CSPARSE_TRIANGULAR] = CUSPARSE_MATRIX_TYPE_TRIANGULAR,
};

csparse_settings descriptor_get(descriptor *descr)
{
    /* A type that is not in the table runs off its end, to a kind that validation refuses. */
    size_t kind = 0;
    while (kind < COUNT_OF(matrix_types) && matrix_types[kind] != cusparseGetMatType(descr))
        kind++;
    return (csparse_settings){
        (csparse_kind)kind,
        cusparseGetMatFillMode(descr) == CUSPARSE_FILL_MODE_UPPER ? CSPARSE_UPPER : CSPARSE_LOWER,
        cusparseGetMatDiagType(descr) == CUSPARSE_DIAG_TYPE_UNIT ? CSPARSE_UNIT : CSPARSE_NON_UNIT,
        cusparseGetMatIndexBase(descr) == CUSPARSE_INDEX_BASE_ONE,
    };
}

void descriptor_set(descriptor *descr, csparse_settings settings)
{
    const bool upper = settings.fill == CSPARSE_UPPER, unit = settings.diagonal == CSPARSE_UNIT;
    (void)cusparseSetMatType(descr, matrix_types[settings.kind]);
    (void)cusparseSetMatFillMode(descr,
                                 upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER);
    (void)cusparseSetMatDiagType(descr,
                                 unit ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT);
    (void)cusparseSetMatIndexBase(descr, settings.base ? CUSPARSE_INDEX_BASE_ONE
                                                       : CUSPARSE_INDEX_BASE_ZERO);
}
