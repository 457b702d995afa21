/* The host's triangular solve in one NUMBER; see number.h. */

/* Repeated entries add up in their stored order. */
SPECIALIZED NUMBER TYPED(diagonal_of)(const csparse_matrix *A, int64_t line,
                                      csparse_type index_type)
{
    NUMBER diagonal = 0;
    for (int64_t k = line_start(A, line), end = line_start(A, line + 1); k < end; k++)
        if (index_at(A->indices, index_type, k) - A->base == line)
            diagonal += ((const NUMBER *)A->values)[k];
    return diagonal;
}

static csparse_status TYPED(find_zero_pivot)(const csparse_matrix *A)
{
    for (int64_t line = 0; line < A->rows; line++)
        if (TYPED(diagonal_of)(A, line, A->index_type) == 0)
            return fail_singular(line);
    return CSPARSE_OK;
}

/* Each line is a row of op(T), and takes in the unknowns found so far. */
SPECIALIZED bool TYPED(by_rows)(substitution job, NUMBER alpha, bool forward, int64_t step,
                                csparse_type index_type)
{
    const csparse_matrix A = *job.matrix;
    const NUMBER *values = A.values, *x = job.x;
    NUMBER *y = job.y;
    for (int64_t done = 0; done < A.rows; done++) {
        const int64_t line = forward ? done : A.rows - 1 - done;
        NUMBER own = times(alpha, x[line * job.x_step]), diagonal = 0;
        own = job.adjoint ? conjugate(own) : own;
        for (int64_t k = line_start(&A, line), end = line_start(&A, line + 1); k < end; k++) {
            const int64_t index = index_at(A.indices, index_type, k) - A.base;
            if (forward ? index < line : index > line)
                own -= times(values[k], y[index * step]);
            else if (index == line)
                diagonal += values[k];
        }
        if (!job.unit && diagonal == 0)
            return false;
        y[line * step] = job.unit ? own : own / diagonal;
    }
    return true;
}

/* Each line is a column of op(T), and passes its unknown on to those still to come. */
SPECIALIZED bool TYPED(by_columns)(substitution job, NUMBER alpha, bool forward, int64_t step,
                                   csparse_type index_type)
{
    const csparse_matrix A = *job.matrix;
    const NUMBER *values = A.values, *x = job.x;
    NUMBER *y = job.y;
    for (int64_t i = 0; i < A.rows; i++) {
        const NUMBER scaled = times(alpha, x[i * job.x_step]);
        y[i * step] = job.adjoint ? conjugate(scaled) : scaled;
    }
    for (int64_t done = 0; done < A.rows; done++) {
        const int64_t line = forward ? done : A.rows - 1 - done;
        const int64_t first = line_start(&A, line), end = line_start(&A, line + 1);
        NUMBER own = y[line * step];
        if (!job.unit) {
            const int64_t usual = forward ? first : end - 1;
            const bool found = job.canonical && first < end &&
                               index_at(A.indices, index_type, usual) - A.base == line;
            const NUMBER diagonal =
                found ? values[usual] : TYPED(diagonal_of)(&A, line, index_type);
            if (diagonal == 0)
                return false;
            y[line * step] = own /= diagonal;
        }
        for (int64_t k = first; k < end; k++) {
            const int64_t index = index_at(A.indices, index_type, k) - A.base;
            if (forward ? index > line : index < line)
                y[index * step] -= times(values[k], own);
        }
    }
    return true;
}

SPECIALIZED bool TYPED(substitute)(substitution job, NUMBER alpha, bool forward, int64_t step,
                                   csparse_type index_type)
{
    return job.by_rows ? TYPED(by_rows)(job, alpha, forward, step, index_type)
                       : TYPED(by_columns)(job, alpha, forward, step, index_type);
}

/* Returns false at a zero pivot. T^H y = b is T^T conj(y) = conj(b). */
static bool TYPED(solve_column)(substitution job, const void *scale)
{
    const NUMBER alpha = number_at(scale);
    const csparse_type index_type = job.matrix->index_type;
    const bool solved = job.y_step != 1 || index_type != CSPARSE_I32
                            ? TYPED(substitute)(job, alpha, job.forward, job.y_step, index_type)
                        : job.forward ? TYPED(substitute)(job, alpha, true, 1, CSPARSE_I32)
                                      : TYPED(substitute)(job, alpha, false, 1, CSPARSE_I32);
    NUMBER *y = job.y;
    for (int64_t i = 0; solved && job.adjoint && i < job.matrix->rows; i++)
        y[i * job.y_step] = conjugate(y[i * job.y_step]);
    return solved;
}
