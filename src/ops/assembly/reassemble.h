/* Assembling again. The entries of the matrix are cut into groups, and an assembly keeps a CSR
 * "map" with a row for each group and a column for each triplet. A row lists the triplets that fall
 * in its group in their given order, which is the order of the sums. On the host a group fits the
 * cache, and the map's u16 values are the places within it. On a device a group is one entry. */
#ifndef CSPARSE_OPS_ASSEMBLY_REASSEMBLE_H
#define CSPARSE_OPS_ASSEMBLY_REASSEMBLE_H

#include "src/ops/common/entries.h"

#include <csparse/edit.h>

BEGIN_C

enum {
    HOST_GROUP_BITS = 13
};

struct csparse_assembly {
    csparse_matrix *matrix, *map;
    int64_t *untouched; /* on the host: the entries that have no triplet */
    int64_t untouched_count;
};

/* Makes the map as CSC, in which each column has one entry. */
typedef struct locating {
    csparse_matrix matrix, map;
    csparse_triplets positions; /* in the matrix's place */
    int group_bits;
} locating;

/* Writes column t of the map, for t from 0 to the count; the last is only the closing offset.
 * Returns false if the matrix has no such entry. */
SHARED bool locate_triplet(const locating *job, int64_t t)
{
    const csparse_triplets *at = &job->positions;
    index_set(job->map.offsets, job->map.offset_type, t, t);
    if (t == at->count)
        return true;
    const int64_t row = index_at(at->row_indices, at->index_type, t) - at->base;
    const int64_t col = index_at(at->col_indices, at->index_type, t) - at->base;
    const bool csr = job->matrix.layout == CSPARSE_CSR;
    const int64_t entry = find_entry(&job->matrix, csr ? row : col, csr ? col : row);
    if (entry < 0)
        return false;
    index_set(job->map.indices, job->map.index_type, t, entry >> job->group_bits);
    if (job->map.values)
        ((uint16_t *)job->map.values)[t] = (uint16_t)(entry & ((1 << job->group_bits) - 1));
    return true;
}

/* These set *missing to the first triplet that locate_triplet refuses, or to -1. */
csparse_status locate_host(int64_t *missing, const locating *job);
csparse_status locate_device(int64_t *missing, const locating *job, void *stream);

csparse_status list_untouched(csparse_assembly *assembly);

csparse_status reassemble_host(const csparse_assembly *assembly, const void *values);
csparse_status reassemble_device(const csparse_assembly *assembly, const void *values,
                                 void *stream);

END_C

#endif
