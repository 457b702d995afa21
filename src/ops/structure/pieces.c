#include "src/ops/structure/pieces.h"

#include "src/base/cast.h"
#include "src/base/memory.h"
#include "src/base/parallel.h"
#include "src/matrix/retype.h"
#include "src/ops/common/prefetch.h"

enum {
    LINES_AHEAD = 8 /* how early a listed line is fetched */
};

typedef struct placing {
    const piece *piece;
    const csparse_matrix *result;
    int64_t *cursors; /* for each line of the result, the place of its next entry */
    int64_t parts;
} placing;

static csparse_status place_part(void *context, int64_t part, int worker)
{
    (void)worker;
    const placing *job = context;
    const piece p = *job->piece;
    const csparse_matrix to = *job->result, *outline = piece_outline(job->piece, job->result);
    const size_t size = type_size(to.value_type);
    const int64_t last = part_first_line(outline, part + 1, job->parts);
    for (int64_t i = part_first_line(outline, part, job->parts); i < last; i++) {
        if (p.list && i + LINES_AHEAD < last)
            prefetch_entry(&p.from, line_start(&p.from, piece_line(&p, i + LINES_AHEAD)),
                           p.from.index_type, to.value_type);
        const int64_t from = line_start(&p.from, piece_line(&p, i)), length = piece_length(&p, i);
        const int64_t first = job->cursors[p.first_line + i];
        job->cursors[p.first_line + i] += length;
        for (int64_t n = 0; n < length; n++)
            index_set(to.indices, to.index_type, first + n, piece_index(&p, from + n, &to));
        if (size && length)
            memcpy(element_at(to.values, size, first), element_at(p.from.values, size, from),
                   (size_t)length * size);
    }
    return CSPARSE_OK;
}

/* For a piece that has no list and its lines to itself, so that its entries stay side by side. */
static csparse_status copy_part(void *context, int64_t part, int worker)
{
    (void)worker;
    const placing *job = context;
    const csparse_matrix *from = &job->piece->from, *to = job->result;
    const int64_t k = part_start(from->nnz, part, job->parts);
    const int64_t count = part_start(from->nnz, part + 1, job->parts) - k;
    const int64_t first = line_start(to, job->piece->first_line) + k;
    const size_t size = type_size(to->value_type);
    if (count == 0)
        return CSPARSE_OK;
    if (size)
        memcpy(element_at(to->values, size, first), element_at(from->values, size, k),
               (size_t)count * size);
    return cast_indices(element_at(to->indices, type_size(to->index_type), first), to->index_type,
                        element_at(from->indices, type_size(from->index_type), k), from->index_type,
                        count, job->piece->first_index + to->base - from->base, first, "indices");
}

/* `cursors` are lines + 1 zeros. */
static csparse_status join_on_host(csparse_matrix **out, csparse_info info, const piece *pieces,
                                   int64_t count, int64_t *cursors)
{
    const int64_t lines = info_lines(&info);
    for (const piece *p = pieces; p < pieces + count; p++)
        for (int64_t i = 0; i < p->lines; i++)
            cursors[p->first_line + i + 1] += piece_length(p, i);
    for (int64_t line = 0; line < lines; line++)
        cursors[line + 1] = add_saturated(cursors[line + 1], cursors[line]);
    info.nnz = cursors[lines];
    info_widen(&info);
    TRY(matrix_allocate(out, &info, csparse_host(NULL)));
    for (int64_t line = 0; line <= lines; line++)
        index_set((*out)->offsets, info.offset_type, line, cursors[line] + info.settings.base);
    for (const piece *p = pieces; p < pieces + count; p++) {
        const int threads = cpu_threads(0, piece_outline(p, *out)->nnz / ENTRIES_PER_THREAD);
        placing job = {p, *out, cursors, threads};
        const int64_t room =
            line_start(*out, p->first_line + p->lines) - line_start(*out, p->first_line);
        const bool whole = !p->list && room == p->from.nnz;
        TRY(parallel_for(threads, job.parts, whole ? copy_part : place_part, &job));
    }
    return CSPARSE_OK;
}

csparse_status join_pieces(csparse_matrix **out, csparse_info info, const piece *pieces,
                           int64_t count, csparse_place place)
{
    if (on_device(place))
        return join_pieces_device(out, &info, pieces, count, place);
    int64_t *cursors = memory_zeroed((size_t)info_lines(&info) + 1, sizeof *cursors);
    if (!cursors)
        return CSPARSE_OUT_OF_MEMORY;
    csparse_matrix *made = NULL;
    const csparse_status status = join_on_host(&made, info, pieces, count, cursors);
    free(cursors);
    return matrix_publish(out, made, status);
}
