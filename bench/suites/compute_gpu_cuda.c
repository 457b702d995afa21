/* bench_compute_gpu RAW FIRST_LEFT_ROW
 *
 * The seconds that each operation which makes or changes a matrix takes on the GPU, after a first
 * run; and cuSPARSE's, where it has the operation. Both allocate their result and their workspace.
 * The operands are those of operands.py. With no arguments, the program only names the GPU. */
#include "bench/common/rival.h"

enum {
    ROUNDS = 3
};

static cusparseHandle_t handle;

typedef struct pair {
    csparse_matrix *A, *B;
    csparse_dense list, other_list; /* of indices, or of factors */
} pair;

typedef csparse_status (*our_call)(csparse_matrix **out, const pair *p);

/* Gives arrays from cudaMalloc, or none if cuSPARSE lacks the resources. */
typedef csparse_arrays (*their_call)(const pair *p);

static csparse_arrays new_offsets(int64_t rows, int64_t cols)
{
    return (csparse_arrays){rows,
                            cols,
                            0,
                            device_new((size_t)(rows + 1) * sizeof(int32_t)),
                            NULL,
                            NULL,
                            CSPARSE_I32,
                            CSPARSE_I32,
                            CSPARSE_F64,
                            0,
                            csparse_cuda(0, NULL)};
}

static void add_entries(csparse_arrays *c, int64_t nnz)
{
    c->nnz = nnz;
    c->indices = device_new((size_t)nnz * sizeof(int32_t));
    c->values = device_new((size_t)nnz * sizeof(double));
}

static void free_arrays(csparse_arrays c)
{
    require_cuda(cudaFree((void *)c.offsets));
    require_cuda(cudaFree((void *)c.indices));
    require_cuda(cudaFree((void *)c.values));
}

static csparse_status transpose(csparse_matrix **out, const pair *p)
{
    return csparse_transpose(out, p->A, CSPARSE_OP_T, NULL);
}

static csparse_arrays their_transpose(const pair *p)
{
    const csparse_arrays a = csparse_get_arrays(p->A);
    csparse_arrays c = new_offsets(a.cols, a.rows);
    add_entries(&c, a.nnz);
#define OPERANDS                                                                                   \
    handle, (int)a.rows, (int)a.cols, (int)a.nnz, a.values, a.offsets, a.indices,                  \
        (void *)c.values, (int *)c.offsets, (int *)c.indices, CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, \
        CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1
    size_t bytes = 0;
    require_cusparse(cusparseCsr2cscEx2_bufferSize(OPERANDS, &bytes));
    void *workspace = device_new(bytes);
    require_cusparse(cusparseCsr2cscEx2(OPERANDS, workspace));
#undef OPERANDS
    require_cuda(cudaFree(workspace));
    return c;
}

static csparse_status add(csparse_matrix **out, const pair *p)
{
    return csparse_add(out, &ONE, p->A, &ONE, p->B, NULL);
}

static csparse_arrays their_add(const pair *p)
{
    const csparse_arrays a = csparse_get_arrays(p->A), b = csparse_get_arrays(p->B);
    csparse_arrays c = new_offsets(a.rows, a.cols);
    cusparseMatDescr_t general = csparse_mat_descr(p->A);
#define OPERANDS                                                                                   \
    handle, (int)a.rows, (int)a.cols, &ONE, general, (int)a.nnz, a.values, a.offsets, a.indices,   \
        &ONE, general, (int)b.nnz, b.values, b.offsets, b.indices, general, (double *)c.values,    \
        (int *)c.offsets, (int *)c.indices
    size_t bytes = 0;
    int nnz = 0;
    require_cusparse(cusparseDcsrgeam2_bufferSizeExt(OPERANDS, &bytes));
    void *workspace = device_new(bytes);
    require_cusparse(cusparseXcsrgeam2Nnz(handle, (int)a.rows, (int)a.cols, general, (int)a.nnz,
                                          a.offsets, a.indices, general, (int)b.nnz, b.offsets,
                                          b.indices, general, (int *)c.offsets, &nnz, workspace));
    add_entries(&c, nnz);
    require_cusparse(cusparseDcsrgeam2(OPERANDS, workspace));
#undef OPERANDS
    require_cuda(cudaFree(workspace));
    return c;
}

static csparse_status multiply(csparse_matrix **out, const pair *p)
{
    return csparse_spgemm(out, p->A, p->B, NULL);
}

static csparse_arrays their_multiply(const pair *p)
{
    csparse_arrays c = new_offsets(csparse_get_info(p->A).rows, csparse_get_info(p->B).cols);
    cusparseSpMatDescr_t left, right, result;
    cusparseSpGEMMDescr_t product;
    require(csparse_create_spmat_descr(&left, p->A, NULL));
    require(csparse_create_spmat_descr(&right, p->B, NULL));
    require_cusparse(cusparseCreateCsr(&result, c.rows, c.cols, 0, (void *)c.offsets, NULL, NULL,
                                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                       CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    require_cusparse(cusparseSpGEMM_createDescr(&product));
#define OPERANDS                                                                                   \
    handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, left, right, \
        &ZERO, result, CUDA_R_64F, CUSPARSE_SPGEMM_DEFAULT, product
    size_t bytes[2] = {0};
    require_cusparse(cusparseSpGEMM_workEstimation(OPERANDS, &bytes[0], NULL));
    void *buffers[2] = {device_new(bytes[0])};
    cusparseStatus_t status = cusparseSpGEMM_workEstimation(OPERANDS, &bytes[0], buffers[0]);
    if (status == CUSPARSE_STATUS_SUCCESS)
        status = cusparseSpGEMM_compute(OPERANDS, &bytes[1], NULL);
    if (status == CUSPARSE_STATUS_SUCCESS && cudaMalloc(&buffers[1], bytes[1]) != cudaSuccess) {
        (void)cudaGetLastError();
        status = CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
    }
    if (status == CUSPARSE_STATUS_SUCCESS)
        status = cusparseSpGEMM_compute(OPERANDS, &bytes[1], buffers[1]);
    if (status != CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) {
        require_cusparse(status);
        require_cusparse(cusparseSpMatGetSize(result, &c.rows, &c.cols, &c.nnz));
        add_entries(&c, c.nnz);
        require_cusparse(
            cusparseCsrSetPointers(result, (void *)c.offsets, (void *)c.indices, (void *)c.values));
        require_cusparse(cusparseSpGEMM_copy(OPERANDS));
    }
#undef OPERANDS
    require_cuda(cudaFree(buffers[0]));
    require_cuda(cudaFree(buffers[1]));
    require_cusparse(cusparseSpGEMM_destroyDescr(product));
    require_cusparse(cusparseDestroySpMat(left));
    require_cusparse(cusparseDestroySpMat(right));
    require_cusparse(cusparseDestroySpMat(result));
    return c;
}

static csparse_status half_of_rows(csparse_matrix **out, const pair *p)
{
    const csparse_info a = csparse_get_info(p->A);
    return csparse_slice(out, p->A, a.rows / 4, a.rows / 4 + a.rows / 2, 0, a.cols, NULL);
}

static csparse_status select_rows(csparse_matrix **out, const pair *p)
{
    return csparse_select(out, p->A, &p->list, NULL, NULL);
}

static csparse_status select_both(csparse_matrix **out, const pair *p)
{
    return csparse_select(out, p->A, &p->list, &p->other_list, NULL);
}

static csparse_status stack(csparse_matrix **out, const pair *p)
{
    return csparse_stack(out, (const csparse_matrix *[]){p->A, p->B}, 2, 1, NULL);
}

static csparse_status scale(csparse_matrix **out, const pair *p)
{
    *out = NULL;
    return csparse_scale(p->A, &p->list, &p->other_list, NULL);
}

static csparse_status zero_rows(csparse_matrix **out, const pair *p)
{
    *out = NULL;
    return csparse_zero_rows(p->A, p->list, &ZERO, NULL);
}

static csparse_status symmetry(csparse_matrix **out, const pair *p)
{
    int flags;
    *out = NULL;
    return csparse_symmetry(&flags, p->A, 0, NULL);
}

static void require_same(const char *name, const csparse_matrix *ours, csparse_arrays arrays)
{
    csparse_matrix *theirs;
    require(csparse_csr_borrow(&theirs, &arrays, NULL, NULL));
    if (csparse_get_info(ours).nnz != arrays.nnz)
        die(name, "the count of entries differs from cuSPARSE's");
    const csparse_dense x = device_vector(arrays.cols), y = device_vector(arrays.rows);
    const csparse_dense their_y = device_vector(arrays.rows);
    require(csparse_spmv(CSPARSE_OP_N, &ONE, ours, x, &ZERO, y, NULL));
    require(csparse_spmv(CSPARSE_OP_N, &ONE, theirs, x, &ZERO, their_y, NULL));
    require_close(name, y, their_y);
    require_cuda(cudaFree(x.data));
    require_cuda(cudaFree(y.data));
    require_cuda(cudaFree(their_y.data));
    csparse_destroy(theirs);
}

static void measure(const char *name, our_call ours, their_call theirs, pair p)
{
    char label[64];
    snprintf(label, sizeof label, "cuSPARSE %s", name);
    for (int round = -1; round < ROUNDS; round++) {
        csparse_matrix *result;
        const double start = device_now();
        require(ours(&result, &p));
        const double between = device_now();
        const csparse_arrays arrays = theirs ? theirs(&p) : (csparse_arrays){0};
        if (round >= 0 && arrays.values)
            report(label, device_now() - between);
        if (round >= 0)
            report(name, between - start);
        else if (arrays.values)
            require_same(name, result, arrays);
        free_arrays(arrays);
        csparse_destroy(result);
    }
}

/* (first + i * step) % limit for each i below `count`. Release the data with cudaFree. */
static csparse_dense index_list(int64_t count, int64_t first, int64_t step, int64_t limit)
{
    const size_t bytes = (size_t)count * sizeof(int32_t);
    int32_t *host = huge_pages(bytes), *list = device_new(bytes);
    for (int64_t i = 0; i < count; i++)
        host[i] = (int32_t)((first + i * step) % limit);
    require_cuda(cudaMemcpy(list, host, bytes, cudaMemcpyDefault));
    free(host);
    return csparse_vector(CSPARSE_I32, list, count, csparse_cuda(0, NULL));
}

static void measure_listed(const char *name, our_call call, pair p)
{
    measure(name, call, NULL, p);
    require_cuda(cudaFree(p.list.data));
    require_cuda(cudaFree(p.other_list.data));
}

static void measure_arithmetic(csparse_matrix *A, int64_t first_left_row)
{
    const csparse_info a = csparse_get_info(A);
    const csparse_dense moved_down = index_list(a.rows, a.rows - 1, 1, a.rows);
    pair p = {.A = A};
    require(csparse_select(&p.B, A, &moved_down, NULL, NULL));
    require_cuda(cudaFree(moved_down.data));
    measure("add", add, their_add, p);
    measure("stack", stack, NULL, p);
    csparse_destroy(p.B);

    require(csparse_slice(&p.A, A, first_left_row, a.rows, 0, a.cols, NULL));
    require(csparse_transpose(&p.B, A, a.rows == a.cols ? CSPARSE_OP_N : CSPARSE_OP_T, NULL));
    measure("spgemm", multiply, their_multiply, p);
    csparse_destroy(p.A);
    csparse_destroy(p.B);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return name_device();
    require_cusparse(cusparseCreate(&handle));
    csparse_matrix *A = device_matrix(raw_read(argv[1], 8));
    const int64_t rows = csparse_get_info(A).rows, cols = csparse_get_info(A).cols;
    const int64_t prime = INT32_MAX; /* a step that permutes */
    measure("CSR to CSC", transpose, their_transpose, (pair){.A = A});
    measure("half of the rows", half_of_rows, NULL, (pair){.A = A});
    measure_arithmetic(A, strtoll(argv[2], NULL, 10));
    if (rows == cols)
        measure("symmetry", symmetry, NULL, (pair){.A = A});
    measure_listed("permute rows", select_rows,
                   (pair){.A = A, .list = index_list(rows, 0, prime, rows)});
    measure_listed(
        "permute both", select_both,
        (pair){A, NULL, index_list(rows, 0, prime, rows), index_list(cols, 0, prime, cols)});
    measure_listed("scale", scale, (pair){A, NULL, device_vector(rows), device_vector(cols)});
    measure_listed("zero rows", zero_rows,
                   (pair){.A = A, .list = index_list(rows / 10, 0, 10, rows)});
    csparse_destroy(A);
    require_cusparse(cusparseDestroy(handle));
    return 0;
}
