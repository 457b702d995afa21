#include "src/ops/structure/pieces.h"

#include "src/ops/structure/gather_device.cuh"

static csparse_status add_lengths(int64_t *cursors, piece p, void *stream)
{
    return for_each(p.lines, stream, [=] __device__(int64_t i) {
        cursors[p.first_line + i] += piece_length(&p, i);
    });
}

static csparse_status place_entries(csparse_matrix to, const int64_t *cursors, piece p,
                                    void *stream)
{
    const csparse_matrix outline = *piece_outline(&p, &to);
    return for_each_entry(outline, stream, [=] __device__(int64_t i, int64_t k) {
        const int64_t n = k - line_start(&outline, i);
        const int64_t from = line_start(&p.from, piece_line(&p, i)) + n;
        const int64_t place = cursors[p.first_line + i] + n;
        index_set(to.indices, to.index_type, place, piece_index(&p, from, &to));
        move_value(to.values, place, p.from.values, from, to.value_type);
    });
}

csparse_status join_pieces_device(csparse_matrix **out, const csparse_info *info,
                                  const piece *pieces, int64_t count, csparse_place place)
{
    void *stream = place.stream;
    device_visit visit;
    TRY(visit.enter(place));
    const int64_t lines = info_lines(info);
    device_array<int64_t> starts;
    TRY(starts.allocate_zeroed(lines + 1, stream));
    int64_t nnz, *cursors = starts.data;
    for (int64_t i = 0; i < count; i++)
        TRY(add_lengths(cursors, pieces[i], stream));
    TRY(sum_those_before(starts, stream));
    TRY(device_read(&nnz, cursors + lines, stream));

    matrix_draft draft;
    TRY(draft.allocate(*info, nnz, place));
    const csparse_matrix m = *draft.matrix;
    TRY(for_each(lines + 1, stream, [=] __device__(int64_t line) {
        index_set(m.offsets, m.offset_type, line, cursors[line] + m.base);
    }));
    for (int64_t i = 0; i < count; i++) {
        TRY(place_entries(m, cursors, pieces[i], stream));
        TRY(add_lengths(cursors, pieces[i], stream));
    }
    return draft.finish(out, stream);
}
