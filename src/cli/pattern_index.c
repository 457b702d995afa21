#include "pattern_index.h"

#include <stdlib.h>

typedef struct indexed {
    const csparse_entry *entry;
    bool tried;
    uint64_t digest; /* 0 until it is tried, or if it could not be read */
} indexed;

/* Sorted by nnz, digest and position. All the matrices of one nnz are tried together. */
struct pattern_index {
    size_t count;
    indexed matrices[];
};

static int compare_with(const indexed *a, int64_t nnz, uint64_t digest)
{
    if (a->entry->info.nnz != nnz)
        return a->entry->info.nnz < nnz ? -1 : 1;
    return (a->digest > digest) - (a->digest < digest);
}

static int ascending(const void *left, const void *right)
{
    const indexed *a = left, *b = right;
    const int order = compare_with(a, b->entry->info.nnz, b->digest);
    return order ? order
                 : (a->entry->position > b->entry->position) -
                       (a->entry->position < b->entry->position);
}

pattern_index *pattern_index_new(const csparse_contents *contents)
{
    pattern_index *index =
        calloc(1, sizeof *index + (size_t)contents->entry_count * sizeof(indexed));
    if (!index)
        return NULL;
    for (int64_t i = 0; i < contents->entry_count; i++)
        if (contents->entries[i]->kind == CSPARSE_ENTRY_MATRIX)
            index->matrices[index->count++].entry = contents->entries[i];
    qsort(index->matrices, index->count, sizeof(indexed), ascending);
    return index;
}

/* The first with that nnz and digest, or NULL. With `or_more`, any larger digest will do. */
static indexed *look_up(pattern_index *index, int64_t nnz, uint64_t digest, bool or_more)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare_with(&index->matrices[middle], nnz, digest) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    indexed *found = &index->matrices[low];
    return low < index->count && found->entry->info.nnz == nnz &&
                   (or_more || found->digest == digest)
               ? found
               : NULL;
}

static uint64_t digest_of(const input *in, const csparse_entry *entry)
{
    csparse_read_options options = in->reading;
    options.offset_type = options.index_type = CSPARSE_SAME_TYPE;
    options.value_type = CSPARSE_PATTERN;
    options.layout = CSPARSE_SAME_LAYOUT;
    csparse_matrix *pattern = NULL;
    uint64_t digest = 0;
    if (input_go_to(in, entry) == CSPARSE_OK &&
        csparse_reader_load(&pattern, in->reader, &options) == CSPARSE_OK)
        (void)csparse_pattern_digest(&digest, pattern);
    csparse_destroy(pattern);
    return digest;
}

const csparse_entry *pattern_index_find(const input *in, const csparse_entry *update)
{
    pattern_index *index = in->patterns;
    const int64_t nnz = update->info.nnz;
    indexed *first = look_up(index, nnz, 0, true);
    if (first && !first->tried) {
        indexed *end = first;
        for (; end < index->matrices + index->count && end->entry->info.nnz == nnz; end++)
            *end = (indexed){end->entry, true, digest_of(in, end->entry)};
        qsort(first, (size_t)(end - first), sizeof *first, ascending);
    }
    const indexed *found = look_up(index, nnz, update->pattern_digest, false);
    found = found ? found : look_up(index, nnz, 0, false);
    return found ? found->entry : NULL;
}
