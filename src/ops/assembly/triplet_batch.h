/* A run of triplets, counted from 0, small enough to stay in cache. */
#ifndef CSPARSE_OPS_ASSEMBLY_TRIPLET_BATCH_H
#define CSPARSE_OPS_ASSEMBLY_TRIPLET_BATCH_H

#include "src/base/memory.h"
#include "src/matrix/matrix.h"

/* All zero is an empty one; free(storage.data) releases it. */
typedef struct batch {
    void *rows, *cols, *values; /* of the matrix's index and value types */
    int64_t count;
    bool ascends; /* strictly, in the order of the matrix's layout; false if not known */
    byte_list storage;
} batch;

static inline void *batch_lines(const batch *b, csparse_layout layout)
{
    return layout == CSPARSE_CSR ? b->rows : b->cols;
}

static inline void *batch_indices(const batch *b, csparse_layout layout)
{
    return layout == CSPARSE_CSR ? b->cols : b->rows;
}

/* Empties the batch and makes room for `capacity` triplets. */
static inline csparse_status batch_reset(batch *b, const csparse_info *info, int64_t capacity)
{
    const size_t index_bytes = (size_t)capacity * type_size(info->index_type);
    const size_t value_bytes = (size_t)capacity * type_size(info->value_type);
    TRY(byte_list_reserve(&b->storage, 2 * index_bytes + value_bytes));
    b->rows = b->storage.data;
    b->cols = b->storage.data + index_bytes;
    b->values = b->storage.data + 2 * index_bytes;
    b->count = 0;
    b->ascends = false;
    return CSPARSE_OK;
}

#endif
