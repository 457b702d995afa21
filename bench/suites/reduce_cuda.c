/* bench_reduce [ROUNDS RAW]
 *
 * Times whole calls that reduce the rows of a matrix on the GPU, and a copy of its values within
 * the device. Each reduction's results are checked against the host's. */
#include "bench/common/device.h"
#include "bench/common/raw.h"

#include <math.h>
#include <stdlib.h>

typedef struct timed_reduction {
    const char *name;
    csparse_reduction reduction;
    csparse_type type; /* of 8 bytes */
} timed_reduction;

static const timed_reduction reductions[] = {{"sum", CSPARSE_REDUCE_SUM, CSPARSE_F64},
                                             {"product", CSPARSE_REDUCE_PRODUCT, CSPARSE_F64},
                                             {"max", CSPARSE_REDUCE_MAX, CSPARSE_F64},
                                             {"argmax", CSPARSE_REDUCE_ARGMAX, CSPARSE_I64},
                                             {"nonzero count", CSPARSE_REDUCE_NONZERO, CSPARSE_I64},
                                             {"1-norm", CSPARSE_REDUCE_NORM_1, CSPARSE_F64},
                                             {"inf-norm", CSPARSE_REDUCE_NORM_INF, CSPARSE_F64},
                                             {"2-norm", CSPARSE_REDUCE_FROBENIUS, CSPARSE_F64}};

static void check_results(const timed_reduction *timed, const csparse_matrix *on_host,
                          csparse_dense out)
{
    const size_t bytes = (size_t)out.rows * sizeof(double);
    void *found = huge_pages(bytes), *expected = huge_pages(bytes);
    require_cuda(cudaMemcpy(found, out.data, bytes, cudaMemcpyDeviceToHost));
    require(csparse_reduce(csparse_host_vector(out.type, expected, out.rows), on_host,
                           timed->reduction, CSPARSE_EACH_ROW, NULL));
    for (int64_t i = 0; i < out.rows; i++) {
        const bool agrees = out.type == CSPARSE_I64
                                ? ((int64_t *)found)[i] == ((int64_t *)expected)[i]
                                : fabs(((double *)found)[i] - ((double *)expected)[i]) <=
                                      1e-12 * fabs(((double *)expected)[i]);
        if (!agrees)
            die(timed->name, "the GPU and the host disagree");
    }
    free(found);
    free(expected);
}

/* Here and below, round -1 warms up. */
static void time_copies(const csparse_arrays *arrays, int64_t rounds)
{
    const size_t bytes = (size_t)arrays->nnz * sizeof(double);
    void *copy;
    require_cuda(cudaMalloc(&copy, bytes));
    for (int64_t round = -1; round < rounds; round++) {
        const double start = now();
        require_cuda(cudaMemcpyAsync(copy, arrays->values, bytes, cudaMemcpyDeviceToDevice, NULL));
        require_cuda(cudaStreamSynchronize(NULL));
        if (round >= 0)
            report("copy", now() - start);
    }
    require_cuda(cudaFree(copy));
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return name_device();
    if (argc != 3)
        die("usage", "bench_reduce [ROUNDS RAW]");
    const int64_t rounds = parse_count(argv[1]);
    const raw_matrix raw = raw_read(argv[2], 4);
    const csparse_place gpu = csparse_cuda(0, NULL);
    csparse_matrix *on_host = raw_borrow(&raw), *matrix;
    require(csparse_copy(&matrix, on_host, gpu));
    const csparse_arrays arrays = csparse_get_arrays(matrix);
    const size_t bytes = (size_t)raw.rows * sizeof(double);
    void *results;
    require_cuda(cudaMalloc(&results, bytes));

    time_copies(&arrays, rounds);
    for (size_t i = 0; i < sizeof reductions / sizeof *reductions; i++) {
        const timed_reduction *timed = &reductions[i];
        const csparse_dense out = csparse_vector(timed->type, results, raw.rows, gpu);
        require_cuda(cudaMemset(results, 0xff, bytes));
        for (int64_t round = -1; round < rounds; round++) {
            const double start = now();
            require(csparse_reduce(out, matrix, timed->reduction, CSPARSE_EACH_ROW, NULL));
            if (round >= 0)
                report(timed->name, now() - start);
        }
        check_results(timed, on_host, out);
    }

    require_cuda(cudaFree(results));
    csparse_destroy(matrix);
    csparse_destroy(on_host);
    free(raw.block);
    return 0;
}
