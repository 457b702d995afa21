/* The public calls for products and solves with dense operands. A single call is a plan run once.
 */
#include "src/ops/product/plan.h"

#include "src/base/cpu.h"
#include "src/base/memory.h"
#include "src/base/sized.h"
#include "src/device/device.h"
#include "src/ops/common/arithmetic_type.h"

static csparse_status enter(const csparse_plan *plan, int *previous)
{
    *previous = -1;
    return on_device(plan->x.place) ? device_enter(plan->x.place.device, previous) : CSPARSE_OK;
}

static csparse_status check_triangle(const csparse_info *info)
{
    const csparse_kind kind = info->settings.kind;
    if (info->rows != info->cols)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "a solve needs a square matrix, but A is %" PRId64 " x %" PRId64, info->rows,
                    info->cols);
    if (kind == CSPARSE_SYMMETRIC || kind == CSPARSE_HERMITIAN)
        return fail(CSPARSE_BAD_ARGUMENT, "A is %s, but a solve needs it triangular or general",
                    kind == CSPARSE_SYMMETRIC ? "symmetric" : "Hermitian");
    return CSPARSE_OK;
}

/* The type that a product computes in: the vectors' if the matrix is narrower, else its own. */
static csparse_status product_type(csparse_type *out, csparse_type values, csparse_type vectors)
{
    const bool narrow = values != CSPARSE_F64 && class_of(values) != CLASS_COMPLEX;
    *out = narrow ? vectors : values;
    if (!narrow || vectors == CSPARSE_F32 || vectors == CSPARSE_F64)
        return CSPARSE_OK;
    return fail(values == CSPARSE_F32 ? CSPARSE_BAD_ARGUMENT : CSPARSE_UNSUPPORTED,
                "x has the type %s, expected f32 or f64 since A has %s values; csparse_cast "
                "converts a matrix",
                csparse_type_name(vectors), csparse_type_name(values));
}

static csparse_status describe(csparse_plan *plan, bool solves, csparse_op op,
                               const csparse_matrix *A, csparse_dense x, csparse_dense y)
{
    const csparse_info *info = &plan->info;
    TRY(matrix_describe(&plan->info, A));
    csparse_type type = info->value_type;
    TRY(solves ? check_arithmetic(type, "A") : product_type(&type, info->value_type, x.type));
    if ((unsigned)op > CSPARSE_OP_H)
        return fail(CSPARSE_BAD_ARGUMENT, "op is %d, expected CSPARSE_OP_N, _T or _H", (int)op);
    if (solves)
        TRY(check_triangle(info));
    const bool plain = op == CSPARSE_OP_N;
    TRY(dense_check_like(x, "x", type, plain ? info->cols : info->rows, x.cols, A->place));
    TRY(dense_check_like(y, "y", type, plain ? info->rows : info->cols, x.cols, A->place));
    plan->matrix = A;
    plan->op = plain || class_of(type) == CLASS_COMPLEX ? op : CSPARSE_OP_T;
    plan->x = x;
    plan->y = y;
    plan->x.data = plan->y.data = NULL;
    if (y.rows > 0 && y.cols > 0)
        plan->engine = on_device(A->place) ? solves ? &solve_device_engine : &product_device_engine
                       : solves            ? &solve_host_engine
                                           : &product_host_engine;
    plan->solves = solves;
    return CSPARSE_OK;
}

/* Prepares or refreshes, and returns finished. */
static csparse_status get_ready(csparse_plan *plan, bool first_time, void *stream)
{
    const csparse_place place = matrix_place(plan->matrix, stream);
    if (!on_device(place))
        TRY(place_wait(place));
    if (!plan->engine)
        return CSPARSE_OK;
    int previous;
    TRY(enter(plan, &previous));
    const int outer = cpu_exchange_threads((int)plan->options.threads);
    const csparse_status status =
        (first_time ? plan->engine->prepare : plan->engine->refresh)(plan, stream);
    cpu_exchange_threads(outer);
    device_leave(previous);
    return status == CSPARSE_OK && !plan->once ? place_wait(place) : status;
}

static void release(csparse_plan *plan)
{
    int previous;
    if (!plan->engine || enter(plan, &previous) != CSPARSE_OK)
        return;
    if (on_device(plan->x.place) && !plan->once)
        device_wait_all();
    plan->engine->release(plan);
    device_leave(previous);
}

static csparse_status make_plan(csparse_plan **out, bool solves, csparse_op op,
                                const csparse_matrix *A, csparse_dense x, csparse_dense y,
                                const csparse_plan_options *options)
{
    REQUIRE(out);
    *out = NULL;
    csparse_plan draft = {.method = "nothing to compute"};
    TRY(copy_sized(&draft.options, sizeof draft.options, options, "CSPARSE_PLAN_OPTIONS_INIT"));
    TRY(check_option("threads", draft.options.threads, INT32_MAX));
    TRY(describe(&draft, solves, op, A, x, y));
    csparse_plan *plan = memory_new(1, sizeof *plan);
    if (!plan)
        return CSPARSE_OUT_OF_MEMORY;
    *plan = draft;
    const csparse_status status = get_ready(plan, true, plan->options.stream);
    if (status == CSPARSE_OK)
        *out = plan;
    else
        csparse_plan_destroy(plan);
    return status;
}

csparse_status csparse_plan_product(csparse_plan **out, csparse_op op, const csparse_matrix *A,
                                    csparse_dense x, csparse_dense y,
                                    const csparse_plan_options *options)
{
    return make_plan(out, false, op, A, x, y, options);
}

csparse_status csparse_plan_solve(csparse_plan **out, csparse_op op, const csparse_matrix *A,
                                  csparse_dense x, csparse_dense y,
                                  const csparse_plan_options *options)
{
    return make_plan(out, true, op, A, x, y, options);
}

static csparse_status check_settings(const csparse_plan *plan)
{
    const csparse_settings now = descriptor_get(plan->matrix->descr);
    if (memcmp(&now, &plan->info.settings, sizeof now) != 0)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the matrix's descriptor has changed since the plan was made");
    return CSPARSE_OK;
}

static csparse_status check_operand(csparse_dense view, csparse_dense planned, const char *name,
                                    void *stream)
{
    TRY(dense_check_like(view, name, planned.type, planned.rows, planned.cols, planned.place));
    if (view.order != planned.order || view.leading != planned.leading)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "%s has another order or leading dimension than the plan was made for", name);
    return dense_check_data(view, name, stream);
}

static csparse_status check_run(const csparse_plan *plan, const void *alpha, csparse_dense x,
                                const void *beta, csparse_dense y, void *stream)
{
    REQUIRE(alpha);
    if (!plan->solves)
        REQUIRE(beta);
    TRY(check_operand(x, plan->x, "x", stream));
    TRY(check_operand(y, plan->y, "y", stream));
    if (dense_overlap(x, y))
        return fail(CSPARSE_BAD_ARGUMENT, "x and y overlap");
    return dense_check_apart(y, "y", plan->matrix);
}

static csparse_status run_checked(csparse_plan *plan, const void *alpha, csparse_dense x,
                                  const void *beta, csparse_dense y, void *stream)
{
    if (!plan->engine)
        return CSPARSE_OK;
    int previous;
    TRY(enter(plan, &previous));
    const csparse_status status = plan->engine->run(plan, alpha, x, beta, y, stream);
    device_leave(previous);
    return status;
}

csparse_status csparse_plan_run(csparse_plan *plan, const void *alpha, csparse_dense x,
                                const void *beta, csparse_dense y, void *stream)
{
    REQUIRE(plan);
    if (plan->stale)
        return fail(CSPARSE_BAD_ARGUMENT, "the plan's last refresh failed");
    TRY(check_settings(plan));
    TRY(check_run(plan, alpha, x, beta, y, stream));
    if (!on_device(plan->x.place))
        TRY(place_wait(csparse_host(stream)));
    return run_checked(plan, alpha, x, beta, y, stream);
}

csparse_status csparse_plan_refresh(csparse_plan *plan, void *stream)
{
    REQUIRE(plan);
    plan->stale = true;
    TRY(check_settings(plan));
    TRY(get_ready(plan, false, stream));
    plan->stale = false;
    return CSPARSE_OK;
}

const char *csparse_plan_method(const csparse_plan *plan)
{
    return plan ? plan->method : "";
}

int64_t csparse_plan_bytes(const csparse_plan *plan)
{
    return plan ? plan->bytes : 0;
}

void csparse_plan_destroy(csparse_plan *plan)
{
    if (plan)
        release(plan);
    free(plan);
}

static csparse_status run_once(bool solves, csparse_op op, const void *alpha,
                               const csparse_matrix *A, csparse_dense x, const void *beta,
                               csparse_dense y, void *stream)
{
    csparse_plan plan = {.once = true};
    TRY(describe(&plan, solves, op, A, x, y));
    TRY(check_run(&plan, alpha, x, beta, y, NULL));
    csparse_status status = get_ready(&plan, true, stream);
    if (status == CSPARSE_OK)
        status = run_checked(&plan, alpha, x, beta, y, stream);
    if (status == CSPARSE_OK)
        status = place_wait(matrix_place(A, stream));
    release(&plan);
    return status;
}

csparse_status csparse_spmm(csparse_op op, const void *alpha, const csparse_matrix *A,
                            csparse_dense x, const void *beta, csparse_dense y, void *stream)
{
    return run_once(false, op, alpha, A, x, beta, y, stream);
}

csparse_status csparse_spmv(csparse_op op, const void *alpha, const csparse_matrix *A,
                            csparse_dense x, const void *beta, csparse_dense y, void *stream)
{
    if (x.cols != 1)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "x has %" PRId64 " columns, expected a vector; csparse_spmm takes blocks",
                    x.cols);
    return run_once(false, op, alpha, A, x, beta, y, stream);
}

csparse_status csparse_solve(csparse_op op, const void *alpha, const csparse_matrix *A,
                             csparse_dense x, csparse_dense y, void *stream)
{
    return run_once(true, op, alpha, A, x, NULL, y, stream);
}
