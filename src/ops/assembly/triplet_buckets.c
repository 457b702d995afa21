#include "src/ops/assembly/triplet_buckets.h"

#include "src/base/arithmetic.h"
#include "src/ops/assembly/assemble.h"

enum {
    BUCKET_ENTRIES = 32 * 1024 /* aimed at, while there are buckets to spare */
};

void buckets_start(buckets *all, const csparse_info *info, int64_t backed)
{
    all->info = *info;
    all->index_size = type_size(info->index_type);
    all->value_size = type_size(info->value_type);
    const int64_t last = max_i64(info_lines(info) - 1, 0);
    const int64_t wanted = min_i64(max_i64(info->nnz, last) / BUCKET_ENTRIES + 1, MAX_BUCKETS);
    while (last >> all->shift >= wanted)
        all->shift++;
    all->count = (int)(last >> all->shift) + 1;
    all->line_size = all->shift <= 16 ? sizeof(uint16_t) : all->index_size;
    all->share = (size_t)(backed / all->count) * 9 / 8;
}

static void release_triplets(bucket *b)
{
    byte_list_release(&b->lines);
    byte_list_release(&b->indices);
    byte_list_release(&b->values);
}

void buckets_free(buckets *all)
{
    for (int i = 0; i < all->count; i++) {
        release_triplets(&all->each[i]);
        csparse_destroy(all->each[i].assembled);
    }
}

/* A stable counting sort by bucket. */
SPECIALIZED void distribute(const buckets *all, batch to, batch from, csparse_type type,
                            size_t size)
{
    const void *lines = batch_lines(&from, all->info.layout);
    const int shift = all->shift;
    int64_t next[MAX_BUCKETS + 1] = {0};
    for (int64_t i = 0; i < from.count; i++)
        next[(index_at(lines, type, i) >> shift) + 1]++;
    for (int i = 1; i < all->count; i++)
        next[i] += next[i - 1];
    for (int64_t i = 0; i < from.count; i++) {
        const int64_t k = next[index_at(lines, type, i) >> shift]++;
        index_set(to.rows, type, k, index_at(from.rows, type, i));
        index_set(to.cols, type, k, index_at(from.cols, type, i));
        memcpy((char *)to.values + (size_t)k * size, (char *)from.values + (size_t)i * size, size);
    }
}

csparse_status buckets_order(const buckets *all, batch *triplets, batch *spare)
{
    const csparse_type type = all->info.index_type;
    const batch from = *triplets;
    if (all->count == 1)
        return CSPARSE_OK;
    TRY(batch_reset(spare, &all->info, from.count));
    if (type == CSPARSE_I32 && all->value_size == sizeof(double))
        distribute(all, *spare, from, CSPARSE_I32, sizeof(double));
    else if (type == CSPARSE_I32 && all->value_size == 0)
        distribute(all, *spare, from, CSPARSE_I32, 0);
    else
        distribute(all, *spare, from, type, all->value_size);
    *triplets = *spare;
    triplets->count = from.count;
    *spare = from;
    return CSPARSE_OK;
}

SPECIALIZED void line_set(void *lines, size_t size, int64_t i, int64_t line)
{
    if (size == sizeof(uint16_t))
        ((uint16_t *)lines)[i] = (uint16_t)line;
    else
        index_set(lines, size == sizeof(int32_t) ? CSPARSE_I32 : CSPARSE_I64, i, line);
}

/* Appends all of some triplets but their lines, and gives the place for those. */
static csparse_status extend_bucket(const buckets *all, bucket *b, const void *indices,
                                    const void *values, int64_t first, int64_t count, void **lines)
{
    const size_t index_bytes = (size_t)count * all->index_size;
    const size_t line_bytes = (size_t)count * all->line_size;
    if (!b->lines.data) {
        /* Growing may copy. Blocks from a huge page up are resident from the first touch. */
        TRY(byte_list_reserve(&b->lines, min_size(all->share * all->line_size, MIB)));
        TRY(byte_list_reserve(&b->indices, min_size(all->share * all->index_size, MIB)));
        TRY(byte_list_reserve(&b->values, min_size(all->share * all->value_size, MIB)));
    }
    TRY(byte_list_reserve(&b->lines, b->lines.size + line_bytes));
    *lines = b->lines.data + b->lines.size;
    b->lines.size += line_bytes;
    TRY(byte_list_append(&b->indices, (const char *)indices + (size_t)first * all->index_size,
                         index_bytes));
    if (all->value_size == 0)
        return CSPARSE_OK;
    return byte_list_append(&b->values, (const char *)values + (size_t)first * all->value_size,
                            (size_t)count * all->value_size);
}

csparse_status buckets_add(buckets *all, const batch *triplets)
{
    const csparse_type type = all->info.index_type;
    const void *lines = batch_lines(triplets, all->info.layout);
    const int shift = all->shift;
    const size_t line_size = all->line_size;
    for (int64_t first = 0, end = 0; first < triplets->count; first = end) {
        const int64_t number = index_at(lines, type, first) >> shift;
        while (end < triplets->count && index_at(lines, type, end) >> shift == number)
            end++;
        void *to = NULL;
        TRY(extend_bucket(all, &all->each[number], batch_indices(triplets, all->info.layout),
                          triplets->values, first, end - first, &to));
        for (int64_t i = first; i < end; i++)
            line_set(to, line_size, i - first, index_at(lines, type, i) - (number << shift));
    }
    return CSPARSE_OK;
}

csparse_status buckets_add_line(buckets *all, int64_t line, const void *indices, const void *values,
                                int64_t first, int64_t end)
{
    const int64_t number = line >> all->shift;
    void *to = NULL;
    TRY(extend_bucket(all, &all->each[number], indices, values, first, end - first, &to));
    for (int64_t i = 0; i < end - first; i++)
        line_set(to, all->line_size, i, line - (number << all->shift));
    return CSPARSE_OK;
}

csparse_status append_ones(byte_list *values, int64_t count)
{
    TRY(byte_list_reserve(values, values->size + (size_t)count * sizeof(double)));
    double *ones = (double *)(values->data + values->size);
    for (int64_t i = 0; i < count; i++)
        ones[i] = 1;
    values->size += (size_t)count * sizeof(double);
    return CSPARSE_OK;
}

static csparse_status assemble_as(const buckets *all, bucket *b, const csparse_info *info)
{
    const void *lines = b->lines.data;
    void *widened = NULL;
    if (all->line_size != all->index_size) {
        widened = memory_new((size_t)info->nnz, all->index_size);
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

csparse_status buckets_assemble(buckets *all, int number, bool count_repeats)
{
    const int64_t first = (int64_t)number << all->shift;
    bucket *b = &all->each[number];
    csparse_info info = all->info;
    info.settings = (csparse_settings){0};
    int64_t *lines = info.layout == CSPARSE_CSR ? &info.rows : &info.cols;
    *lines -= first;
    if (number + 1 < all->count)
        *lines = (int64_t)1 << all->shift;
    info.nnz = (int64_t)(b->lines.size / all->line_size);
    const csparse_status status = assemble_as(all, b, &info);
    if (status != CSPARSE_OK && first > 0)
        return fail_within(status, "with %s counted from %" PRId64,
                           info.layout == CSPARSE_CSR ? "rows" : "columns", first);
    TRY(status);
    if (count_repeats && info.value_type == CSPARSE_PATTERN && b->assembled->nnz < info.nnz) {
        csparse_destroy(b->assembled);
        b->assembled = NULL;
        info.value_type = CSPARSE_F64;
        TRY(append_ones(&b->values, info.nnz));
        TRY(assemble_as(all, b, &info));
    }
    release_triplets(b);
    return CSPARSE_OK;
}
