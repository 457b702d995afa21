/* The public calls that set rows and columns to zero, and their loops on the host. */
#include "src/ops/edit/zero.h"

#include "src/base/memory.h"
#include "src/base/parallel.h"
#include "src/ops/common/index_list.h"
#include "src/ops/edit/editable.h"

#include <csparse/edit.h>

typedef struct clearing {
    const zeroing *job;
    const bool *listed; /* [rows] */
    int64_t parts;
} clearing;

static csparse_status clear_part(void *context, int64_t part, int worker)
{
    (void)worker;
    const clearing *c = context;
    const csparse_matrix m = c->job->matrix;
    const size_t size = type_size(m.value_type);
    const bool by_line = c->job->by_line, by_index = c->job->by_index, *listed = c->listed;
    const int64_t last = part_first_line(&m, part + 1, c->parts);
    for (int64_t line = part_first_line(&m, part, c->parts); line < last; line++) {
        const int64_t first = line_start(&m, line), end = line_start(&m, line + 1);
        if (by_line && listed[line] && first < end)
            memset((char *)m.values + (size_t)first * size, 0, (size_t)(end - first) * size);
        else if (by_index)
            for (int64_t k = first; k < end; k++)
                if (listed[index_at(m.indices, m.index_type, k) - m.base])
                    memset((char *)m.values + (size_t)k * size, 0, size);
    }
    return CSPARSE_OK;
}

/* Marks the listed rows, and returns the first i that lacks a diagonal entry, or -1. A row that is
 * listed again is not searched again. */
static int64_t mark_rows(bool *listed, const zeroing *job)
{
    for (int64_t i = 0; i < job->list.rows; i++) {
        if (job->sets_diagonal && !listed[listed_row(job, i)] && listed_diagonal(job, i) < 0)
            return i;
        listed[listed_row(job, i)] = true;
    }
    return -1;
}

static csparse_status zero_marked(bool *listed, const zeroing *job)
{
    const csparse_matrix *m = &job->matrix;
    const int threads = cpu_threads(0, m->nnz / ENTRIES_PER_THREAD);
    clearing c = {job, listed, threads};
    TRY(parallel_for(threads, c.parts, clear_part, &c));
    const size_t size = type_size(m->value_type);
    for (int64_t i = 0; job->sets_diagonal && i < job->list.rows; i++) {
        if (listed[listed_row(job, i)])
            value_copy(m->values, listed_diagonal(job, i), job->diagonal, 0, size);
        listed[listed_row(job, i)] = false;
    }
    return CSPARSE_OK;
}

static csparse_status zero_host(int64_t *missing, const zeroing *job)
{
    bool *listed = memory_zeroed((size_t)job->matrix.rows, sizeof *listed);
    if (!listed)
        return CSPARSE_OUT_OF_MEMORY;
    *missing = mark_rows(listed, job);
    const csparse_status status = *missing < 0 ? zero_marked(listed, job) : CSPARSE_OK;
    free(listed);
    return status;
}

static csparse_status check_matrix(const csparse_info *info, bool columns_too)
{
    if (info->value_type == CSPARSE_PATTERN)
        return fail(CSPARSE_UNSUPPORTED, "A is a pattern, which has no values to set to zero; give "
                                         "it some with csparse_cast");
    if (columns_too && info->rows != info->cols)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "A is %" PRId64 " x %" PRId64
                    ", but zeroing rows and columns needs a square matrix",
                    info->rows, info->cols);
    if (!columns_too && stored_triangle_of(*info).mirrored)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "A is %s, so its rows cannot change without its columns; call "
                    "csparse_zero_rows_and_cols, or csparse_expand first",
                    mirrored_kind(info));
    return CSPARSE_OK;
}

static csparse_status zero(csparse_matrix *A, csparse_dense rows, bool columns_too,
                           const void *diagonal, void *stream)
{
    csparse_info info;
    TRY(edit_begin(&info, A, stream));
    TRY(check_matrix(&info, columns_too));
    REQUIRE(diagonal);
    TRY(index_list_check(rows, "rows", CSPARSE_EACH_ROW, A, stream));
    TRY(dense_check_apart(rows, "rows", A));
    TRY(matrix_check_writable(A));

    zeroing job = {.matrix = *A,
                   .list = rows,
                   .by_line = columns_too || info.layout == CSPARSE_CSR,
                   .by_index = columns_too || info.layout == CSPARSE_CSC};
    memcpy(job.diagonal, diagonal, type_size(info.value_type));
    const scalar value = scalar_at(job.diagonal, info.value_type, 0);
    if (stored_triangle_of(info).conjugated && value.imaginary != 0)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "A is Hermitian, so its diagonal is real, but the one given is %g%+gi",
                    value.real, value.imaginary);
    job.sets_diagonal = value.real != 0 || value.imaginary != 0;
    TRY(matrix_is_canonical(&job.canonical, A, stream));
    int64_t missing, row;
    TRY(on_device(A->place) ? zero_device(&missing, &job, stream) : zero_host(&missing, &job));
    if (missing < 0)
        return CSPARSE_OK;
    TRY(index_fetch(&row, rows.data, rows.type, missing, matrix_place(A, stream)));
    return fail(CSPARSE_BAD_ARGUMENT,
                "rows[%" PRId64 "] is %" PRId64 ", but A stores no diagonal entry in that row",
                missing, row);
}

csparse_status csparse_zero_rows(csparse_matrix *A, csparse_dense rows, const void *diagonal,
                                 void *stream)
{
    return zero(A, rows, false, diagonal, stream);
}

csparse_status csparse_zero_rows_and_cols(csparse_matrix *A, csparse_dense rows,
                                          const void *diagonal, void *stream)
{
    return zero(A, rows, true, diagonal, stream);
}
