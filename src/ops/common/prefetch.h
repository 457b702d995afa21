/* Fetching a matrix's entries before a host loop reaches them. The processor's own prefetching
 * falls behind in a loop that also gathers from a vector. */
#ifndef CSPARSE_OPS_COMMON_PREFETCH_H
#define CSPARSE_OPS_COMMON_PREFETCH_H

#include "src/matrix/matrix.h"

enum {
    STREAM_AHEAD = 256 /* entries */
};

/* Element i may lie outside the array, which C's own pointer arithmetic does not allow. */
SPECIALIZED const void *address_of(const void *array, size_t size, int64_t i)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (const void *)((uintptr_t)array + (size_t)i * size);
}

/* Entry k need not exist. The two types are the matrix's, and should be constants. */
SPECIALIZED void prefetch_entry(const csparse_matrix *matrix, int64_t k, csparse_type index_type,
                                csparse_type value_type)
{
    __builtin_prefetch(address_of(matrix->values, type_size(value_type), k));
    __builtin_prefetch(address_of(matrix->indices, type_size(index_type), k));
}

#endif
