#include "src/ops/combine/spgemm_cusparse.h"

#include "src/matrix/spmat.h"
#include "src/ops/common/entries.h"

static csparse_status check(cusparseStatus_t result)
{
    return check_cusparse(result, "multiply two matrices");
}

/* cuSPARSE loads complex scalars as aligned vectors. */
typedef struct aligned_scalar {
    _Alignas(16) uint8_t bytes[MAX_VALUE_BYTES];
} aligned_scalar;

static aligned_scalar scalar_from(const void *number, size_t size)
{
    aligned_scalar copy = {{0}};
    memcpy(copy.bytes, number, size);
    return copy;
}

/* What one try at a product holds. */
typedef struct attempt {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t left, right, result;
    cusparseSpGEMMDescr_t product;
    void *offsets, *buffers[3];
    bool lacks_resources;
} attempt;

static void release(attempt *a)
{
    const cusparseSpMatDescr_t matrices[] = {a->left, a->right, a->result};
    for (size_t i = 0; i < COUNT_OF(matrices); i++)
        if (matrices[i])
            (void)cusparseDestroySpMat(matrices[i]);
    if (a->product)
        (void)cusparseSpGEMM_destroyDescr(a->product);
    for (size_t i = 0; i < COUNT_OF(a->buffers); i++)
        device_free(a->buffers[i]);
    device_free(a->offsets);
    *a = (attempt){.handle = a->handle};
}

static size_t offset_bytes(const combination *c)
{
    return (size_t)array_bytes(&c->result, ARRAY_OFFSETS);
}

/* The result takes over the offsets, which cuSPARSE needs before the count is known. */
static csparse_status allocate_result(csparse_matrix **out, attempt *a, const combination *c,
                                      int64_t nnz)
{
    csparse_info info = c->result;
    info.nnz = nnz;
    TRY(matrix_allocate(out, &info, c->place));
    void *unused = (*out)->offsets;
    (*out)->offsets = a->offsets;
    a->offsets = unused;
    return CSPARSE_OK;
}

static csparse_status describe_lines(cusparseSpMatDescr_t *out, const csparse_matrix *m,
                                     cudaDataType type)
{
    const cusparseIndexType_t width =
        m->index_type == CSPARSE_I32 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
    const int64_t lines = matrix_lines(m);
    return check(cusparseCreateCsr(out, lines, m->rows + m->cols - lines, m->nnz, m->offsets,
                                   m->indices, m->values, width, width, CUSPARSE_INDEX_BASE_ZERO,
                                   type));
}

static csparse_status check_step(attempt *a, cusparseStatus_t result)
{
    a->lacks_resources = result == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
    return check(result);
}

static csparse_status multiply(csparse_matrix **out, attempt *a, const combination *c,
                               cusparseSpGEMMAlg_t algorithm)
{
    const float chunk_fraction = 0.05F; /* of the terms, that ALG3 holds at a time */
    const aligned_scalar zero = {{0}};
    const aligned_scalar one = component_type(c->result.value_type) == CSPARSE_F32
                                   ? scalar_from(&(float){1}, sizeof(float))
                                   : scalar_from(&(double){1}, sizeof(double));
    cudaDataType type;
    (void)cuda_type_of(&type, c->result.value_type);
    TRY(device_allocate(&a->offsets, offset_bytes(c)));
    const csparse_matrix empty = {.rows = c->result.rows,
                                  .cols = c->result.cols,
                                  .layout = c->result.layout,
                                  .index_type = c->result.index_type,
                                  .offsets = a->offsets};
    TRY(describe_lines(&a->left, c->left, type));
    TRY(describe_lines(&a->right, c->right, type));
    TRY(describe_lines(&a->result, &empty, type));
    TRY(check(cusparseSpGEMM_createDescr(&a->product)));

#define OPERANDS                                                                                   \
    a->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a->left,  \
        a->right, &zero, a->result, type, algorithm, a->product
    size_t bytes[COUNT_OF(a->buffers)] = {0};
    TRY(check_step(a, cusparseSpGEMM_workEstimation(OPERANDS, &bytes[0], NULL)));
    TRY(device_allocate(&a->buffers[0], bytes[0]));
    TRY(check_step(a, cusparseSpGEMM_workEstimation(OPERANDS, &bytes[0], a->buffers[0])));
    if (algorithm == CUSPARSE_SPGEMM_ALG1) {
        TRY(check_step(a, cusparseSpGEMM_compute(OPERANDS, &bytes[1], NULL)));
    } else {
        TRY(check_step(
            a, cusparseSpGEMM_estimateMemory(OPERANDS, chunk_fraction, &bytes[2], NULL, NULL)));
        TRY(device_allocate(&a->buffers[2], bytes[2]));
        TRY(check_step(a, cusparseSpGEMM_estimateMemory(OPERANDS, chunk_fraction, &bytes[2],
                                                        a->buffers[2], &bytes[1])));
        device_free(a->buffers[2]);
        a->buffers[2] = NULL;
    }
    TRY(device_allocate(&a->buffers[1], bytes[1]));
    TRY(check_step(a, cusparseSpGEMM_compute(OPERANDS, &bytes[1], a->buffers[1])));

    int64_t rows, cols, nnz;
    TRY(check(cusparseSpMatGetSize(a->result, &rows, &cols, &nnz)));
    TRY(allocate_result(out, a, c, nnz));
    TRY(check(cusparseCsrSetPointers(a->result, (*out)->offsets, (*out)->indices, (*out)->values)));
    return check(cusparseSpGEMM_copy(OPERANDS));
#undef OPERANDS
}

/* Each algorithm is slower than the one before, and needs less memory. */
static csparse_status multiply_somehow(csparse_matrix **out, attempt *a, const combination *c)
{
    static const cusparseSpGEMMAlg_t algorithms[] = {CUSPARSE_SPGEMM_ALG1, CUSPARSE_SPGEMM_ALG2,
                                                     CUSPARSE_SPGEMM_ALG3};
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        const csparse_status status = multiply(out, a, c, algorithms[i]);
        if (*out || !(a->lacks_resources || status == CSPARSE_OUT_OF_MEMORY))
            return status;
        release(a);
    }
    return CSPARSE_OK;
}

csparse_status spgemm_cusparse(csparse_matrix **out, const combination *c)
{
    attempt a = {0};
    *out = NULL;
    TRY(check(cusparseCreate(&a.handle)));
    csparse_status status = check(cusparseSetStream(a.handle, c->place.stream));
    if (status == CSPARSE_OK)
        status = multiply_somehow(out, &a, c);
    release(&a);
    (void)cusparseDestroy(a.handle);
    return status;
}
