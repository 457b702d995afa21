/* The host's product by scattering, in one NUMBER; see number.h. The tasks take a product_job. A
 * `value_type` is the matrix's, passed so that it can be a constant. */

/* y += alpha L' x, where L is the lines [line, last) of a general matrix. */
SPECIALIZED void TYPED(scatter_general)(const product_job *job, int64_t line, int64_t last,
                                        const NUMBER *x, NUMBER *y, int64_t y_step,
                                        csparse_type index_type, csparse_type value_type)
{
    csparse_matrix A = *job->matrix;
    A.value_type = value_type;
    const NUMBER alpha = number_at(job->alpha);
    const int64_t x_step = row_step(job->x);
    const bool conjugated = job->conjugated;
    for (int64_t k = line_start(&A, line); line < last; line++) {
        const int64_t end = line_start(&A, line + 1);
        const NUMBER scaled = times(alpha, x[line * x_step]);
        for (; k < end; k++)
            y[(index_at(A.indices, index_type, k) - A.base) * y_step] +=
                times(TYPED(maybe_conjugate)(TYPED(value_at)(&A, k), conjugated), scaled);
    }
}

/* The same for a stored triangle. An entry may act along its line, on y[line], and across it, on
 * y[index]: one of the two is the entry itself and the other is its mirror image. */
SPECIALIZED void TYPED(scatter_triangle)(const product_job *job, int64_t line, int64_t last,
                                         const NUMBER *x, NUMBER *y, int64_t y_step,
                                         csparse_type value_type)
{
    csparse_matrix A = *job->matrix;
    A.value_type = value_type;
    const csparse_settings settings = job->settings;
    const NUMBER alpha = number_at(job->alpha);
    const int64_t x_step = row_step(job->x), diagonals = min_i64(A.rows, A.cols);
    const bool ends_at_diagonal = (settings.fill == CSPARSE_LOWER) == (A.layout == CSPARSE_CSR);
    const bool unit = settings.diagonal == CSPARSE_UNIT;
    const bool mirrored = settings.kind != CSPARSE_TRIANGULAR;
    const bool along = job->lines_are_rows || mirrored, across = !job->lines_are_rows || mirrored;
    const bool mirror_conjugated = job->conjugated != (settings.kind == CSPARSE_HERMITIAN);
    const bool along_conjugated = job->lines_are_rows ? job->conjugated : mirror_conjugated;
    const bool across_conjugated = job->lines_are_rows ? mirror_conjugated : job->conjugated;

    for (int64_t k = line_start(&A, line); line < last; line++) {
        const NUMBER scaled = across ? times(alpha, x[line * x_step]) : 0;
        NUMBER sum = unit && line < diagonals ? x[line * x_step] : 0;
        for (const int64_t end = line_start(&A, line + 1); k < end; k++) {
            const int64_t index = index_at(A.indices, A.index_type, k) - A.base;
            const NUMBER value = TYPED(value_at)(&A, k);
            if (index == line && !unit)
                sum += times(TYPED(maybe_conjugate)(value, job->conjugated), x[line * x_step]);
            if (index == line || (index < line) != ends_at_diagonal)
                continue;
            if (along)
                sum += times(TYPED(maybe_conjugate)(value, along_conjugated), x[index * x_step]);
            if (across)
                y[index * y_step] +=
                    times(TYPED(maybe_conjugate)(value, across_conjugated), scaled);
        }
        if (along || line < diagonals)
            y[line * y_step] += times(alpha, sum);
    }
}

SPECIALIZED void TYPED(scatter_lines)(const product_job *job, int64_t first, int64_t last,
                                      const NUMBER *x, NUMBER *y, int64_t y_step,
                                      csparse_type value_type)
{
    if (job->settings.kind != CSPARSE_GENERAL)
        TYPED(scatter_triangle)(job, first, last, x, y, y_step, value_type);
    else if (y_step == 1 && job->matrix->index_type == CSPARSE_I32)
        TYPED(scatter_general)(job, first, last, x, y, 1, CSPARSE_I32, value_type);
    else
        TYPED(scatter_general)(job, first, last, x, y, y_step, job->matrix->index_type, value_type);
}

/* For one column. Part 0 adds to beta y, and every other part to a partial result of its own. */
static csparse_status TYPED(scatter)(void *context, int64_t part, int worker)
{
    (void)worker;
    const product_job *job = context;
    const NUMBER beta = part == 0 ? number_at(job->beta) : 0;
    const int64_t rows = job->y.rows, y_step = part == 0 ? row_step(job->y) : 1;
    NUMBER *y = part == 0 ? (NUMBER *)job->y.data + job->column * column_step(job->y)
                          : (NUMBER *)job->partials + (part - 1) * rows;
    for (int64_t i = 0; i < rows; i++)
        y[i * y_step] = beta == 0 ? 0 : times(beta, y[i * y_step]);
    if (job->x.rows == 0)
        return CSPARSE_OK;

    const NUMBER *x = (const NUMBER *)job->x.data + job->column * column_step(job->x);
    const int64_t first = part_first_line(job->matrix, part, job->parts);
    const int64_t last = part_first_line(job->matrix, part + 1, job->parts);
    const csparse_type value_type = job->matrix->value_type;
    if (value_type == NUMBER_TYPE || NUMBER_IS_COMPLEX) /* NOLINTNEXTLINE(bugprone-branch-clone) */
        TYPED(scatter_lines)(job, first, last, x, y, y_step, NUMBER_TYPE);
    else if (value_type == CSPARSE_PATTERN)
        TYPED(scatter_lines)(job, first, last, x, y, y_step, CSPARSE_PATTERN);
    else if (value_type == CSPARSE_F32)
        TYPED(scatter_lines)(job, first, last, x, y, y_step, CSPARSE_F32);
    else
        TYPED(scatter_lines)(job, first, last, x, y, y_step, value_type);
    return CSPARSE_OK;
}

/* Adds the partial results to one part of the column. */
static csparse_status TYPED(add_partials)(void *context, int64_t part, int worker)
{
    (void)worker;
    const product_job *job = context;
    const int64_t rows = job->y.rows, y_step = row_step(job->y);
    const int64_t last = part_start(rows, part + 1, job->parts);
    NUMBER *y = (NUMBER *)job->y.data + job->column * column_step(job->y);
    for (int64_t other = 0; other < job->parts - 1; other++) {
        const NUMBER *partial = (const NUMBER *)job->partials + other * rows;
        for (int64_t i = part_start(rows, part, job->parts); i < last; i++)
            y[i * y_step] += partial[i];
    }
    return CSPARSE_OK;
}
