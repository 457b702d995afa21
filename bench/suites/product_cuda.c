/* bench_product ENTRIES FILE...
 *
 * A plan's product against cuSPARSE's CSR algorithms, in f64, for each file. A matrix with fewer
 * entries is repeated along the diagonal until it has that many. Samples are named by the file's
 * place in the list. With no arguments, the program only names the GPU. */
#include "bench/common/device.h"
#include "bench/common/raw.h"
#include "src/device/toolkit.h"

#include <csparse/cuda.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 5
#define RUNS_PER_ROUND 10

static const double one = 1, zero = 0;

static void require_cusparse(cusparseStatus_t status)
{
    if (status != CUSPARSE_STATUS_SUCCESS)
        die("cuSPARSE", cusparseGetErrorString(status));
}

static void report_timing(int file, const char *name, double value)
{
    char full[160];
    snprintf(full, sizeof full, "%d %s", file, name);
    report(full, value);
}

/* NULL for a complex matrix. */
static csparse_matrix *load_tiled(const char *path, int64_t entries)
{
    csparse_info info;
    require(csparse_peek(&info, path, NULL));
    if (info.value_type == CSPARSE_C128)
        return NULL;
    const raw_matrix raw = raw_tiled(path, entries);
    csparse_matrix *tile = raw_borrow(&raw), *tiled;
    require(csparse_copy(&tiled, tile, csparse_cuda(0, NULL)));
    csparse_destroy(tile);
    free(raw.block);
    return tiled;
}

typedef struct rival {
    cusparseSpMVAlg_t algorithm;
    cusparseSpMatDescr_t matrix;
    void *workspace;
} rival;

typedef struct contest {
    cusparseHandle_t handle;
    csparse_dense x, y;
    cusparseDnVecDescr_t x_vector, y_vector;
    rival rivals[2];
    csparse_plan *plan;
} contest;

static void prepare_rival(contest *c, rival *r, const csparse_matrix *A)
{
    const cusparseOperation_t op = CUSPARSE_OPERATION_NON_TRANSPOSE;
    size_t bytes = 0;
    require(csparse_create_spmat_descr(&r->matrix, A, NULL));
    require_cusparse(cusparseSpMV_bufferSize(c->handle, op, &one, r->matrix, c->x_vector, &zero,
                                             c->y_vector, CUDA_R_64F, r->algorithm, &bytes));
    require_cuda(cudaMalloc(&r->workspace, bytes + 1));
    require_cusparse(toolkit_spmv_preprocess(c->handle, op, &one, r->matrix, c->x_vector, &zero,
                                             c->y_vector, CUDA_R_64F, r->algorithm, r->workspace));
}

/* The seconds for one product by the rival, or with NULL by the plan. */
static double time_products(const contest *c, const rival *r)
{
    double start = 0;
    for (int run = -1; run < RUNS_PER_ROUND; run++) {
        if (run == 0) {
            require_cuda(cudaDeviceSynchronize());
            start = now();
        }
        if (r)
            require_cusparse(cusparseSpMV(c->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                                          r->matrix, c->x_vector, &zero, c->y_vector, CUDA_R_64F,
                                          r->algorithm, r->workspace));
        else
            require(csparse_plan_run(c->plan, &one, c->x, &zero, c->y, NULL));
    }
    require_cuda(cudaDeviceSynchronize());
    return (now() - start) / RUNS_PER_ROUND;
}

static void check_answer(const contest *c)
{
    const size_t rows = (size_t)c->y.rows, bytes = rows * sizeof one;
    double *y = huge_pages(2 * bytes), difference = 0, size = 0;
    for (size_t ours = 0; ours < 2; ours++) {
        require_cuda(cudaMemset(c->y.data, 0xff, bytes));
        time_products(c, ours ? NULL : c->rivals);
        require_cuda(cudaMemcpy(y + ours * rows, c->y.data, bytes, cudaMemcpyDefault));
    }
    for (size_t i = 0; i < rows; i++) {
        difference += fabs(y[i] - y[rows + i]);
        size += fabs(y[i]);
    }
    if (!(difference <= 1e-12 * size))
        die("the plan's product", "it differs from cuSPARSE's");
    free(y);
}

static csparse_dense device_vector(int64_t length)
{
    const size_t bytes = (size_t)length * sizeof one;
    double *host = huge_pages(bytes);
    for (int64_t i = 0; i < length; i++)
        host[i] = (double)(i * 7919 % 10007) / 10007;
    void *data = NULL;
    require_cuda(cudaMalloc(&data, bytes));
    require_cuda(cudaMemcpy(data, host, bytes, cudaMemcpyDefault));
    free(host);
    return csparse_vector(CSPARSE_F64, data, length, csparse_cuda(0, NULL));
}

static void measure(int file, const csparse_matrix *A, cusparseHandle_t handle)
{
    const csparse_info info = csparse_get_info(A);
    contest c = {
        handle, device_vector(info.cols), device_vector(info.rows),
        .rivals = {{.algorithm = CUSPARSE_SPMV_CSR_ALG1}, {.algorithm = CUSPARSE_SPMV_CSR_ALG2}}};
    require_cusparse(cusparseCreateDnVec(&c.x_vector, info.cols, c.x.data, CUDA_R_64F));
    require_cusparse(cusparseCreateDnVec(&c.y_vector, info.rows, c.y.data, CUDA_R_64F));
    for (int i = 0; i < 2; i++)
        prepare_rival(&c, &c.rivals[i], A);

    for (int round = 0; round < ROUNDS; round++) {
        csparse_plan_destroy(c.plan);
        double start = now();
        require(csparse_plan_product(&c.plan, CSPARSE_OP_N, A, c.x, c.y, NULL));
        report_timing(file, "prepare", now() - start);
        start = now();
        require(csparse_plan_refresh(c.plan, NULL));
        report_timing(file, "refresh", now() - start);
        report_timing(file, "plan", time_products(&c, NULL));
        report_timing(file, "algorithm 1", time_products(&c, &c.rivals[0]));
        report_timing(file, "algorithm 2", time_products(&c, &c.rivals[1]));
        start = now();
        require(csparse_spmv(CSPARSE_OP_N, &one, A, c.x, &zero, c.y, NULL));
        report_timing(file, "one call", now() - start);
    }
    check_answer(&c);
    char method[128];
    snprintf(method, sizeof method, "bytes of %s", csparse_plan_method(c.plan));
    report_timing(file, method, (double)csparse_plan_bytes(c.plan) / (double)info.nnz);

    csparse_plan_destroy(c.plan);
    for (int i = 0; i < 2; i++) {
        require_cusparse(cusparseDestroySpMat(c.rivals[i].matrix));
        require_cuda(cudaFree(c.rivals[i].workspace));
    }
    require_cusparse(cusparseDestroyDnVec(c.x_vector));
    require_cusparse(cusparseDestroyDnVec(c.y_vector));
    require_cuda(cudaFree(c.x.data));
    require_cuda(cudaFree(c.y.data));
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return name_device();
    cusparseHandle_t handle;
    require_cusparse(cusparseCreate(&handle));
    for (int i = 2; i < argc; i++) {
        csparse_matrix *A = load_tiled(argv[i], parse_count(argv[1]));
        if (A)
            measure(i - 2, A, handle);
        csparse_destroy(A);
    }
    require_cusparse(cusparseDestroy(handle));
    return 0;
}
