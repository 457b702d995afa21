#include "src/ops/assemble.h"

#include "src/ops/group.h"
#include "src/ops/merge.h"

typedef struct triplets {
    entry_batch all;
    size_t value_size;
} triplets;

static void give_triplets(const void *context, int part, int parts, const entry_sink *sink)
{
    const triplets *source = context;
    entry_batch batch = source->all;
    const int64_t first = part_start(batch.count, part, parts);
    batch.count = part_start(batch.count, part + 1, parts) - first;
    if (batch.count == 0)
        return;
    batch.lines = element_at(batch.lines, type_size(batch.line_type), first);
    batch.indices = element_at(batch.indices, type_size(batch.index_type), first);
    batch.values = element_at(batch.values, source->value_size, first);
    sink_take(sink, &batch);
}

csparse_status assemble_host(csparse_matrix **out, const csparse_info *info, const void *rows,
                             const void *cols, const void *values, int threads)
{
    *out = NULL;
    const bool by_rows = info->layout == CSPARSE_CSR;
    const triplets source = {.all = {.count = info->nnz,
                                     .lines = by_rows ? rows : cols,
                                     .indices = by_rows ? cols : rows,
                                     .values = values,
                                     .line_type = info->index_type,
                                     .index_type = info->index_type},
                             .value_size = type_size(info->value_type)};
    csparse_matrix *made;
    TRY(group_entries(&made, info, give_triplets, &source, threads));
    return matrix_publish(out, made, sort_and_merge(made, threads));
}
