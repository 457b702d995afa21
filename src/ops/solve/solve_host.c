/* op(T) y = alpha x on the host, by substitution in A's own arrays. A plan checks the diagonal
 * beforehand. A single call checks it on the way, and keeps y's first column so as to put it back.
 */
#include "src/base/memory.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/number.h"
#include "src/ops/solve/solve.h"

#include <stdio.h>

/* One column of a solve. */
typedef struct substitution {
    const csparse_matrix *matrix;
    bool forward, by_rows, unit, adjoint;
    bool canonical; /* looked up only where it helps: by columns, with a stored diagonal */
    const void *x;
    void *y;
    int64_t x_step, y_step;
} substitution;

#define NUMBER_LOOPS "src/ops/solve/solve_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

static csparse_status check_diagonal(csparse_plan *plan, void *stream)
{
    (void)stream;
    return plan->info.settings.diagonal == CSPARSE_UNIT
               ? CSPARSE_OK
               : FOR_TYPE(plan->y.type, find_zero_pivot)(plan->matrix);
}

static csparse_status prepare(csparse_plan *plan, void *stream)
{
    snprintf(plan->method, sizeof plan->method, "substitution, 1 thread");
    if (!plan->once || plan->info.settings.diagonal == CSPARSE_UNIT)
        return check_diagonal(plan, stream);
    plan->state = memory_new((size_t)plan->y.rows, type_size(plan->y.type));
    return plan->state ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
}

SPECIALIZED void copy_column(void *to, int64_t to_step, const void *from, int64_t from_step,
                             int64_t rows, size_t size)
{
    if (to_step == 1 && from_step == 1)
        memcpy(to, from, (size_t)rows * size);
    else
        for (int64_t i = 0; i < rows; i++)
            value_copy(to, i * to_step, from, i * from_step, size);
}

static csparse_status run(csparse_plan *plan, const void *alpha, csparse_dense x, const void *beta,
                          csparse_dense y, void *stream)
{
    (void)beta;
    const size_t size = type_size(y.type);
    const bool plain = plan->op == CSPARSE_OP_N;
    substitution job = {.matrix = plan->matrix,
                        .forward = (plan->info.settings.fill == CSPARSE_LOWER) == plain,
                        .by_rows = (plan->info.layout == CSPARSE_CSR) == plain,
                        .unit = plan->info.settings.diagonal == CSPARSE_UNIT,
                        .adjoint = plan->op == CSPARSE_OP_H,
                        .x_step = row_step(x),
                        .y_step = row_step(y)};
    if (!job.by_rows && !job.unit)
        TRY(matrix_is_canonical(&job.canonical, plan->matrix, stream));
    uint8_t scale[MAX_VALUE_BYTES]; /* alpha may be an element of y */
    memcpy(scale, alpha, size);
    if (plan->state)
        copy_column(plan->state, 1, y.data, job.y_step, y.rows, size);
    for (int64_t j = 0; j < y.cols; j++) {
        job.x = (const char *)x.data + (size_t)(j * column_step(x)) * size;
        job.y = (char *)y.data + (size_t)(j * column_step(y)) * size;
        if (FOR_TYPE(y.type, solve_column)(job, scale))
            continue;
        if (plan->state)
            copy_column(y.data, job.y_step, plan->state, 1, y.rows, size);
        return check_diagonal(plan, stream);
    }
    return CSPARSE_OK;
}

static void release(csparse_plan *plan)
{
    free(plan->state);
}

const plan_engine solve_host_engine = {prepare, check_diagonal, run, release};
