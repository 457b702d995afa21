/* csparse_conjugate_gradient FILE
 *
 * Loads a symmetric positive definite matrix onto the GPU, solves A x = b for a b of ones, and
 * prints x. The file may hold the whole matrix or one triangle: the plan follows the descriptor. */
#include "check.h"

#include <cublas_v2.h>

#include <math.h>

static const double tolerance = 1e-10, zero = 0, one = 1;

static void check_blas(cublasStatus_t status)
{
    stop_if(status != CUBLAS_STATUS_SUCCESS, cublasGetStatusString(status));
}

static double dot(cublasHandle_t blas, int64_t n, const double *x, const double *y)
{
    double result;
    check_blas(cublasDdot_64(blas, n, x, 1, y, 1, &result));
    return result;
}

/* Starts from x = 0, and returns the number of iterations. */
static int64_t solve(double *x, const csparse_matrix *A, int64_t n)
{
    double *r = new_vector(n, 1), *p = new_vector(n, 1), *Ap = new_vector(n, 0);
    cublasHandle_t blas;
    check_blas(cublasCreate(&blas));

    /* The plan studies the matrix once, so that each product only enqueues kernels. */
    const csparse_dense in = csparse_vector(CSPARSE_F64, p, n, csparse_cuda(0, NULL));
    const csparse_dense out = csparse_vector(CSPARSE_F64, Ap, n, csparse_cuda(0, NULL));
    csparse_plan *product;
    check(csparse_plan_product(&product, CSPARSE_OP_N, A, in, out, NULL));

    int64_t iterations = 0;
    for (double rr = (double)n; sqrt(rr / (double)n) > tolerance; iterations++) {
        stop_if(iterations == 10 * n, "the iteration does not converge");
        check(csparse_plan_run(product, &one, in, &zero, out, NULL));
        const double curvature = dot(blas, n, p, Ap);
        stop_if(!isfinite(curvature) || curvature <= 0, "the matrix is not positive definite");

        const double alpha = rr / curvature, minus_alpha = -alpha;
        check_blas(cublasDaxpy_64(blas, n, &alpha, p, 1, x, 1));        /* x += alpha p */
        check_blas(cublasDaxpy_64(blas, n, &minus_alpha, Ap, 1, r, 1)); /* r -= alpha A p */

        const double next_rr = dot(blas, n, r, r), beta = next_rr / rr;
        check_blas(cublasDscal_64(blas, n, &beta, p, 1)); /* p = r + beta p */
        check_blas(cublasDaxpy_64(blas, n, &one, r, 1, p, 1));
        rr = next_rr;
    }

    csparse_plan_destroy(product);
    check_blas(cublasDestroy(blas));
    check_cuda(cudaFree(r));
    check_cuda(cudaFree(p));
    check_cuda(cudaFree(Ap));
    return iterations;
}

int main(int argc, char **argv)
{
    stop_if(argc != 2, "usage: csparse_conjugate_gradient FILE");
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.place = csparse_cuda(0, NULL);
    options.value_type = CSPARSE_F64;
    csparse_matrix *A;
    check(csparse_load(&A, argv[1], &options));

    const csparse_info info = csparse_get_info(A);
    stop_if(info.rows != info.cols, "the matrix is not square");
    double *x = new_vector(info.rows, 0);
    fprintf(stderr, "converged in %lld iterations\n", (long long)solve(x, A, info.rows));
    print_vector(x, info.rows);

    check_cuda(cudaFree(x));
    csparse_destroy(A);
    return 0;
}
