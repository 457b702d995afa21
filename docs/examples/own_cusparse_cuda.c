/* csparse_own_cusparse FILE
 *
 * Loads a matrix onto the GPU and hands it to cuSPARSE, which computes y = A x for x = (1, 2, ...).
 * Prints y. */
#include "check.h"

#include <csparse/cuda.h>

static void check_sparse(cusparseStatus_t status)
{
    stop_if(status != CUSPARSE_STATUS_SUCCESS, cusparseGetErrorString(status));
}

/* Plain cuSPARSE: nothing here knows where A came from. */
static void multiply(double *y, cusparseSpMatDescr_t A, double *x)
{
    const double one = 1, zero = 0;
    int64_t rows, cols, nnz;
    cusparseHandle_t handle;
    cusparseDnVecDescr_t in, out;
    check_sparse(cusparseCreate(&handle));
    check_sparse(cusparseSpMatGetSize(A, &rows, &cols, &nnz));
    check_sparse(cusparseCreateDnVec(&in, cols, x, CUDA_R_64F));
    check_sparse(cusparseCreateDnVec(&out, rows, y, CUDA_R_64F));

    size_t bytes;
    void *workspace;
    check_sparse(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, A, in,
                                         &zero, out, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT,
                                         &bytes));
    check_cuda(cudaMalloc(&workspace, bytes));
    check_sparse(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, A, in, &zero, out,
                              CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, workspace));

    check_cuda(cudaFree(workspace));
    check_sparse(cusparseDestroyDnVec(in));
    check_sparse(cusparseDestroyDnVec(out));
    check_sparse(cusparseDestroy(handle));
}

int main(int argc, char **argv)
{
    stop_if(argc != 2, "usage: csparse_own_cusparse FILE");
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.place = csparse_cuda(0, NULL);
    options.value_type = CSPARSE_F64;
    csparse_matrix *A;
    check(csparse_load(&A, argv[1], &options));

    /* No array is copied. A matrix that cuSPARSE would misread, such as a stored triangle, is
     * refused with the name of the call that fixes it. */
    cusparseSpMatDescr_t descr;
    check(csparse_create_spmat_descr(&descr, A, NULL));

    const csparse_info info = csparse_get_info(A);
    double *x = new_vector(info.cols, 0), *y = new_vector(info.rows, 0);
    for (int64_t j = 0; j < info.cols; j++)
        x[j] = (double)(j + 1);
    multiply(y, descr, x);
    print_vector(y, info.rows);

    check_cuda(cudaFree(x));
    check_cuda(cudaFree(y));
    check_sparse(cusparseDestroySpMat(descr)); /* before the matrix whose arrays it uses */
    csparse_destroy(A);
    return 0;
}
