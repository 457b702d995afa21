/* The gathering product in one NUMBER; see number.h. The tasks take a `gathering`. A `value_type`
 * is the matrix's, passed so that it can be a constant. */

SPECIALIZED void TYPED(store)(NUMBER *y, NUMBER sum, NUMBER alpha, NUMBER beta)
{
    *y = beta == 0 ? times(alpha, sum) : times(alpha, sum) + times(beta, *y);
}

/* A line times one column of x, whose element for the stored index i is x[i * x_step]. */
SPECIALIZED NUMBER TYPED(dot)(const csparse_matrix *A, bool conjugated, int64_t k, int64_t end,
                              const NUMBER *x, int64_t x_step, csparse_type index_type)
{
#define X_OF(entry) x[index_at(A->indices, index_type, entry) * x_step]
#if !NUMBER_IS_COMPLEX
    /* The last group reaches into the next lines, and their terms are masked out. That leaves one
     * branch to mispredict for each line, and none among lines of up to LANES entries. */
    typedef TYPED(lanes) lanes;
    lanes sums = {0};
    (void)conjugated;
    if (end + LANES <= A->nnz) {
        lanes terms = {0};
        int64_t left = end - k;
        for (;; k += LANES, left -= LANES, sums += terms) {
            prefetch_entry(A, k + STREAM_AHEAD, index_type, A->value_type);
            TYPED(values_from)(&terms, A, k);
            terms *= (lanes){X_OF(k), X_OF(k + 1), X_OF(k + 2), X_OF(k + 3)};
            if (left <= LANES)
                break;
        }
        __typeof__(sums < terms) kept;
        memcpy(&kept, first_bytes_set((size_t)left * sizeof(REAL)), sizeof kept);
        sums += (lanes)((__typeof__(kept))terms & kept);
    } else {
        /* In the same order, so that a row gives the same bits in any block of rows. */
        REAL parts[LANES] = {0};
        for (int64_t n = 0; k + n < end; n++)
            parts[n % LANES] += TYPED(value_at)(A, k + n) * X_OF(k + n);
        memcpy(&sums, parts, sizeof sums);
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
#else
    NUMBER sum = 0;
    for (; k < end; k++)
        sum += times(TYPED(maybe_conjugate)(TYPED(value_at)(A, k), conjugated), X_OF(k));
    return sum;
#endif
#undef X_OF
}

/* One column, for the lines of a part. `plain` means i32 arrays and steps of 1. */
SPECIALIZED void TYPED(one_column)(const gathering *job, int64_t part, int64_t column, bool plain,
                                   csparse_type value_type)
{
    csparse_matrix A = *job->matrix;
    A.value_type = value_type;
    if (plain)
        A.offset_type = A.index_type = CSPARSE_I32;
    const NUMBER alpha = number_at(job->alpha), beta = number_at(job->beta);
    const int64_t x_step = plain ? 1 : row_step(job->x), y_step = plain ? 1 : row_step(job->y);
    const int64_t last = part_first_line(&A, part + 1, job->parts);
    const NUMBER *x =
        address_of(job->x.data, sizeof *x, column * column_step(job->x) - A.base * x_step);
    NUMBER *y = (NUMBER *)job->y.data + column * column_step(job->y);
    const bool conjugated = job->conjugated;
    int64_t line = part_first_line(&A, part, job->parts);
    for (int64_t k = line_start(&A, line), end; line < last; line++, k = end) {
        end = line_start(&A, line + 1);
        const NUMBER sum = TYPED(dot)(&A, conjugated, k, end, x, x_step, A.index_type);
        TYPED(store)(&y[line * y_step], sum, alpha, beta);
    }
}

/* STRIDED_WIDTH columns from `column` on, for the lines of a part. */
SPECIALIZED void TYPED(some_columns)(const gathering *job, int64_t part, int64_t column,
                                     csparse_type value_type)
{
    csparse_matrix A = *job->matrix;
    A.value_type = value_type;
    const NUMBER alpha = number_at(job->alpha), beta = number_at(job->beta);
    const int64_t x_next = column_step(job->x), y_next = column_step(job->y);
    const int64_t y_step = row_step(job->y), last = part_first_line(&A, part + 1, job->parts);
    const NUMBER *x = job->x.data;
    const int64_t x_first = column * x_next - A.base;
    NUMBER *y = (NUMBER *)job->y.data + column * y_next;
    const bool conjugated = job->conjugated;

    int64_t line = part_first_line(&A, part, job->parts);
    for (int64_t k = line_start(&A, line); line < last; line++) {
        NUMBER sums[STRIDED_WIDTH] = {0};
        for (const int64_t end = line_start(&A, line + 1); k < end; k++) {
            const NUMBER value = TYPED(maybe_conjugate)(TYPED(value_at)(&A, k), conjugated);
            const int64_t at = x_first + index_at(A.indices, A.index_type, k);
            for (int j = 0; j < STRIDED_WIDTH; j++)
                sums[j] += times(value, x[at + j * x_next]);
        }
        for (int j = 0; j < STRIDED_WIDTH; j++)
            TYPED(store)(&y[line * y_step + j * y_next], sums[j], alpha, beta);
    }
}

/* For a vector, or an x that is column-major. */
SPECIALIZED void TYPED(by_columns)(const gathering *job, int64_t part, csparse_type value_type)
{
    const csparse_matrix *A = job->matrix;
    const bool plain = row_step(job->x) == 1 && row_step(job->y) == 1 &&
                       A->offset_type == CSPARSE_I32 && A->index_type == CSPARSE_I32;
    int64_t column = 0;
    for (; column + STRIDED_WIDTH <= job->y.cols; column += STRIDED_WIDTH)
        TYPED(some_columns)(job, part, column, value_type);
    for (; column < job->y.cols; column++)
        if (!plain)
            TYPED(one_column)(job, part, column, false, value_type);
        else if (value_type == CSPARSE_PATTERN)
            TYPED(one_column)(job, part, column, true, CSPARSE_PATTERN);
        else if (value_type == CSPARSE_F32)
            TYPED(one_column)(job, part, column, true, CSPARSE_F32);
        else
            TYPED(one_column)(job, part, column, true, value_type);
}

typedef REAL TYPED(vector) __attribute__((vector_size(VECTOR_BYTES)));

/* `width` columns from `column` on, for one line, where x is row-major. */
SPECIALIZED void TYPED(panel)(const gathering *job, const csparse_matrix *A, int64_t line,
                              int64_t column, size_t width)
{
    const size_t bytes = width * sizeof(NUMBER),
                 vectors = (bytes + VECTOR_BYTES - 1) / VECTOR_BYTES;
    const int64_t x_step = job->x.leading, x_first = column - A->base * x_step;
    const NUMBER *x = job->x.data;
    /* The sums of x times the values' real parts, and times their imaginary parts. */
    TYPED(vector) sums[1 + NUMBER_IS_COMPLEX][PANEL_VECTORS] = {0};
    for (int64_t k = line_start(A, line), end = line_start(A, line + 1); k < end; k++) {
        const int64_t soon = min_i64(k + ENTRIES_AHEAD, A->nnz - 1);
        const char *wanted =
            (const char *)&x[x_first + index_at(A->indices, A->index_type, soon) * x_step];
        for (size_t at = 0; at < bytes; at += CACHE_LINE)
            __builtin_prefetch(wanted + at);
        const char *row =
            (const char *)&x[x_first + index_at(A->indices, A->index_type, k) * x_step];
        const NUMBER value = TYPED(value_at)(A, k);
        for (size_t v = 0; v < vectors; v++) {
            TYPED(vector) part = {0};
            memcpy(&part, row + v * VECTOR_BYTES, min_size(bytes, VECTOR_BYTES));
            for (int c = 0; c <= NUMBER_IS_COMPLEX; c++)
                sums[c][v] += ((const REAL *)&value)[c] * part;
        }
    }
    NUMBER parts[1 + NUMBER_IS_COMPLEX][PANEL_VECTORS * VECTOR_BYTES / sizeof(NUMBER)];
    for (int c = 0; c <= NUMBER_IS_COMPLEX; c++)
        for (size_t v = 0; v < vectors; v++)
            memcpy((char *)parts[c] + v * VECTOR_BYTES, &sums[c][v], VECTOR_BYTES);
#if NUMBER_IS_COMPLEX
    for (size_t j = 0; j < width; j++) {
        const NUMBER turned = TYPED(from_parts)(-__imag__ parts[1][j], __real__ parts[1][j]);
        parts[0][j] += job->conjugated ? -turned : turned;
    }
#endif
    const NUMBER alpha = number_at(job->alpha), beta = number_at(job->beta);
    const int64_t y_next = column_step(job->y);
    NUMBER *y = (NUMBER *)job->y.data + line * row_step(job->y) + column * y_next;
    if (y_next == 1 && beta == 0)
        for (size_t j = 0; j < width; j++)
            y[j] = times(alpha, parts[0][j]);
    else
        for (size_t j = 0; j < width; j++)
            TYPED(store)(&y[(int64_t)j * y_next], parts[0][j], alpha, beta);
}

/* A line's entries stay in the cache while its panels are summed, the widest first. */
SPECIALIZED void TYPED(by_rows)(const gathering *context, int64_t part, csparse_type value_type)
{
    const gathering job = *context;
    csparse_matrix A = *job.matrix;
    A.value_type = value_type;
    const size_t widest = PANEL_VECTORS * VECTOR_BYTES / sizeof(NUMBER);
    const int64_t last = part_first_line(&A, part + 1, job.parts);
    for (int64_t line = part_first_line(&A, part, job.parts); line < last; line++) {
        int64_t column = 0;
        for (; column + (int64_t)widest <= job.y.cols; column += (int64_t)widest)
            TYPED(panel)(&job, &A, line, column, widest);
#pragma GCC unroll 5
        for (size_t width = widest / 2; width > 0; width /= 2)
            if ((size_t)job.y.cols & width) {
                TYPED(panel)(&job, &A, line, column, width);
                column += (int64_t)width;
            }
    }
}

SPECIALIZED csparse_status TYPED(gather)(const gathering *job, int64_t part,
                                         csparse_type value_type)
{
    if (job->x.cols > 1 && job->x.order == CSPARSE_ROW_MAJOR)
        TYPED(by_rows)(job, part, value_type);
    else
        TYPED(by_columns)(job, part, value_type);
    return CSPARSE_OK;
}

static csparse_status TYPED(gather_portable)(void *context, int64_t part, int worker)
{
    (void)worker;
    return TYPED(gather)(context, part, NUMBER_TYPE);
}

TARGET_AVX2 static csparse_status TYPED(gather_avx2)(void *context, int64_t part, int worker)
{
    (void)worker;
    return TYPED(gather)(context, part, NUMBER_TYPE);
}

#if !NUMBER_IS_COMPLEX
static csparse_status TYPED(gather_narrow_portable)(void *context, int64_t part, int worker)
{
    (void)worker;
    const gathering *job = context;
    return TYPED(gather)(job, part, job->matrix->value_type);
}

TARGET_AVX2 static csparse_status TYPED(gather_narrow_avx2)(void *context, int64_t part, int worker)
{
    (void)worker;
    const gathering *job = context;
    return TYPED(gather)(job, part, job->matrix->value_type);
}
#endif
