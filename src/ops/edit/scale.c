/* The public call that scales rows and columns, and its loop on the host. */
#include "src/ops/edit/scale.h"

#include "src/base/parallel.h"
#include "src/ops/common/arithmetic_type.h"
#include "src/ops/common/entries.h"
#include "src/ops/edit/editable.h"

#include <csparse/edit.h>

typedef struct scaling_parts {
    scaling job;
    int64_t parts;
} scaling_parts;

SPECIALIZED void scale_lines(scaling job, int64_t line, int64_t last, csparse_type type)
{
    for (int64_t k = line_start(&job.matrix, line); line < last; line++)
        for (const int64_t end = line_start(&job.matrix, line + 1); k < end; k++)
            scale_entry(&job, line, k, type);
}

static csparse_status scale_part(void *context, int64_t part, int worker)
{
    (void)worker;
    const scaling_parts *all = context;
    const csparse_matrix *m = &all->job.matrix;
    WITH_ARITHMETIC_TYPE(m->value_type, scale_lines, all->job, part_first_line(m, part, all->parts),
                         part_first_line(m, part + 1, all->parts));
    return CSPARSE_OK;
}

static csparse_status take_factors(csparse_dense *out, const csparse_dense *factors,
                                   const char *name, int64_t length, const csparse_matrix *A)
{
    if (!factors)
        return CSPARSE_OK;
    const csparse_type part = component_type(A->value_type);
    TRY(dense_check_like(*factors, name, factors->type == part ? part : A->value_type, length, 1,
                         A->place));
    TRY(dense_check_data(*factors, name, NULL));
    *out = *factors;
    return dense_check_apart(*factors, name, A);
}

/* One triangle can stand for the result only if that is of the same kind. */
static csparse_status check_mirrored(const scaling *job, const csparse_info *info)
{
    const csparse_dense rows = job->row_factors, cols = job->col_factors;
    const stored_triangle stored = stored_triangle_of(*info);
    const bool alike =
        rows.data == cols.data && rows.type == cols.type && row_step(rows) == row_step(cols);
    if (!stored.mirrored || (alike && !(stored.conjugated && rows.type == info->value_type)))
        return CSPARSE_OK;
    return fail(CSPARSE_BAD_ARGUMENT,
                "A is %s, so it takes one%s vector for both rows and columns; for any others, call "
                "csparse_expand first",
                mirrored_kind(info), stored.conjugated ? " real" : "");
}

csparse_status csparse_scale(csparse_matrix *A, const csparse_dense *row_factors,
                             const csparse_dense *col_factors, void *stream)
{
    csparse_info info;
    TRY(edit_begin(&info, A, stream));
    TRY(check_arithmetic(info.value_type, "A"));
    scaling_parts all = {.job.matrix = *A};
    TRY(take_factors(&all.job.row_factors, row_factors, "row_factors", info.rows, A));
    TRY(take_factors(&all.job.col_factors, col_factors, "col_factors", info.cols, A));
    TRY(check_mirrored(&all.job, &info));
    TRY(matrix_check_writable(A));
    if (on_device(A->place))
        return scale_device(&all.job, stream);
    all.parts = cpu_threads(0, info.nnz / ENTRIES_PER_THREAD);
    return parallel_for((int)all.parts, all.parts, scale_part, &all);
}
