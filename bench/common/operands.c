#include "bench/common/operands.h"

#include "bench/common/measure.h"

#include <stdio.h>
#include <unistd.h>

int operands_enter(int argc, char **argv)
{
    if (argc != 3)
        die("usage", "PROGRAM DIRECTORY THREADS");
    require_system(chdir(argv[1]) == 0, argv[1]);
    return (int)parse_count(argv[2]);
}

static double weight(int64_t i, int period)
{
    return 1 + (double)(i % period) / period;
}

static double *element(csparse_dense view, int64_t i, int64_t j)
{
    return (double *)view.data +
           (view.order == CSPARSE_ROW_MAJOR ? i * view.leading + j : i + j * view.leading);
}

csparse_dense operand_dense(int64_t rows, int64_t cols, csparse_order order)
{
    void *data = huge_pages((size_t)(rows * cols) * sizeof(double));
    const csparse_dense x = csparse_block(CSPARSE_F64, data, rows, cols, order, csparse_host(NULL));
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            *element(x, i, j) = weight(i, 11) * weight(j, 3);
    return x;
}

static void *read_whole(const char *name)
{
    const size_t bytes = file_bytes(name);
    void *data = huge_pages(bytes);
    FILE *file = fopen(name, "rb");
    if (!file || fread(data, 1, bytes, file) != bytes || fclose(file) != 0)
        die(name, "cannot read the file");
    return data;
}

csparse_triplets operand_triplets(const char *name, int64_t rows, int64_t cols)
{
    const size_t size = sizeof(double) + 2 * sizeof(int32_t), count = file_bytes(name) / size;
    double *values = read_whole(name);
    const int32_t *places = (const int32_t *)(values + count);
    return (csparse_triplets){rows,   cols,        (int64_t)count, places,   places + count,
                              values, CSPARSE_I32, CSPARSE_F64,    .base = 0};
}

csparse_dense operand_permutation(const char *name)
{
    const size_t count = file_bytes(name) / sizeof(int32_t);
    return csparse_host_vector(CSPARSE_I32, read_whole(name), (int64_t)count);
}

void report_answer(const char *name, double sum)
{
    printf("{\"%s answer\": %.17g}\n", name, sum);
}

void report_dense_answer(const char *name, csparse_dense y)
{
    double sum = 0;
    for (int64_t i = 0; i < y.rows; i++)
        for (int64_t j = 0; j < y.cols; j++)
            sum += weight(i, 7) * weight(j, 5) * *element(y, i, j);
    report_answer(name, sum);
}

void report_sparse_answer(const char *name, csparse_arrays answer, csparse_layout layout)
{
    const int32_t *offsets = answer.offsets, *indices = answer.indices;
    const double *values = answer.values;
    const bool csr = layout == CSPARSE_CSR;
    double sum = 0;
    for (int64_t line = 0; line < (csr ? answer.rows : answer.cols); line++) {
        double of_line = 0;
        for (int32_t k = offsets[line]; k < offsets[line + 1]; k++) {
            if (k > offsets[line] && indices[k] <= indices[k - 1])
                die(name, "the result's indices do not ascend");
            of_line += weight(indices[k], csr ? 5 : 7) * values[k];
        }
        sum += weight(line, csr ? 7 : 5) * of_line;
    }
    report_answer(name, sum);
}
