/* bench_host_product THREADS REPEATS RAW
 *
 * The seconds of one y = A x on the host, through a plan. */
#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <math.h>
#include <stdlib.h>

static void require_product(const double *y, const raw_matrix *raw, const double *x)
{
    for (int64_t i = 0; i < raw->rows; i++) {
        double sum = 0, magnitude = 0;
        for (int32_t k = raw->offsets[i]; k < raw->offsets[i + 1]; k++) {
            const double term = raw->values[k] * x[raw->indices[k]];
            sum += term;
            magnitude += fabs(term);
        }
        if (isnan(y[i]) || fabs(y[i] - sum) > 1e-12 * magnitude)
            die("the product", "it differs from a plain loop's");
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        die("usage", "bench_host_product THREADS REPEATS RAW");
    csparse_plan_options options = CSPARSE_PLAN_OPTIONS_INIT;
    options.threads = parse_count(argv[1]);
    const int64_t repeats = parse_count(argv[2]);
    const raw_matrix raw = raw_read(argv[3], (int)options.threads);
    csparse_matrix *A = raw_borrow(&raw);

    double *x = huge_pages((size_t)raw.cols * sizeof *x);
    double *y = huge_pages((size_t)raw.rows * sizeof *y);
    for (int64_t j = 0; j < raw.cols; j++)
        x[j] = 1 / (double)(j + 1);
    const csparse_dense in = csparse_host_vector(CSPARSE_F64, x, raw.cols);
    const csparse_dense out = csparse_host_vector(CSPARSE_F64, y, raw.rows);
    const double one = 1, zero = 0;

    csparse_plan *plan;
    require(csparse_plan_product(&plan, CSPARSE_OP_N, A, in, out, &options));
    require(csparse_plan_run(plan, &one, in, &zero, out, NULL));
    const double start = now();
    for (int64_t i = 0; i < repeats; i++)
        require(csparse_plan_run(plan, &one, in, &zero, out, NULL));
    report(options.threads == 1 ? "one thread" : "threads", (now() - start) / (double)repeats);
    require_product(y, &raw, x);

    csparse_plan_destroy(plan);
    csparse_destroy(A);
    free(x);
    free(y);
    free(raw.block);
    return 0;
}
