/* The public reduction: its checks, and bringing a matrix to the form that the loops take. */
#include "src/ops/reduce/reduce.h"

#include "src/ops/common/entries.h"
#include "src/ops/reduce/reduce_fold.h"
#include "src/ops/structure/squeeze.h"

static csparse_type result_type(csparse_reduction reduction, csparse_type value_type)
{
    switch (reduction) {
    case CSPARSE_REDUCE_ARGMIN:
    case CSPARSE_REDUCE_ARGMAX:
    case CSPARSE_REDUCE_STORED:
    case CSPARSE_REDUCE_NONZERO:
        return CSPARSE_I64;
    case CSPARSE_REDUCE_ANY:
    case CSPARSE_REDUCE_ALL:
        return CSPARSE_BOOL;
    case CSPARSE_REDUCE_NORM_1:
    case CSPARSE_REDUCE_NORM_INF:
    case CSPARSE_REDUCE_FROBENIUS:
        return component_type(value_type);
    default:
        return value_type;
    }
}

/* A job that still lacks its matrix. */
static reduce_job job_for(csparse_reduction reduction, csparse_axis axis, int64_t rows,
                          int64_t cols, csparse_dense out)
{
    reduce_job job = {.reduction = reduction, .whole = axis == CSPARSE_WHOLE_MATRIX, .out = out};
    job.lines = job.whole ? 1 : axis == CSPARSE_EACH_ROW ? rows : cols;
    job.length = job.whole                  ? multiply_saturated(rows, cols)
                 : axis == CSPARSE_EACH_ROW ? cols
                                            : rows;
    return job;
}

static csparse_status check_request(const reduce_job *job, const csparse_info *info)
{
    const fold how = fold_of(job->reduction);
    const csparse_type part = component_type(info->value_type);
    if (how != FOLD_NOTHING && part != CSPARSE_F32 && part != CSPARSE_F64)
        return fail(CSPARSE_UNSUPPORTED,
                    "cannot reduce %s values: csparse_cast them to f32, f64, c64 or c128",
                    csparse_type_name(info->value_type));
    if (how == FOLD_LEAST && job->length == 0)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the matrix is %" PRId64 " x %" PRId64
                    ": a minimum or maximum needs at least one element",
                    info->rows, info->cols);
    if (how == FOLD_LEAST && job->whole && job->length == INT64_MAX &&
        result_type(job->reduction, info->value_type) == CSPARSE_I64)
        return fail(CSPARSE_OVER_LIMIT,
                    "a position in a %" PRId64 " x %" PRId64 " matrix does not fit i64", info->rows,
                    info->cols);
    return CSPARSE_OK;
}

static csparse_status check_output(const reduce_job *job, const csparse_matrix *matrix,
                                   const csparse_info *info)
{
    const csparse_dense out = job->out;
    const csparse_place place =
        job->whole && !on_device(out.place) ? csparse_host(NULL) : matrix->place;
    TRY(dense_check_like(out, "out", result_type(job->reduction, info->value_type), job->lines, 1,
                         place));
    TRY(dense_check_data(out, "out", NULL));
    return dense_check_apart(out, "out", matrix);
}

/* The layout whose lines the job runs along. */
static csparse_layout layout_for(const reduce_job *job, csparse_axis axis, csparse_layout present)
{
    if (!job->whole)
        return axis == CSPARSE_EACH_ROW ? CSPARSE_CSR : CSPARSE_CSC;
    if (job->reduction == CSPARSE_REDUCE_NORM_1)
        return CSPARSE_CSC;
    const bool by_rows = job->reduction == CSPARSE_REDUCE_NORM_INF ||
                         job->reduction == CSPARSE_REDUCE_ARGMIN ||
                         job->reduction == CSPARSE_REDUCE_ARGMAX;
    return by_rows ? CSPARSE_CSR : present;
}

/* Field by field, since another thread may be filling the matrix's cache. */
static csparse_matrix arrays_of(const csparse_matrix *m)
{
    return (csparse_matrix){.rows = m->rows,
                            .cols = m->cols,
                            .nnz = m->nnz,
                            .layout = m->layout,
                            .offset_type = m->offset_type,
                            .index_type = m->index_type,
                            .value_type = m->value_type,
                            .base = m->base,
                            .offsets = m->offsets,
                            .indices = m->indices,
                            .values = m->values,
                            .place = m->place};
}

static csparse_status run(const reduce_job *job, void *stream)
{
    if (job->lines == 0)
        return CSPARSE_OK;
    return on_device(job->matrix.place) ? reduce_device(job, stream) : reduce_host(job);
}

/* The largest of the lines' sums of magnitudes. */
static csparse_status run_matrix_norm(reduce_job job, void *stream)
{
    const csparse_place place = job.matrix.place;
    reduce_job each = job;
    each.reduction = CSPARSE_REDUCE_NORM_1;
    each.whole = false;
    each.lines = matrix_lines(&job.matrix);
    void *sums;
    TRY(buffer_allocate(&sums, each.lines, sizeof(double), place));
    each.out = csparse_vector(CSPARSE_F64, sums, each.lines, place);
    job.reduction = CSPARSE_REDUCE_NORM_INF;
    job.matrix = (csparse_matrix){
        .nnz = each.lines, .value_type = CSPARSE_F64, .values = sums, .place = place};
    csparse_status status = run(&each, stream);
    if (status == CSPARSE_OK)
        status = run(&job, stream);
    buffer_free(sums, place);
    return status;
}

/* A position in the whole of a matrix whose rows were squeezed. */
static csparse_status run_squeezed_position(reduce_job job, const squeeze *rows, void *stream)
{
    const csparse_dense out = job.out;
    const int64_t cols = job.matrix.cols;
    int64_t position;
    job.length = job.matrix.rows * cols;
    job.out = csparse_host_vector(CSPARSE_I64, &position, 1);
    TRY(run(&job, stream));
    int64_t row = position / cols;
    TRY(squeeze_undo(&row, rows, stream));
    position = row * cols + position % cols;
    return buffer_copy(out.data, (csparse_place){out.place.memory, out.place.device, stream},
                       &position, csparse_host(NULL), sizeof position);
}

static csparse_status tidy_and_run(reduce_job job, csparse_layout layout, prepared_matrix *plain,
                                   squeeze *squeezed, void *stream)
{
    const fold how = fold_of(job.reduction);
    if (job.whole)
        TRY(squeeze_for_layout(squeezed, plain, layout, how == FOLD_LEAST, stream));
    TRY(prepared_tidy(plain, layout, how != FOLD_SUM && how != FOLD_NOTHING, stream));
    job.matrix = arrays_of(plain->now);
    if (job.whole && (how == FOLD_MAGNITUDES || how == FOLD_LARGEST))
        return run_matrix_norm(job, stream);
    return squeezed->used ? run_squeezed_position(job, squeezed, stream) : run(&job, stream);
}

csparse_status csparse_reduce(csparse_dense out, const csparse_matrix *matrix,
                              csparse_reduction reduction, csparse_axis axis, void *stream)
{
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    if ((unsigned)reduction > CSPARSE_REDUCE_FROBENIUS)
        return fail(CSPARSE_BAD_ARGUMENT, "reduction is %d, expected a csparse_reduction",
                    (int)reduction);
    if ((unsigned)axis > CSPARSE_WHOLE_MATRIX)
        return fail(CSPARSE_BAD_ARGUMENT, "axis is %d, expected a csparse_axis", (int)axis);
    reduce_job job = job_for(reduction, axis, info.rows, info.cols, out);
    TRY(check_request(&job, &info));
    TRY(check_output(&job, matrix, &info));
    if (!on_device(matrix->place))
        TRY(place_wait(matrix_place(matrix, stream)));

    prepared_matrix plain = {.now = matrix};
    squeeze squeezed = {0};
    const csparse_status status =
        tidy_and_run(job, layout_for(&job, axis, info.layout), &plain, &squeezed, stream);
    csparse_destroy(squeezed.used);
    csparse_destroy(plain.owned);
    return status;
}
