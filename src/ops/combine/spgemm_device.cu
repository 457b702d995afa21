/* A sparse product on a device. Our own kernel takes one with short rows, and cuSPARSE any other
 * that it can. For the rest, too large for it, every term is written out as an entry, and the
 * duplicates are added up. A product with too many terms for that is computed in halves. */
#include "src/device/toolkit.h"
#include "src/matrix/retype.h"
#include "src/ops/combine/spgemm_cusparse.h"
#include "src/ops/combine/spgemm_short_rows.cuh"
#include "src/ops/common/row_matrix.cuh"
#include "src/ops/structure/gather_device.cuh"
#include "src/ops/structure/window.h"

#include <csparse/structure.h>

namespace
{

/* cuSPARSE's 32-bit arithmetic overflows a little before 2^31. */
constexpr int64_t MOST_NARROW = INT32_MAX - (1 << 24);

/* A term that is written out and sorted takes about 48 bytes. */
constexpr int64_t MOST_TERMS_WRITTEN = 1 << 26;

csparse_info with_width(csparse_info info, csparse_type width)
{
    info.offset_type = info.index_type = width;
    info.settings.base = 0;
    return info;
}

/* Copies `from` with the index types and base of `info`, which hold it. Leaves *out NULL if it has
 * them already, in aligned arrays. */
csparse_status reindex(csparse_matrix **out, const csparse_matrix *from, csparse_info info,
                       csparse_place place)
{
    const uintptr_t addresses =
        (uintptr_t)from->offsets | (uintptr_t)from->indices | (uintptr_t)from->values;
    if (from->offset_type == info.offset_type && from->index_type == info.index_type &&
        from->base == info.settings.base && addresses % 16 == 0)
        return CSPARSE_OK;
    TRY(matrix_allocate(out, &info, place));
    const row_matrix m = lines_of(from);
    const csparse_matrix to = **out;
    TRY(for_each(max_i64(m.rows + 1, m.nnz), place.stream, [=] __device__(int64_t i) {
        if (i <= m.rows)
            index_set(to.offsets, to.offset_type, i, m.start(i) + to.base);
        if (i < m.nnz)
            index_set(to.indices, to.index_type, i, m.column(i) + to.base);
    }));
    return device_copy_async(to.values, m.values, (size_t)array_bytes(&info, ARRAY_VALUES),
                             place.stream);
}

/* starts[k] counts the terms of a product that come before those of left's entry k. */
csparse_status count_terms(int64_t *terms, device_array<int64_t> &starts, const combination &c)
{
    const row_matrix left = lines_of(c.left), right = lines_of(c.right);
    TRY(starts.allocate(left.nnz + 1));
    int64_t *data = starts.data;
    TRY(for_each(left.nnz + 1, c.place.stream, [=] __device__(int64_t k) {
        data[k] = k < left.nnz ? right.start(left.column(k) + 1) - right.start(left.column(k)) : 0;
    }));
    TRY(sum_those_before(starts, c.place.stream));
    return device_read(terms, data + left.nnz, c.place.stream);
}

template <typename T>
struct write_term {
    int64_t *indices;
    T *values;
    row_matrix left, right;
    const int64_t *starts;

    __device__ void operator()(int64_t term) const
    {
        const int64_t i = line_of_entry(starts, CSPARSE_I64, left.nnz, 0, term);
        const int64_t k = right.start(left.column(i)) + term - starts[i];
        indices[term] = right.column(k);
        values[term] = ((const T *)left.values)[i] * ((const T *)right.values)[k];
    }
};

csparse_status sum_terms(csparse_matrix **out, const combination &c, int64_t count,
                         const int64_t *starts)
{
    csparse_info info = with_width(c.result, CSPARSE_I64);
    info.nnz = count;
    owned_matrix terms;
    TRY(matrix_allocate(&terms.matrix, &info, c.place));
    const row_matrix left = lines_of(c.left), right = lines_of(c.right);
    int64_t *offsets = (int64_t *)terms.matrix->offsets;
    TRY(for_each(left.rows + 1, c.place.stream,
                 [=] __device__(int64_t line) { offsets[line] = starts[left.start(line)]; }));
    TRY(with_number(info.value_type, [&](auto zero) {
        using T = decltype(zero);
        return for_each(count, c.place.stream,
                        write_term<T>{(int64_t *)terms.matrix->indices, (T *)terms.matrix->values,
                                      left, right, starts});
    }));
    return csparse_canonicalize(out, terms.matrix, c.place.stream);
}

/* Leaves *out NULL if cuSPARSE cannot do it. */
csparse_status try_cusparse(csparse_matrix **out, combination c, int64_t terms)
{
    const csparse_matrix *A = c.left, *B = c.right;
    const int64_t side = max_i64(max_i64(A->rows, A->cols), max_i64(B->rows, B->cols));
    const bool narrow = max_i64(terms, max_i64(A->nnz, B->nnz)) <= MOST_NARROW;
    if (terms == 0 || A->nnz == 0 || B->nnz == 0 || side > MOST_NARROW ||
        !(narrow || TOOLKIT_HAS_WIDE_SPGEMM))
        return CSPARSE_OK;
    const csparse_type width = narrow ? CSPARSE_I32 : CSPARSE_I64;
    owned_matrix left, right;
    TRY(reindex(&left.matrix, A, with_width(csparse_get_info(A), width), c.place));
    TRY(reindex(&right.matrix, B, with_width(csparse_get_info(B), width), c.place));
    c.left = left.matrix ? left.matrix : A;
    c.right = right.matrix ? right.matrix : B;
    c.result = with_width(c.result, width);
    return spgemm_cusparse(out, &c);
}

/* The product of lines [first, end) of the left operand. */
csparse_status multiply_lines(csparse_matrix **out, combination c, int64_t first, int64_t end)
{
    window part = window_of_all(c.left);
    const bool by_rows = c.left->layout == CSPARSE_CSR;
    (by_rows ? part.first_row : part.first_col) = first;
    (by_rows ? part.end_row : part.end_col) = end;
    (by_rows ? c.result.rows : c.result.cols) = end - first;
    owned_matrix left;
    TRY(window_take(&left.matrix, c.left, part, c.place.stream));
    c.left = left.matrix;
    return spgemm_device(out, &c);
}

csparse_status multiply_halves(csparse_matrix **out, const combination &c)
{
    const int64_t lines = matrix_lines(c.left), middle = lines / 2;
    owned_matrix halves[2];
    TRY(multiply_lines(&halves[0].matrix, c, 0, middle));
    TRY(multiply_lines(&halves[1].matrix, c, middle, lines));
    const row_matrix top = lines_of(halves[0].matrix), bottom = lines_of(halves[1].matrix);
    matrix_draft draft;
    TRY(draft.allocate(c.result, top.nnz + bottom.nnz, c.place));
    const csparse_matrix m = *draft.matrix;
    TRY(for_each(lines + 1, c.place.stream, [=] __device__(int64_t line) {
        const int64_t start =
            line < middle ? top.start(line) : top.nnz + bottom.start(line - middle);
        index_set(m.offsets, m.offset_type, line, start + m.base);
    }));
    TRY(for_each(m.nnz, c.place.stream, [=] __device__(int64_t k) {
        const row_matrix &half = k < top.nnz ? top : bottom;
        const int64_t position = k < top.nnz ? k : k - top.nnz;
        put_entry(m, k, {true, 0, half.column(position), half.values, position});
    }));
    return draft.finish(out, c.place.stream);
}

} // namespace

csparse_status spgemm_device(csparse_matrix **out, const combination *c)
{
    TRY(multiply_short_rows(out, *c));
    if (*out)
        return CSPARSE_OK;
    device_array<int64_t> starts;
    int64_t terms;
    TRY(count_terms(&terms, starts, *c));
    owned_matrix found;
    TRY(try_cusparse(&found.matrix, *c, terms));
    if (!found.matrix && terms > MOST_TERMS_WRITTEN && matrix_lines(c->left) > 1) {
        starts.release();
        return multiply_halves(out, *c);
    }
    if (!found.matrix)
        TRY(sum_terms(&found.matrix, *c, terms, starts.data));
    csparse_info info = c->result;
    info.nnz = found.matrix->nnz;
    info_widen(&info);
    TRY(reindex(out, found.matrix, info, c->place));
    if (!*out)
        std::swap(*out, found.matrix);
    return CSPARSE_OK;
}
