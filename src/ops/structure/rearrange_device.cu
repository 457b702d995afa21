/* The operations that move entries, each as a source of candidates. */
#include "src/ops/structure/rearrange_device.h"

#include "src/matrix/stored_triangle.h"
#include "src/ops/common/sum.h"
#include "src/ops/structure/gather_device.cuh"
#include "src/ops/structure/merge.h"
#include "src/ops/structure/squeeze.h"

/* The candidates are the stored entries, the ones and the mirror images, in the order in which
 * they lie along a line. */
struct expanded_entries {
    csparse_matrix m;
    stored_triangle stored;
    const void *one;
    int64_t first_one;
    window part; /* in lines */

    __device__ candidate in_whole(int64_t k) const
    {
        const int64_t past = k - first_one;
        if (past >= 0 && past < stored.ones)
            return {true, past, past, one, 0};
        candidate entry = stored_entry(m, past < 0 ? k : past - stored.ones);
        const int copies = copies_of(&stored, entry.line, entry.index);
        entry.kept = copies > 0;
        if ((past < 0) == stored.ends_at_diagonal)
            return entry;
        return {copies > 1, entry.index, entry.line, m.values, entry.position, stored.conjugated};
    }

    __device__ candidate operator()(int64_t k) const
    {
        candidate entry = in_whole(k);
        entry.kept = entry.kept && window_holds(&part, entry.line, entry.index);
        entry.line -= part.first_row;
        entry.index -= part.first_col;
        return entry;
    }
};

csparse_status expand_triangle_device(csparse_matrix **out, const csparse_matrix *matrix,
                                      const window *part, void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    const csparse_matrix m = *matrix;
    const stored_triangle stored = stored_triangle_of(csparse_get_info(matrix));
    device_array<uint64_t> constant;
    TRY(constant.allocate(COUNT_OF(stored.one)));
    TRY(device_copy_async(constant.data, stored.one, sizeof stored.one, stream));
    const void *one = constant.data;
    const window wanted = part ? *part : window_of_all(matrix);
    const window lines = window_in_lines(wanted, m.layout);
    const int64_t images = stored.mirrored ? m.nnz : 0;
    const expanded_entries source = {m, stored, one, stored.ends_at_diagonal ? m.nnz : images,
                                     lines};
    const csparse_info info = window_info(matrix, wanted);
    const csparse_place place = matrix_place(matrix, stream);
    const int64_t count = m.nnz + stored.ones + images;
    return part ? gather_few(out, info, place, count, source)
                : gather_sorted(out, info, place, within_line::as_given, count, source);
}

csparse_status copy_lines_device(csparse_matrix **out, const csparse_info *info,
                                 const csparse_matrix *matrix, int64_t line, int64_t first,
                                 void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    matrix_draft draft;
    TRY(matrix_adopt(&draft.matrix, info, matrix->place, nullptr, nullptr, nullptr));
    /* Allocating takes as long as copying, so one array is copied while the next is allocated. */
    for (const array_id array : {ARRAY_VALUES, ARRAY_INDICES}) {
        const size_t size = type_size(array_type(info, array)), bytes = size * info->nnz;
        void **to = array == ARRAY_VALUES ? &draft.matrix->values : &draft.matrix->indices;
        if (size > 0)
            TRY(device_allocate(to, bytes));
        TRY(device_copy_async(*to, element_at(matrix_array(matrix, array), size, first), bytes,
                              stream));
    }
    TRY(device_allocate(&draft.matrix->offsets, (size_t)array_bytes(info, ARRAY_OFFSETS)));
    const csparse_matrix m = *draft.matrix;
    TRY(for_each(info_lines(info) + 1, stream,
                 [=, offsets = matrix->offsets] __device__(int64_t i) {
                     index_set(m.offsets, m.offset_type, i,
                               index_at(offsets, m.offset_type, line + i) - first);
                 }));
    return draft.finish(out, stream);
}

csparse_status window_take_device(csparse_matrix **out, const csparse_info *info,
                                  const csparse_matrix *matrix, window part, void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    const csparse_matrix m = *matrix;
    const int64_t first_line = window_first_line(&part, m.layout);
    int64_t first, end;
    TRY(lines_span(&first, &end, matrix, first_line, info_lines(info), stream));
    return gather_in_order(
        out, *info, matrix_place(matrix, stream), end - first,
        [=] __device__(int64_t k) {
            const int64_t line = stored_entry(m, first + k).line;
            const int64_t index = window_index(&part, &m, line, first + k);
            return candidate{index >= 0, line - first_line, index, m.values, first + k};
        },
        [=] __device__(int64_t line) { return line_start(&m, first_line + line) - first; });
}

csparse_status renumber_device(csparse_matrix *matrix, numbering numbers, void *stream)
{
    device_visit visit;
    TRY(visit.enter(matrix->place));
    const csparse_matrix m = *matrix;
    TRY(for_each(m.nnz, stream, [=] __device__(int64_t k) {
        const int64_t index = index_at(m.indices, m.index_type, k) - m.base;
        index_set(m.indices, m.index_type, k, squeezed_index(&numbers, index) + m.base);
    }));
    return device_wait(stream);
}

/* Of a sorted matrix: whether entry k is the first with its line and index. */
static __device__ bool leads_run(const csparse_matrix &m, int64_t k)
{
    return k == 0 ||
           index_at(m.indices, m.index_type, k) != index_at(m.indices, m.index_type, k - 1) ||
           line_start(&m, stored_entry(m, k).line) == k;
}

static __device__ int64_t run_end(const csparse_matrix &m, int64_t k)
{
    const candidate entry = stored_entry(m, k);
    const int64_t end = line_start(&m, entry.line + 1);
    while (k < end && index_at(m.indices, m.index_type, k) == entry.index + m.base)
        k++;
    return k;
}

struct run_description {
    int64_t line, index, count;
};

static csparse_status refuse_run(const csparse_matrix *sorted, int64_t k, void *stream)
{
    const csparse_matrix m = *sorted;
    device_array<run_description> memory;
    TRY(memory.allocate(1));
    run_description run, *found = memory.data;
    TRY(for_each(1, stream, [=] __device__(int64_t) {
        const candidate entry = stored_entry(m, k);
        *found = {entry.line, entry.index + m.base, run_end(m, k) - k};
    }));
    TRY(device_read(&run, found, stream));
    return refuse_sum(sorted, run.line, run.index, run.count);
}

/* One thread adds up each run, in place, since a floating sum must keep its order. */
static csparse_status merge_sorted(csparse_matrix **out, csparse_matrix *sorted, void *stream)
{
    const csparse_matrix m = *sorted;
    const csparse_place place = matrix_place(sorted, stream);
    int64_t bad;
    TRY(find_first(&bad, m.nnz, place, [=] __device__(int64_t k) {
        const int64_t end = leads_run(m, k) ? run_end(m, k) : k;
        return end - k > 1 && !sum_values(m.values, m.value_type, k, end);
    }));
    if (bad >= 0)
        return refuse_run(sorted, bad, stream);
    TRY(gather_in_order(
        out, csparse_get_info(sorted), place, m.nnz,
        [=] __device__(int64_t k) {
            candidate entry = stored_entry(m, k);
            entry.kept = leads_run(m, k);
            return entry;
        },
        [=] __device__(int64_t line) { return line_start(&m, line); }));
    matrix_mark_canonical(*out);
    return CSPARSE_OK;
}

csparse_status canonicalize_device(csparse_matrix **out, const csparse_matrix *matrix, void *stream)
{
    const csparse_place place = matrix_place(matrix, stream);
    bool canonical;
    TRY(matrix_is_canonical(&canonical, matrix, stream));
    if (canonical)
        return csparse_copy(out, matrix, place);
    device_visit visit;
    TRY(visit.enter(place));
    const csparse_matrix m = *matrix;
    owned_matrix sorted;
    TRY(gather_sorted(&sorted.matrix, csparse_get_info(matrix), place, within_line::by_index, m.nnz,
                      [=] __device__(int64_t k) { return stored_entry(m, k); }));
    return merge_sorted(out, sorted.matrix, stream);
}

csparse_status assemble_device(csparse_matrix **out, const csparse_info *info, const void *rows,
                               const void *cols, const void *values, csparse_place place)
{
    device_visit visit;
    TRY(visit.enter(place));
    const bool by_rows = info->layout == CSPARSE_CSR;
    const void *lines = by_rows ? rows : cols, *indices = by_rows ? cols : rows;
    const csparse_type type = info->index_type;
    const int base = info->settings.base;
    owned_matrix sorted;
    TRY(gather_sorted(&sorted.matrix, *info, place, within_line::by_index, info->nnz,
                      [=] __device__(int64_t k) {
                          return candidate{true, index_at(lines, type, k) - base,
                                           index_at(indices, type, k) - base, values, k};
                      }));
    return merge_sorted(out, sorted.matrix, place.stream);
}
