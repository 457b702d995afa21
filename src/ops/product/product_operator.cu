#include "src/ops/product/product_operator.cuh"

#include "src/base/scalar.h"

#include <csparse/structure.h>

namespace
{

/* The copy is made by rearranging a matrix of numbers that stand for A's entries. Expanding stores
 * a unit diagonal as 1, so entry k is k + 2. */
constexpr uint64_t FIRST_ORIGIN = 2;

csparse_status trace_origins(csparse_matrix **out, const csparse_plan &plan, void *stream)
{
    const csparse_matrix *A = plan.matrix;
    csparse_info info = plan.info;
    info.value_type = info.nnz < INT32_MAX ? CSPARSE_U32 : CSPARSE_U64;
    const size_t size = type_size(info.value_type);
    device_array<uint8_t> numbers;
    TRY(numbers.allocate(info.nnz * (int64_t)size));
    void *data = numbers.data;
    TRY(for_each(info.nnz, stream,
                 [=] __device__(int64_t k) { unsigned_set(data, size, k, k + FIRST_ORIGIN); }));

    /* Lines of this layout are rows of op(A). */
    const csparse_layout layout = plan.op == CSPARSE_OP_N ? CSPARSE_CSR : CSPARSE_CSC;
    csparse_matrix *traced, *general = nullptr;
    TRY(matrix_borrow(&traced, &info, A->place, A->offsets, A->indices, data));
    csparse_status status = CSPARSE_OK;
    if (info.settings.kind != CSPARSE_GENERAL)
        status = csparse_expand(&general, traced, stream);
    if (status == CSPARSE_OK && general && general->layout == layout)
        std::swap(*out, general);
    else if (status == CSPARSE_OK)
        status = csparse_convert(out, general ? general : traced, layout, stream);
    csparse_destroy(general);
    csparse_destroy(traced);
    return status;
}

template <typename T>
struct gather_value {
    T *out;
    row_matrix from;
    csparse_matrix origins;
    size_t origin_size;
    int64_t lines;
    bool conjugates;
    int mirrored_side; /* for Hermitian: the sign of index - line in the mirrored triangle; else 0
                        */

    __device__ void operator()(int64_t k) const
    {
        const uint64_t origin = unsigned_at(origins.values, origin_size, k);
        const T value =
            origin < FIRST_ORIGIN ? T{1} : from.value<T>((int64_t)(origin - FIRST_ORIGIN));
        bool flip = conjugates;
        if (mirrored_side) {
            const int64_t line =
                line_of_entry(origins.offsets, origins.offset_type, lines, origins.base, k);
            const int64_t index = index_at(origins.indices, origins.index_type, k) - origins.base;
            flip ^= (index - line) * mirrored_side > 0;
        }
        out[k] = flip ? conjugate(value) : value;
    }
};

} // namespace

row_operator::~row_operator()
{
    matrix_drop_view(matrix);
    csparse_destroy(origins);
}

csparse_status row_operator::prepare(const csparse_plan &plan, void *stream)
{
    const csparse_matrix *from = plan.matrix;
    void *data = from->values;
    csparse_type type = from->value_type;
    if (plan.info.settings.kind != CSPARSE_GENERAL || !lines_are_rows(plan) ||
        plan.op == CSPARSE_OP_H) {
        TRY(trace_origins(&origins, plan, stream));
        from = origins;
        type = plan.x.type;
        TRY(values.allocate(from->nnz * (int64_t)type_size(type)));
        data = values.data;
    }
    const csparse_info info = {plan.y.rows,
                               plan.x.rows,
                               from->nnz,
                               CSPARSE_CSR,
                               from->offset_type,
                               from->index_type,
                               type,
                               {CSPARSE_GENERAL, CSPARSE_LOWER, CSPARSE_NON_UNIT, from->base}};
    TRY(matrix_borrow(&matrix, &info, from->place, from->offsets, from->indices, data));
    matrix->order = __atomic_load_n(&from->order, __ATOMIC_RELAXED);
    return refresh(plan, stream);
}

csparse_status row_operator::refresh(const csparse_plan &plan, void *stream)
{
    if (!origins)
        return CSPARSE_OK;
    const csparse_settings settings = plan.info.settings;
    const bool mirror_is_above = (settings.fill == CSPARSE_LOWER) == (plan.op == CSPARSE_OP_N);
    const bool hermitian =
        settings.kind == CSPARSE_HERMITIAN && class_of(plan.info.value_type) == CLASS_COMPLEX;
    return with_number(plan.x.type, [&](auto zero) {
        using T = decltype(zero);
        return for_each(origins->nnz, stream,
                        gather_value<T>{(T *)values.data, lines_of(plan.matrix), *origins,
                                        type_size(origins->value_type), matrix->rows,
                                        plan.op == CSPARSE_OP_H,
                                        hermitian ? mirror_is_above ? 1 : -1 : 0});
    });
}

row_matrix row_operator::rows() const
{
    return lines_of(matrix);
}

int64_t row_operator::bytes() const
{
    const csparse_info info = csparse_get_info(origins);
    return origins ? info_bytes(&info) + values.bytes() : 0;
}
