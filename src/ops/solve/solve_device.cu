/* op(T) y = alpha x on a device, by cuSPARSE. It is given op(T) as a canonical CSR matrix, and
 * solves in a panel of the plan's own, so the views may have any order, stride and alignment. */
#include "src/base/scalar.h"
#include "src/device/toolkit.h"
#include "src/matrix/spmat.h"
#include "src/ops/common/owned_matrix.cuh"
#include "src/ops/product/product_operator.cuh"
#include "src/ops/solve/solve.h"

#include <csparse/cuda.h>

#include <cstdio>
#include <new>

namespace
{

constexpr int64_t MOST_PANEL_COLUMNS = 128;
constexpr cusparseOperation_t AS_IS = CUSPARSE_OPERATION_NON_TRANSPOSE;

struct solver {
    row_operator triangle; /* a view of A may hold the other triangle too */
    bool merges = false;   /* A is not canonical */
    int64_t width = 0;
    device_array<uint8_t> panel; /* rows x width, by rows */
    device_array<uint8_t> workspace;
    alignas(16) uint8_t one[sizeof(c128)] = {};
    cudaDataType type = CUDA_R_64F;
    cusparseHandle_t handle = nullptr;
    cusparseSpMatDescr_t matrix = nullptr;
    cusparseDnVecDescr_t vector = nullptr;
    cusparseDnMatDescr_t block = nullptr;
    cusparseSpSVDescr_t vector_analysis = nullptr;
    cusparseSpSMDescr_t block_analysis = nullptr;

    void drop_analysis()
    {
        if (vector_analysis)
            (void)cusparseSpSV_destroyDescr(vector_analysis);
        if (block_analysis)
            (void)cusparseSpSM_destroyDescr(block_analysis);
        if (vector)
            (void)cusparseDestroyDnVec(vector);
        if (block)
            (void)cusparseDestroyDnMat(block);
        if (matrix)
            (void)cusparseDestroySpMat(matrix);
        vector_analysis = nullptr;
        block_analysis = nullptr;
        vector = nullptr;
        block = nullptr;
        matrix = nullptr;
    }

    ~solver()
    {
        drop_analysis();
        if (handle)
            (void)cusparseDestroy(handle);
    }
};

/* Makes s.triangle, or gives it A's present values. */
csparse_status read_triangle(solver &s, const csparse_plan &plan, void *stream)
{
    const bool first_time = !s.triangle.matrix;
    owned_matrix merged, widened;
    csparse_plan source = plan;
    if (s.merges) {
        TRY(csparse_canonicalize(&merged.matrix, source.matrix, stream));
        source.matrix = merged.matrix;
    }
    if (!first_time)
        return s.triangle.refresh(source, stream);
    if (plan.info.offset_type != plan.info.index_type) {
        TRY(csparse_cast(&widened.matrix, source.matrix, CSPARSE_I64, CSPARSE_I64,
                         CSPARSE_SAME_TYPE, stream));
        source.matrix = widened.matrix;
    }
    const csparse_matrix *A = plan.matrix;
    const uintptr_t addresses =
        (uintptr_t)A->offsets | (uintptr_t)A->indices | (uintptr_t)A->values;
    const bool usable = source.matrix == A && A->nnz > 0 && addresses % 16 == 0 &&
                        lines_are_rows(plan) && plan.op != CSPARSE_OP_H;
    source.info = csparse_get_info(source.matrix);
    source.info.settings.kind = usable ? CSPARSE_GENERAL : CSPARSE_TRIANGULAR;
    return s.triangle.prepare(source, stream);
}

template <typename T>
struct lacks_pivot {
    row_matrix m;

    __device__ bool operator()(int64_t row) const
    {
        const int64_t end = m.start(row + 1);
        int64_t low = m.start(row);
        for (int64_t high = end; low < high;) {
            const int64_t middle = low + (high - low) / 2;
            if (m.column(middle) < row)
                low = middle + 1;
            else
                high = middle;
        }
        return low == end || m.column(low) != row || is_zero(((const T *)m.values)[low]);
    }
};

/* cuSPARSE would divide by zero without a word. */
csparse_status check_pivots(const solver &s, const csparse_plan &plan, void *stream)
{
    if (plan.info.settings.diagonal == CSPARSE_UNIT)
        return CSPARSE_OK;
    int64_t row = -1;
    TRY(with_number(plan.y.type, [&](auto zero) {
        return find_first(&row, plan.y.rows, matrix_place(plan.matrix, stream),
                          lacks_pivot<decltype(zero)>{s.triangle.rows()});
    }));
    return row < 0 ? CSPARSE_OK : fail_singular(row);
}

csparse_status check(cusparseStatus_t result)
{
    return check_cusparse(result, "solve");
}

csparse_status describe_triangle(solver &s, const csparse_plan &plan, void *stream)
{
    const csparse_settings settings = plan.info.settings;
    cusparseFillMode_t fill = (settings.fill == CSPARSE_LOWER) == (plan.op == CSPARSE_OP_N)
                                  ? CUSPARSE_FILL_MODE_LOWER
                                  : CUSPARSE_FILL_MODE_UPPER;
    cusparseDiagType_t diagonal =
        settings.diagonal == CSPARSE_UNIT ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
    TRY(csparse_create_spmat_descr(&s.matrix, s.triangle.matrix, stream));
    TRY(check(cusparseSpMatSetAttribute(s.matrix, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill)));
    return check(
        cusparseSpMatSetAttribute(s.matrix, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
}

csparse_status analyze_for_vector(solver &s, int64_t rows)
{
    size_t bytes = 0;
    TRY(check(cusparseCreateDnVec(&s.vector, rows, s.panel.data, s.type)));
    TRY(check(cusparseSpSV_createDescr(&s.vector_analysis)));
    TRY(check(cusparseSpSV_bufferSize(s.handle, AS_IS, s.one, s.matrix, s.vector, s.vector, s.type,
                                      CUSPARSE_SPSV_ALG_DEFAULT, s.vector_analysis, &bytes)));
    TRY(s.workspace.allocate((int64_t)bytes));
    return check(cusparseSpSV_analysis(s.handle, AS_IS, s.one, s.matrix, s.vector, s.vector, s.type,
                                       CUSPARSE_SPSV_ALG_DEFAULT, s.vector_analysis,
                                       s.workspace.data));
}

csparse_status analyze_for_block(solver &s, int64_t rows)
{
    size_t bytes = 0;
    TRY(check(cusparseCreateDnMat(&s.block, rows, s.width, s.width, s.panel.data, s.type,
                                  CUSPARSE_ORDER_ROW)));
    TRY(check(cusparseSpSM_createDescr(&s.block_analysis)));
    TRY(check(cusparseSpSM_bufferSize(s.handle, AS_IS, AS_IS, s.one, s.matrix, s.block, s.block,
                                      s.type, CUSPARSE_SPSM_ALG_DEFAULT, s.block_analysis,
                                      &bytes)));
    TRY(s.workspace.allocate((int64_t)bytes));
    return check(cusparseSpSM_analysis(s.handle, AS_IS, AS_IS, s.one, s.matrix, s.block, s.block,
                                       s.type, CUSPARSE_SPSM_ALG_DEFAULT, s.block_analysis,
                                       s.workspace.data));
}

csparse_status analyze(solver &s, const csparse_plan &plan, void *stream)
{
    s.drop_analysis();
    TRY(describe_triangle(s, plan, stream));
    return s.width == 1 ? analyze_for_vector(s, plan.y.rows) : analyze_for_block(s, plan.y.rows);
}

csparse_status prepare(csparse_plan *plan, void *stream)
{
    plan->state = new (std::nothrow) solver;
    if (!plan->state)
        return fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a plan");
    solver &s = *(solver *)plan->state;
    const csparse_dense y = plan->y;
    bool canonical;
    TRY(matrix_is_canonical(&canonical, plan->matrix, stream));
    s.merges = !canonical;
    TRY(read_triangle(s, *plan, stream));
    TRY(check_pivots(s, *plan, stream));

    s.width = divide_up(y.cols, divide_up(y.cols, MOST_PANEL_COLUMNS));
    TRY(s.panel.allocate_zeroed(y.rows * s.width * (int64_t)type_size(y.type), stream));
    (void)cuda_type_of(&s.type, y.type);
    (void)scalar_set(s.one, y.type, 0, scalar_integer(false, 1));
    TRY(check(cusparseCreate(&s.handle)));
    TRY(check(cusparseSetStream(s.handle, (cudaStream_t)stream)));
    TRY(analyze(s, *plan, stream));
    plan->bytes = s.triangle.bytes() + s.panel.bytes() + s.workspace.bytes();
    snprintf(plan->method, sizeof plan->method, "cuSPARSE %s on %s", s.vector ? "SpSV" : "SpSM",
             s.triangle.origins ? "a copy by rows" : "the matrix");
    return CSPARSE_OK;
}

csparse_status refresh(csparse_plan *plan, void *stream)
{
    solver &s = *(solver *)plan->state;
    TRY(read_triangle(s, *plan, stream));
    TRY(check_pivots(s, *plan, stream));
    TRY(check(cusparseSetStream(s.handle, (cudaStream_t)stream)));
    const cusparseStatus_t result = toolkit_update_solve(
        s.handle, s.vector_analysis, s.block_analysis, s.triangle.matrix->values);
    return result == CUSPARSE_STATUS_NOT_SUPPORTED ? analyze(s, *plan, stream) : check(result);
}

/* Moves the columns from `first` on between a view and the panel, which is padded with zeros. */
template <typename T>
struct move_panel {
    T *panel;
    int64_t width, first;
    csparse_dense view;
    bool inward;
    T alpha;

    __device__ void operator()(int64_t k) const
    {
        const int64_t row = k / width, column = first + k % width;
        const int64_t at = row * row_step(view) + column * column_step(view);
        if (inward)
            panel[k] = column < view.cols ? alpha * ((const T *)view.data)[at] : T{};
        else if (column < view.cols)
            ((T *)view.data)[at] = panel[k];
    }
};

csparse_status solve_panel(const solver &s)
{
    return check(s.vector
                     ? cusparseSpSV_solve(s.handle, AS_IS, s.one, s.matrix, s.vector, s.vector,
                                          s.type, CUSPARSE_SPSV_ALG_DEFAULT, s.vector_analysis)
                     : cusparseSpSM_solve(s.handle, AS_IS, AS_IS, s.one, s.matrix, s.block, s.block,
                                          s.type, CUSPARSE_SPSM_ALG_DEFAULT, s.block_analysis));
}

csparse_status run(csparse_plan *plan, const void *alpha, csparse_dense x, const void *,
                   csparse_dense y, void *stream)
{
    const solver &s = *(const solver *)plan->state;
    TRY(check(cusparseSetStream(s.handle, (cudaStream_t)stream)));
    return with_number(y.type, [&](auto zero) {
        using T = decltype(zero);
        T *panel = (T *)s.panel.data;
        const int64_t count = y.rows * s.width;
        for (int64_t first = 0; first < y.cols; first += s.width) {
            TRY(for_each(count, stream,
                         move_panel<T>{panel, s.width, first, x, true, number_at<T>(alpha)}));
            TRY(solve_panel(s));
            TRY(for_each(count, stream, move_panel<T>{panel, s.width, first, y, false, zero}));
        }
        return CSPARSE_OK;
    });
}

void release(csparse_plan *plan)
{
    delete (solver *)plan->state;
}

} // namespace

const plan_engine solve_device_engine = {prepare, refresh, run, release};
