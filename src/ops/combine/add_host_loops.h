/* The second pass of a sum in one NUMBER; see number.h. The types passed are those of indices. */

SPECIALIZED void TYPED(put)(const csparse_matrix *C, csparse_type type, int64_t k, int64_t index,
                            NUMBER value)
{
    index_set(C->indices, type, k, index);
    ((NUMBER *)C->values)[k] = value;
}

SPECIALIZED void TYPED(merge_lines)(const combination *c, const result_part *part,
                                    csparse_type a_type, csparse_type b_type, csparse_type c_type)
{
    const csparse_matrix A = *c->left, B = *c->right, C = *part->result;
    const NUMBER alpha = number_at(c->alpha), beta = number_at(c->beta);
    const NUMBER *a = A.values, *b = B.values;
    const int shift = A.base - B.base; /* the sum has A's base */
    int64_t line = part->first_line, k = part->first_entry;
    int64_t i = line_start(&A, line), j = line_start(&B, line);
    for (const int64_t end = part->end_line; line < end; line++) {
        const int64_t a_end = line_start(&A, line + 1), b_end = line_start(&B, line + 1);
        while (i < a_end && j < b_end) {
            const int64_t of_a = index_at(A.indices, a_type, i);
            const int64_t of_b = index_at(B.indices, b_type, j) + shift;
            if (of_a == of_b)
                TYPED(put)(&C, c_type, k++, of_a, times(alpha, a[i++]) + times(beta, b[j++]));
            else if (of_a < of_b)
                TYPED(put)(&C, c_type, k++, of_a, times(alpha, a[i++]));
            else
                TYPED(put)(&C, c_type, k++, of_b, times(beta, b[j++]));
        }
        for (; i < a_end; i++)
            TYPED(put)(&C, c_type, k++, index_at(A.indices, a_type, i), times(alpha, a[i]));
        for (; j < b_end; j++)
            TYPED(put)(&C, c_type, k++, index_at(B.indices, b_type, j) + shift, times(beta, b[j]));
    }
}

/* For a part in which both operands have every entry of the sum. */
static void TYPED(add_values)(const combination *c, const result_part *part)
{
    const csparse_matrix A = *c->left, B = *c->right, C = *part->result;
    const NUMBER alpha = number_at(c->alpha), beta = number_at(c->beta);
    const NUMBER *a = A.values, *b = B.values;
    const int64_t i = line_start(&A, part->first_line), j = line_start(&B, part->first_line);
    const int64_t k = part->first_entry, entries = part->end_entry - k;
    for (int64_t n = 0; n < entries; n++)
        ((NUMBER *)C.values)[k + n] = times(alpha, a[i + n]) + times(beta, b[j + n]);
    for (int64_t n = 0; n < entries; n++)
        index_set(C.indices, C.index_type, k + n, index_at(A.indices, A.index_type, i + n));
}

static csparse_status TYPED(fill)(const void *context, const result_part *part)
{
    const combination *c = context;
    const csparse_type a = c->left->index_type, b = c->right->index_type;
    const csparse_type sum = part->result->index_type;
    if (has_every_entry(c->left, part) && has_every_entry(c->right, part))
        TYPED(add_values)(c, part);
    else if (a == CSPARSE_I32 && b == CSPARSE_I32 && sum == CSPARSE_I32)
        TYPED(merge_lines)(c, part, CSPARSE_I32, CSPARSE_I32, CSPARSE_I32);
    else
        TYPED(merge_lines)(c, part, a, b, sum);
    return CSPARSE_OK;
}
