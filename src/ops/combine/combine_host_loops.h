/* The arithmetic of sparse sums and products in one NUMBER; see number.h. */

/* table += *scale matrix(line, :) */
static void TYPED(add_line)(line_table *table, const void *scale, const csparse_matrix *matrix,
                            int64_t line)
{
    const NUMBER factor = number_at(scale), *values = matrix->values;
    for (int64_t k = line_start(matrix, line), end = line_start(matrix, line + 1); k < end; k++) {
        const int64_t index = index_at(matrix->indices, matrix->index_type, k) - matrix->base;
        slot *found = find_slot(table, index);
        NUMBER sum = times(factor, values[k]);
        if (found->turn == table->turn) {
            sum += number_at(found->sum);
        } else {
            found->turn = table->turn;
            found->index = table->indices[table->count++] = index;
        }
        memcpy(found->sum, &sum, sizeof sum);
    }
}
