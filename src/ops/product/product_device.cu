/* The device's product engine: it chooses between cuSPARSE and our own kernels. */
#include "src/ops/product/product_cusparse.h"
#include "src/ops/product/product_operator.cuh"
#include "src/ops/product/product_rows.cuh"
#include "src/ops/product/product_sliced.cuh"

#include <cstdio>
#include <memory>
#include <new>

namespace
{

/* With this share of cuSPARSE's traffic, and short rows enough to fill a device, the sliced copy
 * wins without a trial. */
constexpr double CLEAR_WIN = 0.8;
constexpr int64_t SHORT_ROW = 64, MANY_ROWS = 1 << 18;

struct product_state {
    row_operator op; /* left empty when cuSPARSE works on A itself */
    rows_product rows;
    cusparse_product cusparse = {};
    std::unique_ptr<sliced_product> sliced;

    ~product_state()
    {
        cusparse_product_release(&cusparse);
    }
};

product_state &state_of(csparse_plan *plan)
{
    return *(product_state *)plan->state;
}

csparse_status prepare_rows(csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    if (!s.op.matrix)
        TRY(s.op.prepare(*plan, stream));
    return s.rows.prepare(s.op.rows(), stream);
}

csparse_status run(csparse_plan *plan, const void *alpha, csparse_dense x, const void *beta,
                   csparse_dense y, void *stream)
{
    product_state &s = state_of(plan);
    const product_call call = {alpha, beta, x, y, stream};
    if (s.sliced)
        return s.sliced->run(s.op.rows(), call);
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
    alignas(16) double zero[2] = {}, any[2] = {1, 1};
    product_call call = {};

    ~trial()
    {
        for (cudaEvent_t event : {start, end})
            if (event)
                (void)cudaEventDestroy(event);
    }

    csparse_status prepare(const csparse_plan &plan, void *stream)
    {
        TRY(x.allocate_zeroed(dense_span(plan.x), stream));
        TRY(y.allocate(dense_span(plan.y)));
        call = {any, zero, plan.x, plan.y, stream};
        call.x.data = x.data;
        call.y.data = y.data;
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
            return cusparse_product_run(&product, any, call.x, zero, call.y, call.stream);
        });
    }
};

/* Keeps the fastest of the sliced copy, if there is one, and cuSPARSE's two algorithms. */
csparse_status keep_fastest(csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    trial t;
    float best, other;
    TRY(t.prepare(*plan, stream));
    TRY(t.time(&best, s.cusparse));

    cusparse_product rival = {};
    csparse_status status = cusparse_product_prepare(&rival, s.op.matrix, CSPARSE_OP_N, plan->x,
                                                     plan->y, true, false, stream);
    if (status == CSPARSE_OK && (status = t.time(&other, rival)) == CSPARSE_OK && other < best) {
        std::swap(rival, s.cusparse);
        best = other;
    }
    cusparse_product_release(&rival);
    if (status != CSPARSE_OK || !s.sliced)
        return status;

    TRY(t.time(&other, [&] { return s.sliced->run(s.op.rows(), t.call); }));
    if (other < best)
        cusparse_product_release(&s.cusparse);
    else
        s.sliced.reset();
    return CSPARSE_OK;
}

/* The copy is only for speed, so a device that has no room for it does without. A reproducible plan
 * must not depend on that. */
csparse_status try_sliced(csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    s.sliced.reset(new (std::nothrow) sliced_product);
    if (!s.sliced)
        return fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a plan");
    bool suits = false;
    csparse_status status =
        s.sliced->survey(&suits, s.op.rows(), matrix_place(plan->matrix, stream));
    if (status == CSPARSE_OK && suits)
        status = s.sliced->build(s.op.rows(), stream);
    if (status != CSPARSE_OK || !suits)
        s.sliced.reset();
    return status == CSPARSE_OUT_OF_MEMORY && !plan->options.reproducible ? CSPARSE_OK : status;
}

csparse_status choose(csparse_plan *plan, void *stream)
{
    product_state &s = state_of(plan);
    const csparse_dense x = plan->x, y = plan->y;
    const bool reproducible = plan->options.reproducible;
    bool suits;
    if (plan->once) {
        /* cuSPARSE cannot conjugate without transposing. */
        TRY(cusparse_product_suits(&suits, plan->matrix, x, y, stream));
        if (suits && !(plan->op == CSPARSE_OP_H && lines_are_rows(*plan)))
            return cusparse_product_prepare(&s.cusparse, plan->matrix, plan->op, x, y, false, true,
                                            stream);
        return prepare_rows(plan, stream);
    }

    TRY(s.op.prepare(*plan, stream));
    if (x.cols == 1 && row_step(x) == 1 && !plan->options.save_memory)
        TRY(try_sliced(plan, stream));
    if (s.sliced && (reproducible || (s.sliced->traffic(s.op.rows()) <= CLEAR_WIN &&
                                      s.sliced->longest <= SHORT_ROW && y.rows >= MANY_ROWS)))
        return CSPARSE_OK;
    TRY(cusparse_product_suits(&suits, s.op.matrix, x, y, stream));
    if (suits && !(reproducible && x.cols > 1)) {
        TRY(cusparse_product_prepare(&s.cusparse, s.op.matrix, CSPARSE_OP_N, x, y, reproducible,
                                     false, stream));
        if (x.cols == 1 && !reproducible)
            TRY(keep_fastest(plan, stream));
    }
    /* Beside cuSPARSE too, for a run whose data it does not take. */
    return s.sliced ? CSPARSE_OK : prepare_rows(plan, stream);
}

void report(csparse_plan *plan)
{
    const product_state &s = state_of(plan);
    plan->bytes = s.op.bytes() + s.rows.long_rows.bytes() + (int64_t)s.cusparse.workspace_bytes +
                  (s.sliced ? s.sliced->bytes() : 0);
    if (s.sliced)
        snprintf(plan->method, sizeof plan->method, "sliced, %d-byte indices, %s values",
                 s.sliced->index_bytes, s.sliced->coded_values ? "coded" : "plain");
    else
        snprintf(plan->method, sizeof plan->method, "%s",
                 !s.cusparse.handle       ? "row kernel"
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
    if (s.sliced)
        TRY(s.sliced->refresh(s.op.rows(), stream));
    report(plan);
    return CSPARSE_OK;
}

void release(csparse_plan *plan)
{
    delete (product_state *)plan->state;
}

} // namespace

const plan_engine product_device_engine = {prepare, refresh, run, release};
