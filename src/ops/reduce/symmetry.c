/* The public test for symmetry, and its loop on the host. */
#include "src/ops/reduce/symmetry.h"

#include "src/base/parallel.h"
#include "src/ops/common/prepared_matrix.h"

#include <stdatomic.h>

typedef struct comparing {
    const csparse_matrix *matrix;
    double tolerance;
    int64_t parts;
    atomic_int possible;
} comparing;

SPECIALIZED void compare_lines(comparing *job, int64_t part, csparse_type type)
{
    const csparse_matrix m = *job->matrix;
    const int64_t last = part_first_line(&m, part + 1, job->parts);
    int possible = job->possible;
    for (int64_t line = part_first_line(&m, part, job->parts); line < last && possible; line++)
        for (int64_t k = line_start(&m, line), end = line_start(&m, line + 1); k < end; k++)
            possible &= entry_symmetry(&m, line, k, job->tolerance, type);
    job->possible &= possible;
}

static csparse_status compare_part(void *context, int64_t part, int worker)
{
    (void)worker;
    comparing *job = context;
    if (job->matrix->value_type == CSPARSE_F64)
        compare_lines(job, part, CSPARSE_F64);
    else
        compare_lines(job, part, job->matrix->value_type);
    return CSPARSE_OK;
}

static csparse_status symmetry_host(int *out, const csparse_matrix *matrix, double tolerance)
{
    const int threads = cpu_threads(0, matrix->nnz / ENTRIES_PER_THREAD);
    comparing job = {matrix, tolerance, threads, EVERY_SYMMETRY};
    TRY(parallel_for(threads, job.parts, compare_part, &job));
    *out = job.possible;
    return CSPARSE_OK;
}

csparse_status csparse_symmetry(int *out, const csparse_matrix *matrix, double tolerance,
                                void *stream)
{
    REQUIRE(out);
    *out = 0;
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    if (!(tolerance >= 0))
        return fail(CSPARSE_BAD_ARGUMENT, "the tolerance is %g, expected 0 or more", tolerance);
    TRY(place_wait(matrix_place(matrix, stream)));
    if (info.rows != info.cols)
        return CSPARSE_OK;
    prepared_matrix steps = {.now = matrix};
    int found = 0;
    csparse_status status = prepared_tidy(&steps, info.layout, true, stream);
    if (status == CSPARSE_OK)
        status = on_device(matrix->place) ? symmetry_device(&found, steps.now, tolerance, stream)
                                          : symmetry_host(&found, steps.now, tolerance);
    csparse_destroy(steps.owned);
    if (status == CSPARSE_OK)
        *out = found;
    return status;
}
