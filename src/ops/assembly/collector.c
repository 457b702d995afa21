#include "src/ops/assembly/collector.h"

#include "src/base/arithmetic.h"
#include "src/base/parallel.h"
#include "src/ops/assembly/triplet_buckets.h"

enum {
    /* Offsets are filled ahead of the triplets only this far, so that a few bytes of input cannot
     * take much memory before the input is known to be whole. */
    FREE_LINES = 1 << 20,
    LINES_PER_ENTRY = 16
};

struct collector {
    csparse_info info; /* nnz counts what `indices` holds */
    size_t offset_size, index_size, value_size;
    int64_t max_bytes, backed, added;
    byte_list offsets, indices, values;
    int64_t started;               /* the lines that have their offset */
    int64_t last_line, last_index; /* of the latest ascending triplet */
    bool bucketed;
    buckets buckets;
};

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
    buckets_start(&c->buckets, info, backed);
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
    buckets_free(&c->buckets);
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

csparse_status collector_prepare(const collector *c, batch *triplets, batch *spare)
{
    const csparse_info *info = &c->info;
    triplets->ascends =
        ascends(batch_lines(triplets, info->layout), batch_indices(triplets, info->layout),
                info->index_type, triplets->count);
    return triplets->ascends ? CSPARSE_OK : buckets_order(&c->buckets, triplets, spare);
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
           follows(index_at(batch_lines(b, c->info.layout), type, 0),
                   index_at(batch_indices(b, c->info.layout), type, 0), c->last_line,
                   c->last_index) &&
           index_at(batch_lines(b, c->info.layout), type, b->count - 1) <
               FREE_LINES + LINES_PER_ENTRY * c->added;
}

static csparse_status add_ascending(collector *c, const batch *b)
{
    const csparse_type type = c->info.index_type, offset_type = c->info.offset_type;
    const void *lines = batch_lines(b, c->info.layout);
    const int64_t count = b->count, nnz = c->info.nnz;
    c->last_line = index_at(lines, type, count - 1);
    c->last_index = index_at(batch_indices(b, c->info.layout), type, count - 1);
    TRY(reserve_entries(c, c->backed));
    TRY(reserve_offsets(c, max_i64(c->last_line, min_i64(info_lines(&c->info), c->backed)) + 1));
    void *offsets = c->offsets.data;
    int64_t started = c->started;
    for (int64_t i = 0; i < count; i++)
        while (started <= index_at(lines, type, i))
            index_set(offsets, offset_type, started++, nnz + i);
    c->started = started;
    return append_entries(c, batch_indices(b, c->info.layout), b->values, count);
}

/* Moves what was gathered in order into the buckets. */
static csparse_status start_buckets(collector *c)
{
    const csparse_type type = c->info.offset_type;
    int64_t first = 0;
    for (int64_t line = 0; line < c->started; line++) {
        const int64_t end =
            line + 1 < c->started ? index_at(c->offsets.data, type, line + 1) : c->info.nnz;
        TRY(buckets_add_line(&c->buckets, line, c->indices.data, c->values.data, first, end));
        first = end;
        if ((line + 1) >> c->buckets.shift != line >> c->buckets.shift) {
            byte_list_drop_pages(&c->indices, (size_t)end * c->index_size);
            byte_list_drop_pages(&c->values, (size_t)end * c->value_size);
        }
    }
    byte_list_release(&c->offsets);
    byte_list_release(&c->indices);
    byte_list_release(&c->values);
    c->started = c->info.nnz = 0;
    c->bucketed = true;
    return CSPARSE_OK;
}

csparse_status collector_add(collector *c, const batch *triplets)
{
    if (triplets->count == 0)
        return CSPARSE_OK;
    c->added += triplets->count;
    TRY(check_size(c, c->added));
    if (!c->bucketed && continues_ascent(c, triplets))
        return add_ascending(c, triplets);
    if (!c->bucketed)
        TRY(start_buckets(c));
    return buckets_add(&c->buckets, triplets);
}

/* ---- Joining the buckets ---- */

typedef struct joining {
    collector *c;
    bool count_repeats;
    int next_bucket, bucket_in_slot[MAX_BUCKETS];
} joining;

static csparse_status take_bucket(void *context, int slot, bool *filled)
{
    joining *j = context;
    j->bucket_in_slot[slot] = j->next_bucket;
    *filled = j->next_bucket++ < j->c->buckets.count;
    return CSPARSE_OK;
}

static csparse_status assemble_bucket(void *context, int slot, int worker)
{
    (void)worker;
    const joining *j = context;
    return buckets_assemble(&j->c->buckets, j->bucket_in_slot[slot], j->count_repeats);
}

static csparse_status append_bucket(void *context, int slot)
{
    const joining *j = context;
    collector *c = j->c;
    bucket *b = &c->buckets.each[j->bucket_in_slot[slot]];
    const csparse_matrix *part = b->assembled;
    const int64_t lines = matrix_lines(part);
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

static csparse_status join_buckets(collector *c, bool count_repeats, int threads)
{
    joining j = {.c = c, .count_repeats = count_repeats};
    threads = cpu_threads(threads, c->buckets.count);
    const int slots = (int)min_i64(2 * threads, MAX_BUCKETS);
    return pipeline_run(
        &(pipeline){take_bucket, assemble_bucket, append_bucket, &j, slots, .threads = threads});
}

csparse_status collector_finish(csparse_matrix **out, collector *c, csparse_type value_type,
                                bool count_repeats, int threads)
{
    const int64_t lines = info_lines(&c->info);
    c->info.value_type = c->buckets.info.value_type = value_type;
    TRY(reserve_offsets(c, lines + 1));
    TRY(reserve_entries(c, c->added));
    if (c->bucketed)
        TRY(join_buckets(c, count_repeats, threads));
    for (int64_t line = c->started; line <= lines; line++)
        index_set(c->offsets.data, c->info.offset_type, line, c->info.nnz);
    void *offsets = c->offsets.data, *indices = c->indices.data, *values = c->values.data;
    c->offsets = c->indices = c->values = (byte_list){0};
    TRY(matrix_adopt(out, &c->info, csparse_host(NULL), offsets, indices, values));
    matrix_mark_canonical(*out);
    return CSPARSE_OK;
}
