#include "src/base/memory.h"
#include "src/base/parallel.h"
#include "src/ops/assembly/reassemble.h"
#include "src/ops/common/number.h"

#include <stdatomic.h>

enum {
    GROUP = 1 << HOST_GROUP_BITS,
    TRIPLETS_AHEAD = 32 /* how early memory is fetched, for triplets in no order */
};

typedef struct search {
    const locating *job;
    _Atomic int64_t missing; /* the lowest so far, or INT64_MAX */
} search;

SPECIALIZED int64_t line_of_triplet(const locating *job, int64_t t)
{
    const csparse_triplets *at = &job->positions;
    const void *lines = job->matrix.layout == CSPARSE_CSR ? at->row_indices : at->col_indices;
    return index_at(lines, at->index_type, t) - at->base;
}

/* The offsets for a later triplet, and for a nearer one the ends and the middle of its line. */
SPECIALIZED void fetch_ahead(const locating *job, int64_t t)
{
    const csparse_matrix *m = &job->matrix;
    if (t + TRIPLETS_AHEAD >= job->positions.count)
        return;
    const int64_t later = line_of_triplet(job, t + TRIPLETS_AHEAD);
    __builtin_prefetch(element_at(m->offsets, type_size(m->offset_type), later));
    const int64_t line = line_of_triplet(job, t + TRIPLETS_AHEAD / 2);
    const int64_t first = line_start(m, line), length = line_start(m, line + 1) - first;
    for (int half = 0; half <= 2 && length > 0; half++)
        __builtin_prefetch(
            element_at(m->indices, type_size(m->index_type), first + length * half / 2));
}

static csparse_status locate_run(void *context, int64_t run, int worker)
{
    (void)worker;
    search *s = context;
    const locating job = *s->job;
    const int64_t end = min_i64((run + 1) * ENTRIES_PER_THREAD, job.positions.count + 1);
    int64_t t = run * ENTRIES_PER_THREAD, lowest = s->missing;
    for (; t < end && t < lowest && locate_triplet(&job, t); t++)
        fetch_ahead(&job, t);
    while (t < end && t < lowest && !atomic_compare_exchange_weak(&s->missing, &lowest, t))
        continue;
    return CSPARSE_OK;
}

csparse_status locate_host(int64_t *missing, const locating *job)
{
    search s = {job, INT64_MAX};
    const int64_t runs = divide_up(job->positions.count + 1, ENTRIES_PER_THREAD);
    TRY(parallel_for(cpu_threads(0, runs), runs, locate_run, &s));
    *missing = s.missing == INT64_MAX ? -1 : s.missing;
    return CSPARSE_OK;
}

/* Returns their count, and lists them unless `list` is NULL. */
static int64_t find_untouched(int64_t *list, const csparse_matrix *map, int64_t nnz)
{
    int64_t count = 0;
    for (int64_t group = 0; group < map->rows; group++) {
        bool touched[GROUP] = {false};
        for (int64_t k = line_start(map, group), end = line_start(map, group + 1); k < end; k++)
            touched[((const uint16_t *)map->values)[k]] = true;
        for (int64_t i = 0; i < min_i64(GROUP, nnz - group * GROUP); i++) {
            if (list && !touched[i])
                list[count] = group * GROUP + i;
            count += !touched[i];
        }
    }
    return count;
}

csparse_status list_untouched(csparse_assembly *assembly)
{
    const int64_t nnz = assembly->matrix->nnz, count = find_untouched(NULL, assembly->map, nnz);
    if (count == 0)
        return CSPARSE_OK;
    assembly->untouched = memory_new((size_t)count, sizeof *assembly->untouched);
    if (!assembly->untouched)
        return CSPARSE_OUT_OF_MEMORY;
    assembly->untouched_count = find_untouched(assembly->untouched, assembly->map, nnz);
    return CSPARSE_OK;
}

typedef struct summing {
    const csparse_assembly *assembly;
    const void *values;
} summing;

#define NUMBER_LOOPS "src/ops/assembly/reassemble_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

csparse_status reassemble_host(const csparse_assembly *assembly, const void *values)
{
    const csparse_matrix *A = assembly->matrix, *map = assembly->map;
    summing job = {assembly, values};
    TRY(parallel_for(cpu_threads(0, map->nnz / ENTRIES_PER_THREAD), map->rows,
                     FOR_TYPE(A->value_type, sum_group), &job));
    FOR_TYPE(A->value_type, clear_untouched)(assembly);
    return CSPARSE_OK;
}
