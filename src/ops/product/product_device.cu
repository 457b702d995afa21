/* The device's product engine: it chooses between cuSPARSE and our own kernels. */
#include "src/ops/product/product_cusparse.h"
#include "src/ops/product/product_operator.cuh"
#include "src/ops/product/product_rows.cuh"
#include "src/ops/product/product_sliced.cuh"
#include "src/ops/product/product_tiled.cuh"

#include <algorithm>
#include <cstdio>
#include <new>
#include <optional>

namespace
{

/* With rows as short and as many as this, a sliced copy fills a device. It then needs no trial, if
 * it has no more than this share of the matrix's own traffic, and no more than a tiled copy. */
constexpr int64_t SHORT_ROW = 64, MANY_ROWS = 1 << 18;
constexpr double CLEAR_WIN = 0.8;

struct product_state {
    row_operator op; /* left empty when cuSPARSE works on A itself */
    rows_product rows;
    cusparse_product cusparse = {};
    std::optional<value_codes> codes; /* of the two copies */
    std::optional<sliced_product> sliced;
    std::optional<tiled_product> tiled;

    void drop_copies()
    {
        codes.reset();
        sliced.reset();
        tiled.reset();
    }

    ~product_state()
    {
        cusparse_product_release(&cusparse);
    }
};

product_state &state_of(csparse_plan *plan)
{
    return *(product_state *)plan->state;
}

/* Copies are only for speed, so a device that has no room for them does without. A reproducible
 * plan must not depend on that. */
template <typename Prepare>
csparse_status with_copies_if_room(const csparse_plan &plan, Prepare prepare)
{
    const bool may_copy = !plan.options.save_memory;
    const csparse_status status = prepare(may_copy);
    if (status != CSPARSE_OUT_OF_MEMORY || !may_copy)
        return status;
    return plan.options.reproducible
               ? fail_within(status, "a reproducible plan without save_memory")
               : prepare(false);
}

csparse_status prepare_rows(csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    if (!s.op.matrix)
        TRY(s.op.prepare(*plan, stream));
    return with_copies_if_room(*plan, [&](bool may_copy) {
        return s.rows.prepare(s.op.rows(), plan->x, may_copy, matrix_place(plan->matrix, stream));
    });
}

csparse_status run(csparse_plan *plan, const void *alpha, csparse_dense x, const void *beta,
                   csparse_dense y, void *stream)
{
    product_state &s = state_of(plan);
    const product_call call = {alpha, beta, x, y, stream};
    if (s.sliced)
        return s.sliced->run(s.op.rows(), call);
    if (s.tiled)
        return s.tiled->run(call);
    if (s.cusparse.handle && cusparse_product_takes(x, y))
        return cusparse_product_run(&s.cusparse, alpha, x, beta, y, stream);
    if (!s.op.matrix) /* only in a plan made for one run, which may allocate */
        TRY(prepare_rows(plan, stream));
    return s.rows.run(s.op.rows(), call);
}

/* Times products on vectors of its own. */
struct trial {
    device_array<uint8_t> x, y;
    cudaEvent_t start = nullptr, end = nullptr;
    c128 zero = {}, one = {}; /* room for any type */
    product_call call = {};

    ~trial()
    {
        for (cudaEvent_t event : {start, end})
            if (event)
                (void)cudaEventDestroy(event);
    }

    csparse_status prepare(const csparse_plan &plan, void *stream)
    {
        const csparse_type type = plan.x.type;
        TRY(x.allocate_zeroed(plan.x.rows * (int64_t)type_size(type), stream));
        TRY(y.allocate(plan.y.rows * (int64_t)type_size(type)));
        (void)real_set(&one, component_type(type), 0, 1);
        call = {&one, &zero, csparse_vector(type, x.data, plan.x.rows, plan.x.place),
                csparse_vector(type, y.data, plan.y.rows, plan.y.place), stream};
        TRY(check_cuda(cudaEventCreate(&start), "create an event"));
        return check_cuda(cudaEventCreate(&end), "create an event");
    }

    /* The second run counts: the first loads the kernel, and hides the second's launch. */
    template <typename Run>
    csparse_status time(float *milliseconds, Run once)
    {
        TRY(once());
        TRY(check_cuda(cudaEventRecord(start, (cudaStream_t)call.stream), "time a product"));
        TRY(once());
        TRY(check_cuda(cudaEventRecord(end, (cudaStream_t)call.stream), "time a product"));
        TRY(device_wait(call.stream));
        return check_cuda(cudaEventElapsedTime(milliseconds, start, end), "time a product");
    }

    csparse_status time(float *milliseconds, const cusparse_product &product)
    {
        return time(milliseconds, [&] {
            return cusparse_product_run(&product, &one, call.x, &zero, call.y, call.stream);
        });
    }
};

/* Leaves the faster of cuSPARSE's two algorithms prepared. */
csparse_status time_cusparse(float *best, csparse_plan *plan, trial &t)
{
    product_state &s = state_of(plan);
    cusparse_product_release(&s.cusparse);
    csparse_status status = CSPARSE_OK;
    for (int fixed_order = 0; fixed_order < 2 && status == CSPARSE_OK; fixed_order++) {
        cusparse_product rival = {};
        float taken;
        status = cusparse_product_prepare(&rival, s.op.matrix, CSPARSE_OP_N, plan->x, plan->y,
                                          fixed_order, false, t.call.stream);
        if (status == CSPARSE_OK && (status = t.time(&taken, rival)) == CSPARSE_OK &&
            taken < *best) {
            std::swap(rival, s.cusparse);
            *best = taken;
        }
        cusparse_product_release(&rival);
    }
    return status;
}

csparse_status keep_fastest(csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    const row_matrix matrix = s.op.rows();
    bool suits;
    TRY(cusparse_product_suits(&suits, s.op.matrix, plan->x, plan->y, stream));
    if (!suits && !s.sliced && !s.tiled)
        return CSPARSE_OK;
    trial t;
    float cusparse = INFINITY, rows, sliced = INFINITY, tiled = INFINITY;
    TRY(t.prepare(*plan, stream));
    if (suits)
        TRY(time_cusparse(&cusparse, plan, t));
    TRY(t.time(&rows, [&] { return s.rows.run(matrix, t.call); }));
    if (s.sliced)
        TRY(t.time(&sliced, [&] { return s.sliced->run(matrix, t.call); }));
    if (s.tiled)
        TRY(t.time(&tiled, [&] { return s.tiled->run(t.call); }));

    if (std::min({rows, sliced, tiled}) < cusparse)
        cusparse_product_release(&s.cusparse);
    if (std::min(cusparse, rows) <= std::min(sliced, tiled))
        s.drop_copies();
    else if (sliced <= tiled)
        s.tiled.reset();
    else
        s.sliced.reset();
    return CSPARSE_OK;
}

bool wins_clearly(const sliced_product &copy, const row_matrix &matrix, const value_codes &codes)
{
    const double stored = (double)(type_size(matrix.index_type) + type_size(matrix.value_type));
    return copy.longest <= SHORT_ROW && matrix.rows >= MANY_ROWS &&
           copy.traffic(codes) <= std::min(CLEAR_WIN * stored * (double)matrix.nnz,
                                           tiled_product::traffic(matrix, codes));
}

/* Makes the copies that may be the fastest, and tells whether one is sure to be. What a
 * reproducible plan takes depends on the pattern alone. */
csparse_status make_copies(bool *is_settled, csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    const row_matrix matrix = s.op.rows();
    const csparse_place place = matrix_place(plan->matrix, stream);
    if (matrix.nnz == 0)
        return CSPARSE_OK;
    value_codes &codes = s.codes.emplace();
    codes.type = plan->x.type;
    TRY(codes.survey(matrix, stream));
    bool suits;
    TRY(s.sliced.emplace().survey(&suits, matrix, place));
    if (suits)
        TRY(s.sliced->build(matrix, codes, stream));
    else
        s.sliced.reset();
    const bool reproducible = plan->options.reproducible;
    *is_settled = reproducible || (s.sliced && wins_clearly(*s.sliced, matrix, codes));
    csparse_status status = CSPARSE_OK;
    if (!(s.sliced && *is_settled) && tiled_product::suits(matrix))
        status = s.tiled.emplace().build(matrix, codes, place);
    if (status == CSPARSE_OUT_OF_MEMORY && s.sliced) {
        s.tiled.reset();
        return CSPARSE_OK;
    }
    return status;
}

csparse_status choose_for_vector(csparse_plan *plan, bool may_copy, void *stream)
{
    product_state &s = state_of(plan);
    bool is_settled = plan->options.reproducible;
    s.drop_copies();
    if (may_copy && row_step(plan->x) == 1)
        TRY(make_copies(&is_settled, plan, stream));
    if (!s.sliced && !s.tiled)
        s.drop_copies();
    else if (is_settled)
        return CSPARSE_OK;
    /* Beside cuSPARSE too, for a run whose data it does not take. */
    TRY(prepare_rows(plan, stream));
    return is_settled ? CSPARSE_OK : keep_fastest(plan, stream);
}

/* cuSPARSE can transpose without a copy, but cannot conjugate without transposing. */
csparse_status choose_for_one_run(csparse_plan *plan, void *stream)
{
    bool suits = false;
    if (!lines_are_rows(*plan) || (plan->x.cols == 1 && plan->op != CSPARSE_OP_H))
        TRY(cusparse_product_suits(&suits, plan->matrix, plan->x, plan->y, stream));
    return suits ? cusparse_product_prepare(&state_of(plan).cusparse, plan->matrix, plan->op,
                                            plan->x, plan->y, false, true, stream)
                 : prepare_rows(plan, stream);
}

csparse_status choose(csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    if (plan->once)
        return choose_for_one_run(plan, stream);
    if (plan->x.cols > 1)
        return prepare_rows(plan, stream);
    TRY(s.op.prepare(*plan, stream));
    return with_copies_if_room(
        *plan, [&](bool may_copy) { return choose_for_vector(plan, may_copy, stream); });
}

void report(csparse_plan *plan)
{
    const product_state &s = state_of(plan);
    plan->bytes = s.op.bytes() + s.rows.bytes() + (int64_t)s.cusparse.workspace_bytes +
                  (s.codes ? s.codes->bytes() : 0) + (s.sliced ? s.sliced->bytes() : 0) +
                  (s.tiled ? s.tiled->bytes() : 0);
    if (s.sliced)
        snprintf(plan->method, sizeof plan->method, "sliced, %d-byte indices, %s values",
                 s.sliced->index_bytes, s.sliced->coded_values ? "coded" : "plain");
    else if (s.tiled)
        snprintf(plan->method, sizeof plan->method, "tiled, %s-byte indices, %d-byte values%s",
                 s.tiled->wide_tiles ? "2- or 4" : "2", (int)s.codes->width,
                 s.tiled->hot.count() ? ", hot columns first" : "");
    else
        snprintf(plan->method, sizeof plan->method, "%s",
                 s.rows.turned_x.data     ? "row kernel, on a copy of x by rows"
                 : !s.cusparse.handle     ? "row kernel"
                 : s.cusparse.fixed_order ? "cuSPARSE, algorithm 2"
                                          : "cuSPARSE");
}

csparse_status prepare(csparse_plan *plan, void *stream)
{
    plan->state = new (std::nothrow) product_state;
    if (!plan->state)
        return fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a plan");
    TRY(choose(plan, stream));
    report(plan);
    return CSPARSE_OK;
}

csparse_status refresh(csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    TRY(s.op.refresh(*plan, stream));
    if (s.codes)
        TRY(s.codes->survey(s.op.rows(), stream));
    if (s.sliced)
        TRY(s.sliced->refresh(s.op.rows(), *s.codes, stream));
    if (s.tiled)
        TRY(s.tiled->refresh(s.op.rows(), *s.codes, stream));
    report(plan);
    return CSPARSE_OK;
}

void release(csparse_plan *plan)
{
    delete (product_state *)plan->state;
}

} // namespace

const plan_engine product_device_engine = {prepare, refresh, run, release};
