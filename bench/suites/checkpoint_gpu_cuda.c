/* bench_checkpoint_gpu ROUNDS CSP OUTPUT
 *
 * The caller's wait for a durable save from the GPU, at once and in the background, and the pace of
 * a conjugate-gradient loop alone and while such a save is under way. */
#include "bench/common/device.h"

#include <cublas_v2.h>

#include <math.h>
#include <stdlib.h>

#define ALONE_SECONDS 0.2

typedef struct solver {
    cudaStream_t stream;
    cublasHandle_t blas;
    csparse_plan *product;
    csparse_dense p, Ap;
    double *x, *r;
    int n;
    double rr;
} solver;

static void require_blas(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        die("cuBLAS", cublasGetStatusString(status));
}

static double *new_ones(int64_t length)
{
    const size_t size = (size_t)length * sizeof(double);
    double *ones = huge_pages(size), *vector;
    for (int64_t i = 0; i < length; i++)
        ones[i] = 1;
    require_cuda(cudaMalloc((void **)&vector, size));
    require_cuda(cudaMemcpy(vector, ones, size, cudaMemcpyHostToDevice));
    free(ones);
    return vector;
}

static solver solver_new(const csparse_matrix *A)
{
    const csparse_info info = csparse_get_info(A);
    solver s = {.n = (int)(info.rows < info.cols ? info.rows : info.cols), .rr = 1};
    require_cuda(cudaStreamCreate(&s.stream));
    require_blas(cublasCreate(&s.blas));
    require_blas(cublasSetStream(s.blas, s.stream));
    s.p = csparse_vector(CSPARSE_F64, new_ones(info.cols), info.cols, csparse_cuda(0, NULL));
    s.Ap = csparse_vector(CSPARSE_F64, new_ones(info.rows), info.rows, csparse_cuda(0, NULL));
    s.x = new_ones(s.n);
    s.r = new_ones(s.n);
    require(csparse_plan_product(&s.product, CSPARSE_OP_N, A, s.p, s.Ap, NULL));
    return s;
}

/* The work of one iteration, with its two waits for a number. Most of the matrices are not positive
 * definite, so the steps are kept tiny, and the vectors finite. */
static void iterate(solver *s)
{
    static const double one = 1, zero = 0;
    double curvature, rr;
    require(csparse_plan_run(s->product, &one, s->p, &zero, s->Ap, s->stream));
    require_blas(cublasDdot(s->blas, s->n, s->p.data, 1, s->Ap.data, 1, &curvature));
    const double alpha = fmin(fabs(s->rr / curvature), 1e-30), minus_alpha = -alpha;
    require_blas(cublasDaxpy(s->blas, s->n, &alpha, s->p.data, 1, s->x, 1));
    require_blas(cublasDaxpy(s->blas, s->n, &minus_alpha, s->Ap.data, 1, s->r, 1));
    require_blas(cublasDdot(s->blas, s->n, s->r, 1, s->r, 1, &rr));
    const double beta = fmin(rr / s->rr, 0.5);
    require_blas(cublasDscal(s->blas, s->n, &beta, s->p.data, 1));
    require_blas(cublasDaxpy(s->blas, s->n, &one, s->r, 1, s->p.data, 1));
    s->rr = rr;
}

static double time_alone(solver *s)
{
    const double start = now();
    int64_t iterations = 0;
    for (; now() - start < ALONE_SECONDS; iterations++)
        iterate(s);
    return (now() - start) / (double)iterations;
}

/* From the call to the end of the save, so the snapshot counts too. */
static void time_saving(solver *s, const csparse_matrix *A, const char *path, bool is_first)
{
    const csparse_write_options options = {sizeof options, .stream = s->stream};
    csparse_task *task;
    require_cuda(cudaStreamSynchronize(s->stream));
    double start = now();
    require(csparse_save_async(&task, A, path, &options));
    require_cuda(cudaStreamSynchronize(s->stream));
    report(is_first ? "first wait" : "wait", now() - start);
    int64_t iterations = 0;
    do {
        iterate(s);
        iterations++;
    } while (!csparse_task_is_done(task));
    const double seconds = now() - start;
    require(csparse_task_wait(task));
    report(is_first ? "first iteration" : "iteration", seconds / (double)iterations);
    report("background save", seconds);
    start = now();
    require(csparse_save(A, path, &options));
    report("save", now() - start);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return name_device();
    if (argc != 4)
        die("usage", "bench_checkpoint_gpu ROUNDS CSP OUTPUT");
    csparse_matrix *A, *found;
    (void)time_load(&A, argv[2], csparse_cuda(0, NULL), 0);
    solver s = solver_new(A);
    (void)time_alone(&s);
    for (int64_t round = 0; round <= parse_count(argv[1]); round++) {
        report("alone", time_alone(&s));
        time_saving(&s, A, argv[3], round == 0);
    }
    csparse_task *task;
    require(csparse_save_async(&task, A, argv[3], NULL));
    require(csparse_task_wait(task));
    (void)time_load(&found, argv[3], csparse_cuda(0, NULL), 0);
    require_equal(found, A);
    return 0;
}
