#include "serialize/formats/collector.h"

#include "src/base/arithmetic.h"
#include "src/base/parallel.h"
#include "src/ops/assemble.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_BANDS = 256,
    BAND_ENTRIES = 32 * 1024, /* aimed at, while there are bands to spare */
    /* Offsets are filled ahead of the triplets only this far, so that a few bytes of input cannot
     * take much memory before the input is known to be whole. */
    FREE_LINES = 1 << 20,
    LINES_PER_ENTRY = 16
};

typedef struct band {
    byte_list lines, indices, values; /* lines count from the band's first */
    csparse_matrix *assembled;
} band;

struct collector {
    csparse_info info; /* nnz counts what `indices` holds */
    size_t offset_size, index_size, value_size;
    size_t line_size; /* in a band; short where it can be, or a pattern would take twice its size */
    int64_t max_bytes, backed, added;
    byte_list offsets, indices, values;
    int64_t started;               /* the lines that have their offset */
    int64_t last_line, last_index; /* of the latest ascending triplet */
    bool banded;
    int shift, band_count; /* line >> shift is a line's band */
    band bands[MAX_BANDS];
};

static void *lines_of(const collector *c, const batch *b)
{
    return c->info.layout == CSPARSE_CSR ? b->rows : b->cols;
}

static void *indices_of(const collector *c, const batch *b)
{
    return c->info.layout == CSPARSE_CSR ? b->cols : b->rows;
}

static csparse_status check_size(const collector *c, int64_t nnz)
{
    csparse_info info = c->info;
    info.nnz = nnz;
    const int64_t bytes = info_bytes(&info);
    if (bytes <= c->max_bytes && bytes < INT64_MAX)
        return CSPARSE_OK;
    return fail(CSPARSE_OVER_LIMIT,
                "a %" PRId64 " x %" PRId64 " matrix with %" PRId64 " entries takes %" PRId64
                " bytes or more, over the limit of %" PRId64 " (max_bytes)",
                info.rows, info.cols, nnz, bytes, c->max_bytes);
}

/* free() alone may keep the pages for the process, where they would add to the peak. */
static void drop_pages(const byte_list *list, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), skip = -(uintptr_t)list->data % page;
    if (size >= skip + 4 * page)
        (void)madvise(list->data + skip, (size - skip) / page * page, MADV_DONTNEED);
}

static void release(byte_list *list)
{
    drop_pages(list, list->size);
    free(list->data);
    *list = (byte_list){0};
}

static void release_triplets(band *b)
{
    release(&b->lines);
    release(&b->indices);
    release(&b->values);
}

static csparse_status reserve_entries(collector *c, int64_t count)
{
    TRY(byte_list_reserve(&c->indices, (size_t)count * c->index_size));
    return c->value_size ? byte_list_reserve(&c->values, (size_t)count * c->value_size)
                         : CSPARSE_OK;
}

csparse_status collector_create(collector **out, const csparse_info *info, int64_t backed,
                                int64_t max_bytes)
{
    collector *c = memory_zeroed(1, sizeof *c);
    if (!c)
        return CSPARSE_OUT_OF_MEMORY;
    c->info = *info;
    c->info.nnz = 0;
    c->offset_size = type_size(info->offset_type);
    c->index_size = type_size(info->index_type);
    c->value_size = type_size(info->value_type);
    c->max_bytes = max_bytes;
    c->backed = backed;
    c->last_line = -1;
    const int64_t last = max_i64(info_lines(info) - 1, 0);
    const int64_t wanted = min_i64(max_i64(info->nnz, last) / BAND_ENTRIES + 1, MAX_BANDS);
    while (last >> c->shift >= wanted)
        c->shift++;
    c->band_count = (int)(last >> c->shift) + 1;
    c->line_size = c->shift <= 16 ? sizeof(uint16_t) : c->index_size;
    const csparse_status status = check_size(c, backed);
    if (status == CSPARSE_OK)
        *out = c;
    else
        free(c);
    return status;
}

void collector_destroy(collector *c)
{
    if (!c)
        return;
    for (int i = 0; i < c->band_count; i++) {
        release_triplets(&c->bands[i]);
        csparse_destroy(c->bands[i].assembled);
    }
    free(c->offsets.data);
    free(c->indices.data);
    free(c->values.data);
    free(c);
}

/* ---- Preparing a batch ---- */

SPECIALIZED bool follows(int64_t line, int64_t index, int64_t last_line, int64_t last_index)
{
    return (line > last_line) | ((line == last_line) & (index > last_index));
}

SPECIALIZED bool ascends(const void *lines, const void *indices, csparse_type type, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        if (!follows(index_at(lines, type, i), index_at(indices, type, i),
                     index_at(lines, type, i - 1), index_at(indices, type, i - 1)))
            return false;
    return true;
}

/* A stable counting sort by band. */
SPECIALIZED void group(const collector *c, batch to, batch from, csparse_type type, size_t size)
{
    const void *lines = lines_of(c, &from);
    const int shift = c->shift;
    int64_t next[MAX_BANDS + 1] = {0};
    for (int64_t i = 0; i < from.count; i++)
        next[(index_at(lines, type, i) >> shift) + 1]++;
    for (int i = 1; i < c->band_count; i++)
        next[i] += next[i - 1];
    for (int64_t i = 0; i < from.count; i++) {
        const int64_t k = next[index_at(lines, type, i) >> shift]++;
        index_set(to.rows, type, k, index_at(from.rows, type, i));
        index_set(to.cols, type, k, index_at(from.cols, type, i));
        memcpy((char *)to.values + (size_t)k * size, (char *)from.values + (size_t)i * size, size);
    }
}

csparse_status collector_prepare(const collector *c, batch *triplets, batch *spare)
{
    const csparse_type type = c->info.index_type;
    const batch from = *triplets;
    triplets->ascends = ascends(lines_of(c, &from), indices_of(c, &from), type, from.count);
    if (triplets->ascends || c->band_count == 1)
        return CSPARSE_OK;
    TRY(batch_reset(spare, &c->info, from.count));
    if (type == CSPARSE_I32 && c->value_size == sizeof(double))
        group(c, *spare, from, CSPARSE_I32, sizeof(double));
    else if (type == CSPARSE_I32 && c->value_size == 0)
        group(c, *spare, from, CSPARSE_I32, 0);
    else
        group(c, *spare, from, type, c->value_size);
    *triplets = *spare;
    triplets->count = from.count;
    *spare = from;
    return CSPARSE_OK;
}

/* ---- Adding a batch ---- */

static csparse_status reserve_offsets(collector *c, int64_t count)
{
    c->offsets.size = (size_t)c->started * c->offset_size;
    return byte_list_reserve(&c->offsets, (size_t)count * c->offset_size);
}

static csparse_status append_entries(collector *c, const void *indices, const void *values,
                                     int64_t count)
{
    c->info.nnz += count;
    TRY(byte_list_append(&c->indices, indices, (size_t)count * c->index_size));
    return byte_list_append(&c->values, values, (size_t)count * c->value_size);
}

static bool continues_ascent(const collector *c, const batch *b)
{
    const csparse_type type = c->info.index_type;
    return b->ascends &&
           follows(index_at(lines_of(c, b), type, 0), index_at(indices_of(c, b), type, 0),
                   c->last_line, c->last_index) &&
           index_at(lines_of(c, b), type, b->count - 1) < FREE_LINES + LINES_PER_ENTRY * c->added;
}

static csparse_status add_ascending(collector *c, const batch *b)
{
    const csparse_type type = c->info.index_type, offset_type = c->info.offset_type;
    const void *lines = lines_of(c, b);
    const int64_t count = b->count, nnz = c->info.nnz;
    c->last_line = index_at(lines, type, count - 1);
    c->last_index = index_at(indices_of(c, b), type, count - 1);
    TRY(reserve_entries(c, c->backed));
    TRY(reserve_offsets(c, max_i64(c->last_line, min_i64(info_lines(&c->info), c->backed)) + 1));
    void *offsets = c->offsets.data;
    int64_t started = c->started;
    for (int64_t i = 0; i < count; i++)
        while (started <= index_at(lines, type, i))
            index_set(offsets, offset_type, started++, nnz + i);
    c->started = started;
    return append_entries(c, indices_of(c, b), b->values, count);
}

SPECIALIZED void line_set(void *lines, size_t size, int64_t i, int64_t line)
{
    if (size == sizeof(uint16_t))
        ((uint16_t *)lines)[i] = (uint16_t)line;
    else
        index_set(lines, size == sizeof(int32_t) ? CSPARSE_I32 : CSPARSE_I64, i, line);
}

/* Appends all of some triplets but their lines, and gives the place for those. */
static csparse_status extend_band(collector *c, band *b, const void *indices, const void *values,
                                  int64_t first, int64_t count, void **lines)
{
    const size_t index_bytes = (size_t)count * c->index_size;
    const size_t line_bytes = (size_t)count * c->line_size;
    if (!b->lines.data) {
        /* Growing may copy. Blocks from a huge page up are resident from the first touch. */
        const size_t share = (size_t)(c->backed / c->band_count) * 9 / 8;
        TRY(byte_list_reserve(&b->lines, min_size(share * c->line_size, MIB)));
        TRY(byte_list_reserve(&b->indices, min_size(share * c->index_size, MIB)));
        TRY(byte_list_reserve(&b->values, min_size(share * c->value_size, MIB)));
    }
    TRY(byte_list_reserve(&b->lines, b->lines.size + line_bytes));
    *lines = b->lines.data + b->lines.size;
    b->lines.size += line_bytes;
    TRY(byte_list_append(&b->indices, (const char *)indices + (size_t)first * c->index_size,
                         index_bytes));
    if (c->value_size == 0)
        return CSPARSE_OK;
    return byte_list_append(&b->values, (const char *)values + (size_t)first * c->value_size,
                            (size_t)count * c->value_size);
}

static csparse_status add_to_bands(collector *c, const batch *b)
{
    const csparse_type type = c->info.index_type;
    const void *lines = lines_of(c, b);
    const int shift = c->shift;
    const size_t line_size = c->line_size;
    for (int64_t first = 0, end = 0; first < b->count; first = end) {
        const int64_t number = index_at(lines, type, first) >> shift;
        while (end < b->count && index_at(lines, type, end) >> shift == number)
            end++;
        void *to = NULL;
        TRY(extend_band(c, &c->bands[number], indices_of(c, b), b->values, first, end - first,
                        &to));
        for (int64_t i = first; i < end; i++)
            line_set(to, line_size, i - first, index_at(lines, type, i) - (number << shift));
    }
    return CSPARSE_OK;
}

/* Moves what was gathered in order into the bands. */
static csparse_status start_bands(collector *c)
{
    const csparse_type type = c->info.offset_type;
    int64_t first = 0;
    for (int64_t line = 0; line < c->started; line++) {
        const int64_t number = line >> c->shift;
        const int64_t end =
            line + 1 < c->started ? index_at(c->offsets.data, type, line + 1) : c->info.nnz;
        void *to = NULL;
        TRY(extend_band(c, &c->bands[number], c->indices.data, c->values.data, first, end - first,
                        &to));
        for (int64_t i = 0; i < end - first; i++)
            line_set(to, c->line_size, i, line - (number << c->shift));
        first = end;
        if ((line + 1) >> c->shift != number) {
            drop_pages(&c->indices, (size_t)end * c->index_size);
            drop_pages(&c->values, (size_t)end * c->value_size);
        }
    }
    release(&c->offsets);
    release(&c->indices);
    release(&c->values);
    c->started = c->info.nnz = 0;
    c->banded = true;
    return CSPARSE_OK;
}

csparse_status collector_add(collector *c, const batch *triplets)
{
    if (triplets->count == 0)
        return CSPARSE_OK;
    c->added += triplets->count;
    TRY(check_size(c, c->added));
    if (!c->banded && continues_ascent(c, triplets))
        return add_ascending(c, triplets);
    if (!c->banded)
        TRY(start_bands(c));
    return add_to_bands(c, triplets);
}

/* ---- Joining the bands ---- */

typedef struct joining {
    collector *c;
    csparse_info band_info; /* workers read this while the collector's own changes */
    bool count_repeats;
    int next_band, band_in_slot[MAX_BANDS];
} joining;

static csparse_status append_ones(byte_list *values, int64_t count)
{
    TRY(byte_list_reserve(values, values->size + (size_t)count * sizeof(double)));
    double *ones = (double *)(values->data + values->size);
    for (int64_t i = 0; i < count; i++)
        ones[i] = 1;
    values->size += (size_t)count * sizeof(double);
    return CSPARSE_OK;
}

static csparse_status take_band(void *context, int slot, bool *filled)
{
    joining *j = context;
    j->band_in_slot[slot] = j->next_band;
    *filled = j->next_band++ < j->c->band_count;
    return CSPARSE_OK;
}

static csparse_status assemble_as(const collector *c, band *b, const csparse_info *info)
{
    const void *lines = b->lines.data;
    void *widened = NULL;
    if (c->line_size != c->index_size) {
        widened = memory_new((size_t)info->nnz, c->index_size);
        if (!widened)
            return CSPARSE_OUT_OF_MEMORY;
        const csparse_type type = info->index_type;
        for (int64_t i = 0, count = info->nnz; i < count; i++)
            index_set(widened, type, i, ((const uint16_t *)lines)[i]);
        lines = widened;
    }
    const bool by_rows = info->layout == CSPARSE_CSR;
    const csparse_status status =
        assemble_host(&b->assembled, info, by_rows ? lines : b->indices.data,
                      by_rows ? b->indices.data : lines, b->values.data, 1);
    free(widened);
    return status;
}

static csparse_status assemble_band(void *context, int slot, int worker)
{
    (void)worker;
    const joining *j = context;
    const int64_t number = j->band_in_slot[slot], first = number << j->c->shift;
    band *b = &j->c->bands[number];
    csparse_info info = j->band_info;
    int64_t *lines = info.layout == CSPARSE_CSR ? &info.rows : &info.cols;
    *lines -= first;
    if (number + 1 < j->c->band_count)
        *lines = (int64_t)1 << j->c->shift;
    info.nnz = (int64_t)(b->lines.size / j->c->line_size);
    const csparse_status status = assemble_as(j->c, b, &info);
    if (status != CSPARSE_OK && first > 0)
        return fail_within(status, "with %s counted from %" PRId64,
                           info.layout == CSPARSE_CSR ? "rows" : "columns", first);
    TRY(status);
    if (j->count_repeats && b->assembled->nnz < info.nnz) {
        csparse_destroy(b->assembled);
        b->assembled = NULL;
        info.value_type = CSPARSE_F64;
        TRY(append_ones(&b->values, info.nnz));
        TRY(assemble_as(j->c, b, &info));
    }
    release_triplets(b);
    return CSPARSE_OK;
}

static csparse_status append_band(void *context, int slot)
{
    const joining *j = context;
    collector *c = j->c;
    band *b = &c->bands[j->band_in_slot[slot]];
    const csparse_matrix *part = b->assembled;
    const int64_t lines = part->layout == CSPARSE_CSR ? part->rows : part->cols;
    for (int64_t i = 0; i < lines; i++)
        index_set(c->offsets.data, c->info.offset_type, c->started++,
                  c->info.nnz + index_at(part->offsets, part->offset_type, i));
    c->value_size = type_size(part->value_type);
    if (c->value_size > 0 && c->info.value_type == CSPARSE_PATTERN) {
        c->info.value_type = part->value_type;
        TRY(check_size(c, c->added));
        TRY(reserve_entries(c, c->added));
        TRY(append_ones(&c->values, c->info.nnz));
    } else if (part->value_type != c->info.value_type) {
        TRY(append_ones(&c->values, part->nnz));
    }
    TRY(append_entries(c, part->indices, part->values, part->nnz));
    csparse_destroy(b->assembled);
    b->assembled = NULL;
    return CSPARSE_OK;
}

static csparse_status join_bands(collector *c, bool count_repeats, int threads)
{
    joining j = {.c = c,
                 .band_info = c->info,
                 .count_repeats = count_repeats && c->info.value_type == CSPARSE_PATTERN};
    j.band_info.settings = (csparse_settings){0};
    threads = cpu_threads(threads, c->band_count);
    const int slots = (int)min_i64(2 * threads, MAX_BANDS);
    return pipeline_run(&(pipeline){take_band, assemble_band, append_band, &j, slots, threads});
}

csparse_status collector_finish(csparse_matrix **out, collector *c, csparse_type value_type,
                                bool count_repeats, int threads)
{
    const int64_t lines = info_lines(&c->info);
    c->info.value_type = value_type;
    TRY(reserve_offsets(c, lines + 1));
    TRY(reserve_entries(c, c->added));
    if (c->banded)
        TRY(join_bands(c, count_repeats, threads));
    for (int64_t line = c->started; line <= lines; line++)
        index_set(c->offsets.data, c->info.offset_type, line, c->info.nnz);
    void *offsets = c->offsets.data, *indices = c->indices.data, *values = c->values.data;
    c->offsets = c->indices = c->values = (byte_list){0};
    TRY(matrix_adopt(out, &c->info, csparse_host(NULL), offsets, indices, values));
    matrix_mark_canonical(*out);
    return CSPARSE_OK;
}
