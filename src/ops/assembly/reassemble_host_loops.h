/* Assembling again in one NUMBER; see number.h. */

/* Takes a `summing`. A sum starts from -0, which leaves the bits of its first term as they are. */
static csparse_status TYPED(sum_group)(void *context, int64_t group, int worker)
{
    (void)worker;
    const summing *job = context;
    const csparse_matrix *A = job->assembly->matrix, map = *job->assembly->map;
    const NUMBER *values = job->values;
    const uint16_t *places = map.values;
    NUMBER *sums = (NUMBER *)A->values + group * GROUP;
    for (int64_t i = 0, count = min_i64(GROUP, A->nnz - group * GROUP); i < count; i++)
        sums[i] = -(NUMBER)0;
    for (int64_t k = line_start(&map, group), end = line_start(&map, group + 1); k < end; k++) {
        const int64_t soon = min_i64(k + TRIPLETS_AHEAD, map.nnz - 1);
        __builtin_prefetch(&values[index_at(map.indices, map.index_type, soon)]);
        sums[places[k]] += values[index_at(map.indices, map.index_type, k)];
    }
    return CSPARSE_OK;
}

static void TYPED(clear_untouched)(const csparse_assembly *assembly)
{
    NUMBER *values = assembly->matrix->values;
    for (int64_t i = 0; i < assembly->untouched_count; i++)
        values[assembly->untouched[i]] = 0;
}
