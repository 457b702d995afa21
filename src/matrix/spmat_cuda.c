#include "src/matrix/spmat.h"

#include "src/base/arithmetic.h"

#include <csparse/cuda.h>

cusparseMatDescr_t csparse_mat_descr(const csparse_matrix *matrix)
{
    return matrix ? matrix->descr : NULL;
}

bool cuda_type_of(cudaDataType *out, csparse_type type)
{
    static const struct {
        csparse_type ours;
        cudaDataType theirs;
    } pairs[] = {{CSPARSE_I8, CUDA_R_8I},   {CSPARSE_F16, CUDA_R_16F}, {CSPARSE_BF16, CUDA_R_16BF},
                 {CSPARSE_F32, CUDA_R_32F}, {CSPARSE_F64, CUDA_R_64F}, {CSPARSE_C64, CUDA_C_32F},
                 {CSPARSE_C128, CUDA_C_64F}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (pairs[i].ours == type) {
            *out = pairs[i].theirs;
            return true;
        }
    }
    return false;
}

/* cuSPARSE prints when it refuses, and says nothing when it misreads, so we check first. */
static csparse_status check_generic(const csparse_matrix *matrix, const csparse_info *info,
                                    void *stream)
{
    if (!on_device(matrix->place))
        return fail(CSPARSE_UNSUPPORTED,
                    "the matrix is on the host; put it on a device with csparse_copy");
    if (info->settings.kind != CSPARSE_GENERAL)
        return fail(CSPARSE_UNSUPPORTED, "cuSPARSE's generic API would take the stored triangle "
                                         "for a general matrix; make one with csparse_expand");
    if (info->offset_type != info->index_type)
        return fail(CSPARSE_UNSUPPORTED, "cuSPARSE takes no i64 offsets with i32 indices; give "
                                         "them one width with csparse_cast");
    if (multiply_saturated(info->rows, info->cols) == INT64_MAX)
        return fail(CSPARSE_UNSUPPORTED, "cuSPARSE takes no matrix whose rows x cols passes 2^63");
    if ((uintptr_t)matrix->values % element_size(info->value_type) != 0)
        return fail(CSPARSE_UNSUPPORTED,
                    "cuSPARSE needs %s values aligned to %zu bytes; csparse_copy aligns them",
                    csparse_type_name(info->value_type), type_size(info->value_type));
    bool canonical;
    TRY(matrix_is_canonical(&canonical, matrix, stream));
    if (!canonical)
        return fail(CSPARSE_UNSUPPORTED, "the indices are unsorted or repeated, which cuSPARSE "
                                         "does not allow for; fix them with csparse_canonicalize");
    return CSPARSE_OK;
}

csparse_status csparse_create_spmat_descr(cusparseSpMatDescr_t *out, const csparse_matrix *matrix,
                                          void *stream)
{
    REQUIRE(out);
    *out = NULL;
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    cudaDataType values;
    if (!cuda_type_of(&values, info.value_type))
        return fail(CSPARSE_UNSUPPORTED,
                    "cuSPARSE does not compute with %s values; convert them with csparse_cast",
                    csparse_type_name(info.value_type));
    TRY(check_generic(matrix, &info, stream));
    const cusparseIndexType_t width =
        info.index_type == CSPARSE_I32 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
    return check_cusparse((info.layout == CSPARSE_CSR ? cusparseCreateCsr : cusparseCreateCsc)(
                              out, info.rows, info.cols, info.nnz, matrix->offsets, matrix->indices,
                              matrix->values, width, width, cusparseGetMatIndexBase(matrix->descr),
                              values),
                          "create a sparse matrix descriptor");
}
