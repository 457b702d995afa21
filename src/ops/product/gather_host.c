#include "src/ops/product/gather_host.h"

#include "src/base/parallel.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/prefetch.h"
#include "src/ops/product/widen_host.h"

enum {
    VECTOR_BYTES = 32,
    CACHE_LINE = 64,
    PANEL_VECTORS = 4, /* the sums of a row that stay in registers, where x is by rows */
    STRIDED_WIDTH = 4, /* the columns that share one pass over the entries, where it is not */
    ENTRIES_AHEAD = 16 /* how early a row of x is fetched */
};

/* A mask of VECTOR_BYTES bytes. */
SPECIALIZED const void *first_bytes_set(size_t count)
{
    static const int64_t ramp[2 * VECTOR_BYTES / sizeof(int64_t)] = {-1, -1, -1, -1};
    return (const char *)ramp + VECTOR_BYTES - count;
}

#define NUMBER_LOOPS "src/ops/product/gather_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

static parallel_task task_for(csparse_type value_type, csparse_type type)
{
    const bool avx2 = cpu_has_avx2();
    if (value_type == type)
        return avx2 ? FOR_TYPE(type, gather_avx2) : FOR_TYPE(type, gather_portable);
    if (type == CSPARSE_F32)
        return avx2 ? gather_narrow_avx2_f32 : gather_narrow_portable_f32;
    return avx2 ? gather_narrow_avx2_f64 : gather_narrow_portable_f64;
}

csparse_status gather_host(gathering job, int threads)
{
    return parallel_for(threads, job.parts, task_for(job.matrix->value_type, job.y.type), &job);
}
