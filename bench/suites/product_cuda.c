/* bench_product ENTRIES FILE...
 *
 * A plan's product against cuSPARSE's CSR algorithms, in f64, for each file. A matrix with fewer
 * entries is repeated along the diagonal until it has that many. Each is measured again with its
 * rows scaled, so that its values are many. Samples are named by the file's place in the list. With
 * no arguments, the program only names the GPU. */
#include "bench/common/rival.h"
#include "src/device/toolkit.h"

#define ROUNDS 5
#define RUNS_PER_ROUND 10

static void report_timing(const char *matrix, const char *name, double value)
{
    char full[160];
    snprintf(full, sizeof full, "%s %s", matrix, name);
    report(full, value);
}

/* NULL for a complex matrix. */
static csparse_matrix *load_tiled(const char *path, int64_t entries)
{
    csparse_info info;
    require(csparse_peek(&info, path, NULL));
    return info.value_type == CSPARSE_C128 ? NULL : device_matrix(raw_tiled(path, entries));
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
    require_cusparse(cusparseSpMV_bufferSize(c->handle, op, &ONE, r->matrix, c->x_vector, &ZERO,
                                             c->y_vector, CUDA_R_64F, r->algorithm, &bytes));
    r->workspace = device_new(bytes);
    require_cusparse(toolkit_spmv_preprocess(c->handle, op, &ONE, r->matrix, c->x_vector, &ZERO,
                                             c->y_vector, CUDA_R_64F, r->algorithm, r->workspace));
}

/* The seconds for one product by the rival, or with NULL by the plan. */
static double time_products(const contest *c, const rival *r)
{
    double start = 0;
    for (int run = -1; run < RUNS_PER_ROUND; run++) {
        if (run == 0)
            start = device_now();
        if (r)
            require_cusparse(cusparseSpMV(c->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE,
                                          r->matrix, c->x_vector, &ZERO, c->y_vector, CUDA_R_64F,
                                          r->algorithm, r->workspace));
        else
            require(csparse_plan_run(c->plan, &ONE, c->x, &ZERO, c->y, NULL));
    }
    return (device_now() - start) / RUNS_PER_ROUND;
}

static void check_answer(const contest *c)
{
    const csparse_dense ours = device_vector(c->y.rows);
    time_products(c, c->rivals);
    require(csparse_plan_run(c->plan, &ONE, c->x, &ZERO, ours, NULL));
    require_close("the plan's product", ours, c->y);
    require_cuda(cudaFree(ours.data));
}

static void measure(const char *file, const csparse_matrix *A, cusparseHandle_t handle)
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
        require(csparse_spmv(CSPARSE_OP_N, &ONE, A, c.x, &ZERO, c.y, NULL));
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
        if (!A)
            continue;
        char name[32];
        snprintf(name, sizeof name, "%d", i - 2);
        measure(name, A, handle);
        const csparse_dense factors = device_vector(csparse_get_info(A).rows);
        require(csparse_scale(A, &factors, NULL, NULL));
        require_cuda(cudaFree(factors.data));
        snprintf(name, sizeof name, "%d scaled", i - 2);
        measure(name, A, handle);
        csparse_destroy(A);
    }
    require_cusparse(cusparseDestroy(handle));
    return 0;
}
