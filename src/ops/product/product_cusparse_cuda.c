#include "src/ops/product/product_cusparse.h"

#include "src/base/arithmetic.h"
#include "src/device/toolkit.h"

#include <csparse/cuda.h>

#include <string.h>

enum {
    SAFE_ALIGNMENT = 16,   /* SpMM faults on less */
    MOST_COLUMNS = 1 << 16 /* SpMM's grid is limited, and it prints when it is passed */
};

/* cuSPARSE has been wrong near 2^31 entries and past them. */
#define MOST_ENTRIES (INT32_MAX - ((int64_t)1 << 24))

static bool is_aligned(const void *data, size_t alignment)
{
    return (uintptr_t)data % alignment == 0;
}

csparse_status cusparse_product_suits(bool *out, const csparse_matrix *m, csparse_dense x,
                                      csparse_dense y, void *stream)
{
    const bool views_suit = x.cols == 1 ? row_step(x) == 1 && row_step(y) == 1
                                        : x.order == y.order && x.cols <= MOST_COLUMNS &&
                                              max_i64(x.leading, y.leading) <= INT32_MAX;
    *out = false;
    if (!views_suit || m->value_type != x.type || m->nnz == 0 ||
        max_i64(m->nnz, max_i64(m->rows, m->cols)) > MOST_ENTRIES ||
        m->offset_type != m->index_type || descriptor_get(m->descr).kind != CSPARSE_GENERAL ||
        !is_aligned(m->offsets, SAFE_ALIGNMENT) || !is_aligned(m->indices, SAFE_ALIGNMENT) ||
        !is_aligned(m->values, SAFE_ALIGNMENT))
        return CSPARSE_OK;
    return matrix_is_canonical(out, m, stream);
}

bool cusparse_product_takes(csparse_dense x, csparse_dense y)
{
    const size_t alignment =
        x.cols == 1 ? max_size(element_size(x.type), TOOLKIT_SPMV_ALIGNMENT) : SAFE_ALIGNMENT;
    return is_aligned(x.data, alignment) && is_aligned(y.data, alignment);
}

static cusparseSpMVAlg_t vector_algorithm(const cusparse_product *p)
{
    return p->fixed_order ? CUSPARSE_SPMV_CSR_ALG2 : CUSPARSE_SPMV_ALG_DEFAULT;
}

static cusparseStatus_t describe_block(cusparseDnMatDescr_t *out, csparse_dense view, void *data,
                                       cudaDataType type)
{
    return cusparseCreateDnMat(out, view.rows, view.cols, view.leading, data, type,
                               view.order == CSPARSE_ROW_MAJOR ? CUSPARSE_ORDER_ROW
                                                               : CUSPARSE_ORDER_COL);
}

csparse_status cusparse_product_prepare(cusparse_product *p, const csparse_matrix *matrix,
                                        csparse_op op, csparse_dense x, csparse_dense y,
                                        bool fixed_order, bool once, void *stream)
{
    static const char doing[] = "prepare a product";
    p->op = op == CSPARSE_OP_N   ? CUSPARSE_OPERATION_NON_TRANSPOSE
            : op == CSPARSE_OP_T ? CUSPARSE_OPERATION_TRANSPOSE
                                 : CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
    p->fixed_order = fixed_order;
    (void)cuda_type_of(&p->type, matrix->value_type);
    TRY(check_cusparse(cusparseCreate(&p->handle), doing));
    TRY(check_cusparse(cusparseSetStream(p->handle, stream), doing));
    TRY(csparse_create_spmat_descr(&p->matrix, matrix, stream));

    /* The descriptors need some address until a run gives them theirs; nothing reads it. */
    void *any = matrix->values;
    /* The workspace must serve any scalars, and SpMM asks for none if they are zero. */
    _Alignas(16) double ordinary[2] = {0.3};
    if (component_type(matrix->value_type) == CSPARSE_F32)
        memcpy(ordinary, (const float[2]){0.3F, 0}, 2 * sizeof(float));
    if (x.cols > 1) {
        TRY(check_cusparse(describe_block(&p->x_block, x, any, p->type), doing));
        TRY(check_cusparse(describe_block(&p->y_block, y, any, p->type), doing));
        TRY(check_cusparse(
            cusparseSpMM_bufferSize(p->handle, p->op, CUSPARSE_OPERATION_NON_TRANSPOSE, ordinary,
                                    p->matrix, p->x_block, ordinary, p->y_block, p->type,
                                    CUSPARSE_SPMM_ALG_DEFAULT, &p->workspace_bytes),
            doing));
        return device_allocate(&p->workspace, p->workspace_bytes);
    }
    TRY(check_cusparse(cusparseCreateDnVec(&p->x_vector, x.rows, any, p->type), doing));
    TRY(check_cusparse(cusparseCreateDnVec(&p->y_vector, y.rows, any, p->type), doing));
    TRY(check_cusparse(cusparseSpMV_bufferSize(p->handle, p->op, ordinary, p->matrix, p->x_vector,
                                               ordinary, p->y_vector, p->type, vector_algorithm(p),
                                               &p->workspace_bytes),
                       doing));
    TRY(device_allocate(&p->workspace, p->workspace_bytes));
    if (once)
        return CSPARSE_OK;
    /* With beta one, nothing is written through the stand-in address, whatever the analysis does.
     */
    const _Alignas(16) double zero[2] = {0};
    _Alignas(16) double one[2] = {1};
    if (component_type(matrix->value_type) == CSPARSE_F32)
        memcpy(one, (const float[2]){1, 0}, 2 * sizeof(float));
    return check_cusparse(toolkit_spmv_preprocess(p->handle, p->op, zero, p->matrix, p->x_vector,
                                                  one, p->y_vector, p->type, vector_algorithm(p),
                                                  p->workspace),
                          doing);
}

csparse_status cusparse_product_run(const cusparse_product *p, const void *alpha, csparse_dense x,
                                    const void *beta, csparse_dense y, void *stream)
{
    static const char doing[] = "multiply";
    _Alignas(16) double a[2], b[2]; /* cuSPARSE loads complex scalars as aligned vectors */
    memcpy(a, alpha, type_size(x.type));
    memcpy(b, beta, type_size(x.type));
    TRY(check_cusparse(cusparseSetStream(p->handle, stream), doing));
    if (p->x_block) {
        TRY(check_cusparse(cusparseDnMatSetValues(p->x_block, x.data), doing));
        TRY(check_cusparse(cusparseDnMatSetValues(p->y_block, y.data), doing));
        return check_cusparse(cusparseSpMM(p->handle, p->op, CUSPARSE_OPERATION_NON_TRANSPOSE, a,
                                           p->matrix, p->x_block, b, p->y_block, p->type,
                                           CUSPARSE_SPMM_ALG_DEFAULT, p->workspace),
                              doing);
    }
    TRY(check_cusparse(cusparseDnVecSetValues(p->x_vector, x.data), doing));
    TRY(check_cusparse(cusparseDnVecSetValues(p->y_vector, y.data), doing));
    return check_cusparse(cusparseSpMV(p->handle, p->op, a, p->matrix, p->x_vector, b, p->y_vector,
                                       p->type, vector_algorithm(p), p->workspace),
                          doing);
}

void cusparse_product_release(cusparse_product *p)
{
    device_free(p->workspace);
    if (p->x_vector)
        (void)cusparseDestroyDnVec(p->x_vector);
    if (p->y_vector)
        (void)cusparseDestroyDnVec(p->y_vector);
    if (p->x_block)
        (void)cusparseDestroyDnMat(p->x_block);
    if (p->y_block)
        (void)cusparseDestroyDnMat(p->y_block);
    if (p->matrix)
        (void)cusparseDestroySpMat(p->matrix);
    if (p->handle)
        (void)cusparseDestroy(p->handle);
    *p = (cusparse_product){0};
}
