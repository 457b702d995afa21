/* One pass counts the entries of each line of the result, and a second puts them in place. Both
 * give the entries in the order of src/ops/structure/expand.c. */
#include "serialize/csp/read/scan.h"

#include "src/matrix/retype.h"
#include "src/matrix/stored_triangle.h"
#include "src/ops/common/entries.h"

/* The elements of each array that are in memory at a time. */
#define PANE ((int64_t)1 << 20)

typedef struct pane {
    void *data;
    element_range held;
} pane;

typedef struct scan {
    listed_entry *entry;
    csparse_info stored;
    stored_triangle meaning;
    element_range lines, across;
    int threads;
    pane panes[ARRAY_COUNT];

    csparse_info info; /* of the result; nnz grows while counting */
    void *arrays[ARRAY_COUNT];
    bool counting;
} scan;

/* Moves an array's pane over element k. */
static csparse_status move_pane(scan *s, array_id array, int64_t k)
{
    pane *p = &s->panes[array];
    const csparse_type type = array_type(&s->stored, array);
    const int64_t length = array_length(&s->stored, array);
    if (!p->data)
        TRY(buffer_allocate(&p->data, min_i64(PANE + 1, length), type_size(type),
                            csparse_host(NULL)));
    /* Panes of offsets overlap by one, so that each line's pair is validated together. */
    p->held = (element_range){k, min_i64((k / PANE + 1) * PANE + (array == ARRAY_OFFSETS), length)};
    return listed_read_elements(p->data, type, s->entry, array, k, p->held.end, s->threads);
}

static inline bool holds(element_range range, int64_t k)
{
    return k >= range.first && k < range.end;
}

/* Adds an entry of the whole matrix, if it lies in the rectangle. Its value is stored at k, or is
 * one if k is negative. Meanwhile offsets[line + 1] is the line's count, and then its cursor. */
static inline csparse_status give(scan *s, int64_t line, int64_t index, int64_t k, bool conjugated)
{
    if (!holds(s->lines, line) || !holds(s->across, index))
        return CSPARSE_OK;
    const int64_t after = line - s->lines.first + 1, base = s->info.settings.base;
    const int64_t cursor = index_at(s->arrays[ARRAY_OFFSETS], s->info.offset_type, after);
    index_set(s->arrays[ARRAY_OFFSETS], s->info.offset_type, after, cursor + 1);
    if (s->counting) {
        s->info.nnz++;
        return CSPARSE_OK;
    }
    index_set(s->arrays[ARRAY_INDICES], s->info.index_type, cursor - base,
              index - s->across.first + base);
    const size_t size = s->meaning.value_size;
    const pane *values = &s->panes[ARRAY_VALUES];
    if (size && k >= 0 && !holds(values->held, k))
        TRY(move_pane(s, ARRAY_VALUES, k));
    value_copy(s->arrays[ARRAY_VALUES], cursor - base, k < 0 ? s->meaning.one : values->data,
               k < 0 ? 0 : k - values->held.first, size);
    if (conjugated)
        value_conjugate(s->arrays[ARRAY_VALUES], cursor - base, size);
    return CSPARSE_OK;
}

static csparse_status give_line(scan *s, int64_t line, int64_t first, int64_t end)
{
    const bool has_one = line < s->meaning.ones;
    const pane *indices = &s->panes[ARRAY_INDICES];
    if (has_one && !s->meaning.ends_at_diagonal)
        TRY(give(s, line, line, -1, false));
    for (int64_t k = first; k < end; k++) {
        if (!holds(indices->held, k))
            TRY(move_pane(s, ARRAY_INDICES, k));
        const int64_t index =
            index_at(indices->data, s->stored.index_type, k - indices->held.first) -
            s->stored.settings.base;
        const int copies = copies_of(&s->meaning, line, index);
        if (copies > 0)
            TRY(give(s, line, index, k, false));
        if (copies > 1)
            TRY(give(s, index, line, k, s->meaning.conjugated));
    }
    return has_one && s->meaning.ends_at_diagonal ? give(s, line, line, -1, false) : CSPARSE_OK;
}

static csparse_status give_all(scan *s)
{
    const element_range lines =
        s->meaning.mirrored ? (element_range){0, info_lines(&s->stored)} : s->lines;
    const pane *offsets = &s->panes[ARRAY_OFFSETS];
    const csparse_type type = s->stored.offset_type;
    const int base = s->stored.settings.base;
    for (int64_t line = lines.first; line < lines.end; line++) {
        if (!holds(offsets->held, line) || !holds(offsets->held, line + 1))
            TRY(move_pane(s, ARRAY_OFFSETS, line));
        const int64_t at = line - offsets->held.first;
        TRY(give_line(s, line, index_at(offsets->data, type, at) - base,
                      index_at(offsets->data, type, at + 1) - base));
    }
    return CSPARSE_OK;
}

static csparse_status check_size(const scan *s, const csparse_read_options *options)
{
    csparse_info wanted = s->info;
    return info_as_requested(&wanted, options);
}

static csparse_status count_entries(scan *s, const csparse_read_options *options)
{
    s->info.nnz = 0;
    s->counting = true;
    TRY(check_size(s, options));
    free(s->arrays[ARRAY_OFFSETS]);
    s->arrays[ARRAY_OFFSETS] =
        memory_zeroed((size_t)info_lines(&s->info) + 1, type_size(s->info.offset_type));
    return s->arrays[ARRAY_OFFSETS] ? give_all(s) : CSPARSE_OUT_OF_MEMORY;
}

static csparse_status fill_arrays(scan *s, const csparse_read_options *options)
{
    TRY(count_entries(s, options));
    info_widen(&s->info);
    if (s->info.offset_type != s->stored.offset_type) /* the counts may have wrapped */
        TRY(count_entries(s, options));
    TRY(check_size(s, options));
    for (array_id array = ARRAY_INDICES; array < ARRAY_COUNT; array++)
        TRY(buffer_allocate(&s->arrays[array], array_length(&s->info, array),
                            element_size(array_type(&s->info, array)), csparse_host(NULL)));
    int64_t next = s->info.settings.base;
    for (int64_t i = 0; i <= info_lines(&s->info); i++) {
        const int64_t count = index_at(s->arrays[ARRAY_OFFSETS], s->info.offset_type, i);
        index_set(s->arrays[ARRAY_OFFSETS], s->info.offset_type, i, next);
        next += count;
    }
    s->counting = false;
    return give_all(s);
}

csparse_info info_of_part(const csparse_info *whole, element_range lines, element_range across)
{
    const element_range rows = whole->layout == CSPARSE_CSR ? lines : across;
    const element_range cols = whole->layout == CSPARSE_CSR ? across : lines;
    csparse_info info = info_as_general(*whole);
    info.rows = rows.end - rows.first;
    info.cols = cols.end - cols.first;
    return info;
}

csparse_status scan_rectangle(csparse_matrix **out, listed_entry *entry, element_range lines,
                              element_range across, const csparse_read_options *options)
{
    const csparse_info *info = listed_info(entry);
    scan s = {.entry = entry,
              .stored = *info,
              .meaning = stored_triangle_of(options->stored_only ? info_as_general(*info) : *info),
              .lines = lines,
              .across = across,
              .threads = options->threads,
              .info = info_of_part(info, lines, across)};
    const source *in = entry->walk->in;
    TRY(check_unkept_bytes(info_bytes(&s.stored) - in->size, &in->limits));
    TRY(meter_count_transfers(in->channel.meter, -1));
    const csparse_status status = fill_arrays(&s, options);
    for (array_id array = 0; array < ARRAY_COUNT; array++) {
        free(s.panes[array].data);
        if (status != CSPARSE_OK)
            free(s.arrays[array]);
    }
    TRY(status);
    return matrix_adopt(out, &s.info, csparse_host(NULL), s.arrays[ARRAY_OFFSETS],
                        s.arrays[ARRAY_INDICES], s.arrays[ARRAY_VALUES]);
}
