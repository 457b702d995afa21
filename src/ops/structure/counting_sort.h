/* Sorting entries by line: the one stable counting sort behind assembly, transposition and
 * expansion. */
#ifndef CSPARSE_OPS_STRUCTURE_COUNTING_SORT_H
#define CSPARSE_OPS_STRUCTURE_COUNTING_SORT_H

#include "src/ops/common/entries.h"

enum {
    BATCH_ENTRIES = 1024 /* for a source that builds its batches: they stay in cache */
};

/* Some entries, with the base and the value type of the result. */
typedef struct entry_batch {
    int64_t count;
    const void *lines, *indices, *values; /* [count] */
    csparse_type line_type, index_type;
} entry_batch;

typedef struct entry_sink {
    csparse_matrix *matrix;
    void *cursors; /* [lines], of the matrix's offset type */
    bool counting; /* then only the lines of a batch are read */
} entry_sink;

void sink_take(const entry_sink *sink, const entry_batch *batch);

/* For a source that comes by its entries one at a time. It ends with sink_take of the batch. */
typedef struct entry_queue {
    const entry_sink *sink;
    entry_batch batch;
    int64_t lines[BATCH_ENTRIES], indices[BATCH_ENTRIES];
    uint8_t values[BATCH_ENTRIES * MAX_VALUE_BYTES];
} entry_queue;

static inline void queue_start(entry_queue *queue, const entry_sink *to)
{
    queue->sink = to;
    queue->batch = (entry_batch){.lines = queue->lines,
                                 .indices = queue->indices,
                                 .values = queue->values,
                                 .line_type = CSPARSE_I64,
                                 .index_type = CSPARSE_I64};
}

/* Its value is values[k], of `size` bytes. The entry stays the batch's last until the next call. */
SPECIALIZED void queue_give(entry_queue *queue, int64_t line, int64_t index, const void *values,
                            int64_t k, size_t size)
{
    if (queue->batch.count == BATCH_ENTRIES) {
        sink_take(queue->sink, &queue->batch);
        queue->batch.count = 0;
    }
    const int64_t i = queue->batch.count++;
    queue->lines[i] = line;
    queue->indices[i] = index;
    value_copy(queue->values, i, values, k, size);
}

/* Gives sink_take one of `parts` consecutive parts of the entries. It runs twice for each part, and
 * for several parts at once. */
typedef void (*entry_source)(const void *context, int part, int parts, const entry_sink *sink);

/* Makes a host matrix like `info`, widened as needed, from the info->nnz entries of the source.
 * Within a line they keep the source's order. */
csparse_status counting_sort(csparse_matrix **out, const csparse_info *info, entry_source source,
                             const void *context, int threads);

#endif
