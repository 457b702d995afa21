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

static csparse_status TYPED(fill)(const void *context, const result_part *part)
{
    const multiplication *job = context;
    const bool fresh = !job->accumulators[part->worker].sums;
    TRY(equip(&job->accumulators[part->worker], job, true));
    accumulator own = job->accumulators[part->worker];
    for (int64_t i = 0, width = fresh ? job->width : 0; i < width; i++)
        ((NUMBER *)own.sums)[i] = -(NUMBER)0;
    if (job->right->index_type == CSPARSE_I32)
        TYPED(fill_lines)(job, &own, part, CSPARSE_I32);
    else
        TYPED(fill_lines)(job, &own, part, CSPARSE_I64);
    job->accumulators[part->worker] = own;
    return CSPARSE_OK;
}
