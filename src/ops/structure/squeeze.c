#include "src/ops/structure/squeeze.h"

#include "src/ops/common/entries.h"
#include "src/ops/common/index_list.h"

#include <csparse/structure.h>

enum {
    CHEAP_OFFSETS = 1 << 16,
    OFFSETS_PER_ENTRY = 8 /* up to here they cost less than sorting the indices */
};

static csparse_status find_used(csparse_matrix **out, const csparse_matrix *matrix, void *stream)
{
    const csparse_info whole = csparse_get_info(matrix);
    const csparse_info info = {.rows = 1,
                               .cols = info_across(&whole),
                               .nnz = matrix->nnz,
                               .layout = CSPARSE_CSR,
                               .offset_type = CSPARSE_I64,
                               .index_type = matrix->index_type,
                               .value_type = CSPARSE_PATTERN,
                               .settings.base = matrix->base};
    const int64_t ends[] = {matrix->base, matrix->base + matrix->nnz};
    const csparse_place place = matrix_place(matrix, stream);
    void *offsets;
    csparse_matrix *line = NULL;
    TRY(buffer_allocate(&offsets, COUNT_OF(ends), sizeof *ends, place));
    csparse_status status = buffer_copy(offsets, place, ends, csparse_host(NULL), sizeof ends);
    if (status == CSPARSE_OK)
        status = matrix_borrow(&line, &info, place, offsets, matrix->indices, NULL);
    if (status == CSPARSE_OK)
        status = csparse_canonicalize(out, line, stream);
    matrix_drop_view(line);
    buffer_free(offsets, place);
    return status;
}

csparse_status squeeze_alike(const squeeze *s, prepared_matrix *steps, void *stream)
{
    if (!s->used)
        return CSPARSE_OK;
    if (!steps->owned)
        TRY(prepared_advance(
            steps, csparse_copy(&steps->next, steps->now, matrix_place(steps->now, stream))));
    csparse_matrix *m = steps->owned;
    *(m->layout == CSPARSE_CSR ? &m->cols : &m->rows) = s->numbers.kept + 2 * s->numbers.count + 1;
    m->order = ORDER_UNKNOWN;
    if (on_device(m->place))
        return renumber_device(m, s->numbers, stream);
    for (int64_t k = 0; k < m->nnz; k++) {
        const int64_t index = index_at(m->indices, m->index_type, k) - m->base;
        index_set(m->indices, m->index_type, k, squeezed_index(&s->numbers, index) + m->base);
    }
    return CSPARSE_OK;
}

csparse_status squeeze_if_wide(squeeze *out, prepared_matrix *steps, bool keeps_first, void *stream)
{
    *out = (squeeze){0};
    const csparse_info info = csparse_get_info(steps->now);
    if ((info_across(&info) - CHEAP_OFFSETS) / OFFSETS_PER_ENTRY <= info.nnz)
        return CSPARSE_OK;
    TRY(find_used(&out->used, steps->now, stream));
    out->numbers = (numbering){out->used->indices, out->used->index_type, out->used->base,
                               out->used->nnz, keeps_first ? info.nnz + 1 : 0};
    return squeeze_alike(out, steps, stream);
}

csparse_status squeeze_for_layout(squeeze *out, prepared_matrix *steps, csparse_layout layout,
                                  bool keeps_first, void *stream)
{
    *out = (squeeze){0};
    TRY(prepared_tidy(steps, steps->now->layout, false, stream));
    return steps->now->layout == layout ? CSPARSE_OK
                                        : squeeze_if_wide(out, steps, keeps_first, stream);
}

csparse_status squeeze_undo(int64_t *index, const squeeze *s, void *stream)
{
    const numbering *numbers = &s->numbers;
    if (!s->used || *index < numbers->kept)
        return CSPARSE_OK;
    TRY(index_fetch(index, numbers->used, numbers->type, (*index - numbers->kept) / 2,
                    matrix_place(s->used, stream)));
    *index -= numbers->base;
    return CSPARSE_OK;
}
