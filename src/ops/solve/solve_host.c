/* op(T) y = alpha x on the host, by substitution in A's own arrays. A plan keeps the diagonal. */
#include "src/base/memory.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/number.h"
#include "src/ops/solve/solve.h"

#include <stdio.h>

#define NUMBER_LOOPS "src/ops/solve/solve_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

static csparse_status read_diagonal(csparse_plan *plan, void *stream)
{
    (void)stream;
    return plan->state ? FOR_TYPE(plan->y.type, sum_diagonal)(plan->state, plan->matrix)
                       : CSPARSE_OK;
}

static csparse_status prepare(csparse_plan *plan, void *stream)
{
    snprintf(plan->method, sizeof plan->method, "substitution, 1 thread");
    if (plan->info.settings.diagonal == CSPARSE_UNIT)
        return CSPARSE_OK;
    const size_t size = type_size(plan->y.type);
    plan->state = memory_new((size_t)plan->y.rows, size);
    plan->bytes = plan->y.rows * (int64_t)size;
    return plan->state ? read_diagonal(plan, stream) : CSPARSE_OUT_OF_MEMORY;
}

static csparse_status run(csparse_plan *plan, const void *alpha, csparse_dense x, const void *beta,
                          csparse_dense y, void *stream)
{
    (void)beta;
    (void)stream;
    FOR_TYPE(y.type, solve)(plan, alpha, x, y);
    return CSPARSE_OK;
}

static void release(csparse_plan *plan)
{
    free(plan->state);
}

const plan_engine solve_host_engine = {prepare, read_diagonal, run, release};
