/* bench_spmm RAW
 *
 * Products with blocks of both orders: ours with a plan and without, and each of cuSPARSE's CSR
 * algorithms, preprocessed. With no arguments, the program only names the GPU. */
#include "bench/common/rival.h"

enum {
    ROUNDS = 3
};

static cusparseDnMatDescr_t describe(csparse_dense view)
{
    cusparseDnMatDescr_t block;
    require_cusparse(cusparseCreateDnMat(
        &block, view.rows, view.cols, view.leading, view.data, CUDA_R_64F,
        view.order == CSPARSE_ROW_MAJOR ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
    return block;
}

static void measure_cusparse(const char *name, cusparseHandle_t handle, cusparseSpMMAlg_t algorithm,
                             const csparse_matrix *A, csparse_dense x, csparse_dense y)
{
    cusparseSpMatDescr_t matrix;
    require(csparse_create_spmat_descr(&matrix, A, NULL));
    cusparseDnMatDescr_t x_block = describe(x), y_block = describe(y);
#define OPERANDS                                                                                   \
    handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, matrix,      \
        x_block, &ZERO, y_block, CUDA_R_64F, algorithm
    size_t bytes = 0;
    require_cusparse(cusparseSpMM_bufferSize(OPERANDS, &bytes));
    void *workspace = device_new(bytes);
    require_cusparse(cusparseSpMM_preprocess(OPERANDS, workspace));
    char label[96];
    snprintf(label, sizeof label, "cuSPARSE %d %s", (int)algorithm, name);
    for (int round = -1; round < ROUNDS; round++) {
        const double start = device_now();
        require_cusparse(cusparseSpMM(OPERANDS, workspace));
        if (round >= 0)
            report(label, device_now() - start);
    }
#undef OPERANDS
    require_cuda(cudaFree(workspace));
    require_cusparse(cusparseDestroyDnMat(x_block));
    require_cusparse(cusparseDestroyDnMat(y_block));
    require_cusparse(cusparseDestroySpMat(matrix));
}

static void measure_ours(const char *name, const csparse_matrix *A, csparse_dense x,
                         csparse_dense y, csparse_dense theirs)
{
    char label[96];
    snprintf(label, sizeof label, "%s, one call", name);
    csparse_plan *plan;
    require(csparse_plan_product(&plan, CSPARSE_OP_N, A, x, y, NULL));
    for (int round = -1; round < ROUNDS; round++) {
        for (int planned = 0; planned < 2; planned++) {
            const double start = device_now();
            require(planned ? csparse_plan_run(plan, &ONE, x, &ZERO, y, NULL)
                            : csparse_spmm(CSPARSE_OP_N, &ONE, A, x, &ZERO, y, NULL));
            if (round >= 0)
                report(planned ? name : label, device_now() - start);
            else
                require_close(name, y, theirs);
        }
    }
    csparse_plan_destroy(plan);
}

static void measure(cusparseHandle_t handle, const csparse_matrix *A, int columns,
                    csparse_order order)
{
    static const cusparseSpMMAlg_t algorithms[] = {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG3,
                                                   CUSPARSE_SPMM_CSR_ALG2};
    const csparse_info info = csparse_get_info(A);
    const csparse_dense x = device_block(info.cols, columns, order);
    const csparse_dense ours = device_block(info.rows, columns, order);
    const csparse_dense theirs = device_block(info.rows, columns, order);
    char name[48];
    snprintf(name, sizeof name, "%d by %s", columns,
             order == CSPARSE_ROW_MAJOR ? "rows" : "columns");
    for (size_t i = 0; i < sizeof algorithms / sizeof *algorithms; i++)
        measure_cusparse(name, handle, algorithms[i], A, x, theirs);
    measure_ours(name, A, x, ours, theirs);
    require_cuda(cudaFree(x.data));
    require_cuda(cudaFree(ours.data));
    require_cuda(cudaFree(theirs.data));
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return name_device();
    cusparseHandle_t handle;
    require_cusparse(cusparseCreate(&handle));
    csparse_matrix *A = device_matrix(raw_read(argv[1], 8));
    for (int columns = 4; columns <= 64; columns *= 4) {
        measure(handle, A, columns, CSPARSE_ROW_MAJOR);
        measure(handle, A, columns, CSPARSE_COLUMN_MAJOR);
    }
    csparse_destroy(A);
    require_cusparse(cusparseDestroy(handle));
    return 0;
}
