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

/* Puts back y[first .. end) after a zero pivot, and returns false. */
static bool TYPED(give_up)(substitution job, int64_t first, int64_t end)
{
    for (int64_t i = first; job.kept && i < end; i++)
        ((NUMBER *)job.y)[i * job.y_step] = ((const NUMBER *)job.kept)[i];
    return false;
}

/* Each line is a row of op(T), and takes in the unknowns found so far. */
SPECIALIZED bool TYPED(by_rows)(substitution job, csparse_matrix A, NUMBER alpha)
{
    const NUMBER *values = A.values, *x = job.x;
    NUMBER *y = job.y, *kept = job.kept;
    const bool forward = job.forward;
    const int64_t step = job.y_step, ahead = forward ? STREAM_AHEAD : -STREAM_AHEAD;
    const NUMBER *known = address_of(y, sizeof *y, -A.base * step); /* by stored index */
    for (int64_t done = 0, end = 0; done < A.rows; done++) {
        const int64_t line = forward ? done : A.rows - 1 - done, middle = line + A.base;
        int64_t k = forward ? end : line_start(&A, line);
        end = line_start(&A, line + 1);
        NUMBER own = times(alpha, x[line * job.x_step]), diagonal = 0;
        own = job.adjoint ? conjugate(own) : own;
        /* A sorted row of a lower triangle needs only this loop, which its diagonal stops. */
        if (forward && __builtin_expect(
                           k < end && index_at(A.indices, A.index_type, end - 1) == middle, true)) {
            for (int64_t index; (index = index_at(A.indices, A.index_type, k)) < middle; k++) {
                prefetch_entry(&A, k + ahead, A.index_type, NUMBER_TYPE);
                own -= times(values[k], known[index * step]);
            }
            if (__builtin_expect(k == end - 1, true))
                diagonal += values[k++];
        }
        for (; k < end; k++) {
            prefetch_entry(&A, k + ahead, A.index_type, NUMBER_TYPE);
            const int64_t index = index_at(A.indices, A.index_type, k);
            if (forward ? index < middle : index > middle)
                own -= times(values[k], known[index * step]);
            else if (index == middle)
                diagonal += values[k];
        }
        if (!job.unit && diagonal == 0)
            return TYPED(give_up)(job, forward ? 0 : line + 1, forward ? line : A.rows);
        if (kept)
            kept[line] = y[line * step];
        y[line * step] = job.unit ? own : own / diagonal;
    }
    return true;
}

/* Each line is a column of op(T), and passes its unknown on to those still to come. */
SPECIALIZED bool TYPED(by_columns)(substitution job, csparse_matrix A, NUMBER alpha)
{
    const NUMBER *values = A.values, *x = job.x;
    NUMBER *y = job.y, *kept = job.kept;
    const bool forward = job.forward;
    const int64_t step = job.y_step;
    for (int64_t i = 0; i < A.rows; i++) {
        if (kept)
            kept[i] = y[i * step];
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
                               index_at(A.indices, A.index_type, usual) - A.base == line;
            const NUMBER diagonal =
                found ? values[usual] : TYPED(diagonal_of)(&A, line, A.index_type);
            if (diagonal == 0)
                return TYPED(give_up)(job, 0, A.rows);
            y[line * step] = own /= diagonal;
        }
        /* Going back over lines that are each read forwards defeats the processor's prefetching. */
        for (int64_t k = first; !forward && k < end; k += PREFETCH_STEP)
            prefetch_entry(&A, k - STREAM_AHEAD, A.index_type, NUMBER_TYPE);
        for (int64_t k = first; k < end; k++) {
            const int64_t index = index_at(A.indices, A.index_type, k) - A.base;
            if (forward ? index > line : index < line)
                y[index * step] -= times(values[k], own);
        }
    }
    return true;
}

/* `plain` means i32 arrays and steps of 1. */
SPECIALIZED bool TYPED(substitute)(substitution job, NUMBER alpha, bool forward, bool plain)
{
    csparse_matrix A = *job.matrix;
    job.forward = forward;
    if (plain) {
        A.offset_type = A.index_type = CSPARSE_I32;
        job.x_step = job.y_step = 1;
    }
    return job.by_rows ? TYPED(by_rows)(job, A, alpha) : TYPED(by_columns)(job, A, alpha);
}

/* Returns false at a zero pivot. T^H y = b is T^T conj(y) = conj(b). */
static bool TYPED(solve_column)(substitution job, const void *scale)
{
    const NUMBER alpha = number_at(scale);
    const bool plain = job.x_step == 1 && job.y_step == 1 &&
                       job.matrix->offset_type == CSPARSE_I32 &&
                       job.matrix->index_type == CSPARSE_I32;
    const bool solved = !plain        ? TYPED(substitute)(job, alpha, job.forward, false)
                        : job.forward ? TYPED(substitute)(job, alpha, true, true)
                                      : TYPED(substitute)(job, alpha, false, true);
    NUMBER *y = job.y;
    for (int64_t i = 0; solved && job.adjoint && i < job.matrix->rows; i++)
        y[i * job.y_step] = conjugate(y[i * job.y_step]);
    return solved;
}
