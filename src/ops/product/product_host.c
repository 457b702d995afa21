/* y = alpha op(A) x + beta y on the host. Where the lines of a general matrix are the rows of
 * op(A), each row gathers its own sum, so threads share nothing and do not change the bits. Any
 * other matrix is copied into that form by a plan, or else scatters into one partial result a
 * thread. A copy keeps the matrix's value type, and narrow values are widened as they are read. */
#include "src/base/memory.h"
#include "src/base/parallel.h"
#include "src/matrix/stored_triangle.h"
#include "src/ops/common/entries.h"
#include "src/ops/product/gather_host.h"
#include "src/ops/product/plan.h"
#include "src/ops/product/widen_host.h"
#include "src/ops/structure/rearrange.h"

#include <stdio.h>

enum {
    PARTS_PER_THREAD = 8,   /* equal entry counts are not equal times */
    ENTRIES_PER_PARTIAL = 2 /* for each of its elements, or a partial result does not pay */
};

typedef struct product_job {
    const csparse_matrix *matrix; /* A or `copy` */
    csparse_matrix *copy;
    int64_t
        *origins; /* for each entry of the copy: 1 + its place in A, negated if it is conjugated,
                     or 0 for a unit diagonal. Only a plan that has been refreshed has them. */
    csparse_settings settings;
    bool lines_are_rows, conjugated, gathers;
    int threads;
    int64_t parts;
    void *partials; /* [parts - 1][y.rows], for scattering */

    /* Of the present run. */
    uint8_t alpha[MAX_VALUE_BYTES], beta[MAX_VALUE_BYTES];
    csparse_dense x, y;
    int64_t column; /* the one being scattered */
} product_job;

#define NUMBER_LOOPS "src/ops/product/product_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

/* A general matrix whose lines are the rows of op(A), but for conjugation. */
static csparse_status copy_as_rows(csparse_matrix **out, const csparse_matrix *A,
                                   const csparse_plan *plan)
{
    const product_job *job = plan->state;
    const int threads = (int)plan->options.threads;
    const csparse_kind kind = plan->info.settings.kind;
    if (kind == CSPARSE_GENERAL)
        return switch_layout_host(out, A, threads);
    if (job->lines_are_rows || kind == CSPARSE_SYMMETRIC)
        return expand_host(out, A, NULL, threads);
    csparse_matrix *whole;
    TRY(expand_host(&whole, A, NULL, threads));
    const csparse_status status = switch_layout_host(out, whole, threads);
    csparse_destroy(whole);
    return status;
}

static csparse_status make_copy(csparse_plan *plan)
{
    product_job *job = plan->state;
    TRY(copy_as_rows(&job->copy, plan->matrix, plan));
    job->matrix = job->copy;
    const csparse_info info = csparse_get_info(job->copy);
    plan->bytes = info_bytes(&info);
    return CSPARSE_OK;
}

/* Copies a matrix whose entry k is (k + 1) + i. The product of an entry's two parts is then its
 * origin, whether the copy has kept it, conjugated it or made it 1. */
static csparse_status trace_origins(csparse_plan *plan)
{
    product_job *job = plan->state;
    const csparse_matrix *A = plan->matrix;
    csparse_info info = plan->info;
    info.value_type = CSPARSE_C128;
    c128 *tracers = memory_new((size_t)A->nnz, sizeof *tracers);
    if (!tracers)
        return CSPARSE_OUT_OF_MEMORY;
    for (int64_t k = 0; k < A->nnz; k++)
        tracers[k] = from_parts_c128((double)(k + 1), 1);
    csparse_matrix *view = NULL, *traced = NULL;
    csparse_status status = matrix_borrow(&view, &info, A->place, A->offsets, A->indices, tracers);
    if (status == CSPARSE_OK)
        status = copy_as_rows(&traced, view, plan);
    csparse_destroy(view);
    free(tracers);
    TRY(status);

    const c128 *moved = traced->values;
    job->origins = memory_new((size_t)traced->nnz, sizeof *job->origins);
    for (int64_t k = 0; job->origins && k < traced->nnz; k++)
        job->origins[k] = (int64_t)(creal(moved[k]) * cimag(moved[k]));
    csparse_destroy(traced);
    if (!job->origins)
        return CSPARSE_OUT_OF_MEMORY;
    plan->bytes += job->copy->nnz * (int64_t)sizeof *job->origins;
    return CSPARSE_OK;
}

static csparse_status divide_work(csparse_plan *plan)
{
    product_job *job = plan->state;
    const int64_t nnz = job->matrix->nnz, rows = plan->y.rows;
    const int requested = (int)plan->options.threads;
    if (job->gathers) {
        job->threads =
            cpu_threads(requested, multiply_saturated(nnz, plan->y.cols) / ENTRIES_PER_THREAD);
        job->parts = job->threads > 1 ? job->threads * PARTS_PER_THREAD : 1;
        return CSPARSE_OK;
    }
    const int64_t shares = min_i64(nnz / ENTRIES_PER_THREAD, 1 + nnz / rows / ENTRIES_PER_PARTIAL);
    job->parts = job->threads = plan->options.reproducible ? 1 : cpu_threads(requested, shares);
    if (job->parts == 1)
        return CSPARSE_OK;
    const size_t count = (size_t)((job->parts - 1) * rows), size = type_size(plan->y.type);
    job->partials = memory_new(count, size);
    plan->bytes = (int64_t)(count * size);
    return job->partials ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
}

static csparse_status prepare(csparse_plan *plan, void *stream)
{
    (void)stream;
    product_job *job = plan->state = memory_zeroed(1, sizeof *job);
    if (!job)
        return CSPARSE_OUT_OF_MEMORY;
    job->matrix = plan->matrix;
    job->settings = plan->info.settings;
    job->lines_are_rows = (plan->info.layout == CSPARSE_CSR) == (plan->op == CSPARSE_OP_N);
    job->conjugated = plan->op == CSPARSE_OP_H;
    job->gathers = job->lines_are_rows && job->settings.kind == CSPARSE_GENERAL;
    if (!job->gathers && !plan->once && !plan->options.save_memory) {
        TRY(make_copy(plan));
        job->gathers = true;
    }
    TRY(divide_work(plan));
    snprintf(plan->method, sizeof plan->method, "%s %s, %d thread%s",
             job->gathers ? "gathering from" : "scattering from",
             job->copy ? "a copy by rows" : "the matrix", job->threads,
             job->threads == 1 ? "" : "s");
    return CSPARSE_OK;
}

SPECIALIZED void refresh_values(const csparse_plan *plan, int64_t k, int64_t end, size_t size)
{
    const product_job *job = plan->state;
    const stored_triangle stored = stored_triangle_of(plan->info);
    const int64_t *origins = job->origins;
    const void *from = plan->matrix->values;
    void *to = job->copy->values;
    for (; k < end; k++) {
        const int64_t origin = origins[k];
        if (origin)
            value_copy(to, k, from, llabs(origin) - 1, size);
        else
            value_copy(to, k, stored.one, 0, size);
        if (stored.conjugated && origin < 0)
            value_conjugate(to, k, size);
    }
}

static csparse_status refresh_part(void *context, int64_t part, int worker)
{
    (void)worker;
    const csparse_plan *plan = context;
    const product_job *job = plan->state;
    const size_t size = type_size(plan->info.value_type);
    const int64_t first = part_start(job->copy->nnz, part, job->parts);
    const int64_t end = part_start(job->copy->nnz, part + 1, job->parts);
    WITH_VALUE_SIZE(size, refresh_values, plan, first, end);
    return CSPARSE_OK;
}

static csparse_status refresh(csparse_plan *plan, void *stream)
{
    (void)stream;
    const product_job *job = plan->state;
    if (!job->copy || plan->info.value_type == CSPARSE_PATTERN)
        return CSPARSE_OK;
    if (!job->origins)
        TRY(trace_origins(plan));
    return parallel_for(job->threads, job->parts, refresh_part, plan);
}

static csparse_status run(csparse_plan *plan, const void *alpha, csparse_dense x, const void *beta,
                          csparse_dense y, void *stream)
{
    (void)stream;
    product_job *job = plan->state;
    /* The scalars may be elements of y. */
    memcpy(job->alpha, alpha, type_size(y.type));
    memcpy(job->beta, beta, type_size(y.type));
    job->x = x;
    job->y = y;
    if (job->gathers)
        return gather_host(
            (gathering){job->matrix, job->conjugated, job->alpha, job->beta, x, y, job->parts},
            job->threads);
    for (job->column = 0; job->column < y.cols; job->column++) {
        TRY(parallel_for(job->threads, job->parts, FOR_TYPE(y.type, scatter), job));
        const int threads =
            cpu_threads(job->threads, (job->parts - 1) * y.rows / ENTRIES_PER_THREAD);
        TRY(parallel_for(threads, job->parts, FOR_TYPE(y.type, add_partials), job));
    }
    return CSPARSE_OK;
}

static void release(csparse_plan *plan)
{
    product_job *job = plan->state;
    if (!job)
        return;
    csparse_destroy(job->copy);
    free(job->origins);
    free(job->partials);
    free(job);
}

const plan_engine product_host_engine = {prepare, refresh, run, release};
