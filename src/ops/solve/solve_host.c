/* op(T) y = alpha x on the host, by substitution in A's own arrays. A plan checks the diagonal
 * beforehand. A single call checks it on the way, and keeps y's first column so as to put it back.
 */
#include "src/base/memory.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/number.h"
#include "src/ops/common/prefetch.h"
#include "src/ops/solve/solve.h"

#include <stdio.h>

enum {
    PREFETCH_STEP = 8 /* entries: a cache line of f64 values */
};

/* One column of a solve. */
typedef struct substitution {
    const csparse_matrix *matrix;
    bool forward, by_rows, unit, adjoint;
    bool canonical; /* looked up only where it helps: by columns, with a stored diagonal */
    const void *x;
    void *y;
    void *kept; /* [rows], for what y held, or NULL where no pivot can be zero */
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
    /* Small pages come back from the heap at the next call; huge ones would be cleared anew. */
    plan->state = memory_sparse((size_t)plan->y.rows * type_size(plan->y.type));
    return plan->state ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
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
    for (int64_t j = 0; j < y.cols; j++) {
        job.x = (const char *)x.data + (size_t)(j * column_step(x)) * size;
        job.y = (char *)y.data + (size_t)(j * column_step(y)) * size;
        job.kept = j == 0 ? plan->state : NULL;
        if (!FOR_TYPE(y.type, solve_column)(job, scale))
            return check_diagonal(plan, stream);
    }
    return CSPARSE_OK;
}

static void release(csparse_plan *plan)
{
    free(plan->state);
}

const plan_engine solve_host_engine = {prepare, check_diagonal, run, release};
