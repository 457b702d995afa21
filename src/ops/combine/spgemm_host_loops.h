/* The second pass of a sparse product in one NUMBER; see number.h. */

SPECIALIZED void TYPED(fill_lines)(const multiplication *job, accumulator *own,
                                   const result_part *part, csparse_type index_type)
{
    const csparse_matrix A = *job->left, B = *job->right, C = *part->result;
    const NUMBER *scales = A.values, *values = B.values;
    NUMBER *sums = own->sums, *out = C.values;
    uint32_t *turns = own->turns;
    int64_t *met = own->met, first = part->first_entry;
    for (int64_t line = part->first_line; line < part->end_line; line++) {
        const uint32_t turn = next_turn(own, job->width);
        int64_t length = 0;
        for (int64_t k = line_start(&A, line), last = line_start(&A, line + 1); k < last; k++) {
            const int64_t other = scaled_line(&A, k), end = line_start(&B, other + 1);
            const NUMBER scale = scales[k];
            for (int64_t j = line_start(&B, other); j < end; j++) {
                const int64_t index = index_at(B.indices, index_type, j);
                sums[index] += times(scale, values[j]);
                met[length] = index;
                length += turns[index] != turn;
                turns[index] = turn;
            }
        }
        distinct_sort(met, length, job->width, own->bits);
        write_indices(&C, first, met, length, job);
        for (int64_t i = 0; i < length; i++) {
            out[first++] = sums[met[i]];
            sums[met[i]] = -(NUMBER)0;
        }
    }
}

/* Like make_turns, for the arrays that only this pass needs. */
static csparse_status TYPED(make_sums)(accumulator *own, int64_t width)
{
    if (own->sums)
        return CSPARSE_OK;
    NUMBER *sums = own->sums = memory_new((size_t)width, sizeof *sums);
    own->met = memory_new((size_t)width + 1, sizeof *own->met);
    own->bits = memory_zeroed((size_t)distinct_sort_words(width), sizeof *own->bits);
    if (!sums || !own->met || !own->bits)
        return CSPARSE_OUT_OF_MEMORY;
    for (int64_t i = 0; i < width; i++)
        sums[i] = -(NUMBER)0;
    return CSPARSE_OK;
}

static csparse_status TYPED(fill)(const void *context, const result_part *part)
{
    const multiplication *job = context;
    TRY(make_turns(&job->accumulators[part->worker], job->width));
    TRY(TYPED(make_sums)(&job->accumulators[part->worker], job->width));
    accumulator own = job->accumulators[part->worker];
    if (job->right->index_type == CSPARSE_I32)
        TYPED(fill_lines)(job, &own, part, CSPARSE_I32);
    else
        TYPED(fill_lines)(job, &own, part, CSPARSE_I64);
    job->accumulators[part->worker] = own;
    return CSPARSE_OK;
}
