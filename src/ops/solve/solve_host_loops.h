/* The host's triangular solve in one NUMBER; see number.h. */

static csparse_status TYPED(sum_diagonal)(void *out, const csparse_matrix *A)
{
    NUMBER *diagonal = out;
    const NUMBER *values = A->values;
    for (int64_t line = 0; line < A->rows; line++) {
        diagonal[line] = 0;
        for (int64_t k = line_start(A, line), end = line_start(A, line + 1); k < end; k++)
            if (index_at(A->indices, A->index_type, k) - A->base == line)
                diagonal[line] += values[k];
        if (diagonal[line] == 0)
            return fail_singular(line);
    }
    return CSPARSE_OK;
}

/* Solves in place for one column, with no conjugation. A line that is a row of op(T) takes in the
 * unknowns found so far; one that is a column passes its own on to those still to come. */
static void TYPED(substitute)(const csparse_plan *plan, NUMBER *y, int64_t step)
{
    const csparse_matrix A = *plan->matrix;
    const NUMBER *values = A.values, *diagonal = plan->state;
    const bool lower = plan->info.settings.fill == CSPARSE_LOWER, csr = A.layout == CSPARSE_CSR;
    const bool plain = plan->op == CSPARSE_OP_N, by_rows = csr == plain;
    for (int64_t done = 0; done < A.rows; done++) {
        const int64_t line = lower == plain ? done : A.rows - 1 - done;
        NUMBER own = y[line * step];
        if (diagonal && !by_rows)
            own /= diagonal[line];
        for (int64_t k = line_start(&A, line), end = line_start(&A, line + 1); k < end; k++) {
            const int64_t index = index_at(A.indices, A.index_type, k) - A.base;
            if (lower == csr ? index >= line : index <= line)
                continue;
            if (by_rows)
                own -= times(values[k], y[index * step]);
            else
                y[index * step] -= times(values[k], own);
        }
        y[line * step] = diagonal && by_rows ? own / diagonal[line] : own;
    }
}

/* T^H y = b is T^T conj(y) = conj(b). */
static void TYPED(solve)(const csparse_plan *plan, const void *scale, csparse_dense x,
                         csparse_dense y)
{
    const NUMBER alpha = number_at(scale);
    const bool adjoint = plan->op == CSPARSE_OP_H;
    const int64_t step = row_step(y);
    for (int64_t j = 0; j < y.cols; j++) {
        const NUMBER *from = (const NUMBER *)x.data + j * column_step(x);
        NUMBER *to = (NUMBER *)y.data + j * column_step(y);
        for (int64_t i = 0; i < y.rows; i++) {
            const NUMBER b = times(alpha, from[i * row_step(x)]);
            to[i * step] = adjoint ? conjugate(b) : b;
        }
        TYPED(substitute)(plan, to, step);
        for (int64_t i = 0; adjoint && i < y.rows; i++)
            to[i * step] = conjugate(to[i * step]);
    }
}
