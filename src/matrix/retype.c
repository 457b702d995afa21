#include "src/matrix/retype.h"

#include "src/base/arithmetic.h"
#include "src/base/cast.h"
#include "src/base/parallel.h"
#include "src/matrix/validate.h"

/* The elements that one task converts. */
#define RUN ((int64_t)1 << 19)

csparse_status retype_check(csparse_type offset_type, csparse_type index_type,
                            csparse_type value_type)
{
    csparse_info empty = {.layout = CSPARSE_CSR,
                          .offset_type = offset_type ? offset_type : CSPARSE_I64,
                          .index_type = index_type ? index_type : CSPARSE_I32,
                          .value_type = value_type ? value_type : CSPARSE_F64};
    const csparse_status status = validate_info(&empty, CSPARSE_BAD_ARGUMENT);
    return status == CSPARSE_OK ? status : fail_within(status, "the types asked for");
}

csparse_status info_retype(csparse_info *info, csparse_type offset_type, csparse_type index_type,
                           csparse_type value_type, int base)
{
    TRY(retype_check(offset_type, index_type, value_type));
    if (offset_type || index_type == CSPARSE_I64)
        info->offset_type = offset_type ? offset_type : CSPARSE_I64;
    if (index_type || offset_type == CSPARSE_I32)
        info->index_type = index_type ? index_type : CSPARSE_I32;
    if (value_type)
        info->value_type = value_type;
    info->settings.base = base;
    return validate_info(info, CSPARSE_OVER_LIMIT);
}

void info_widen(csparse_info *info)
{
    if (max_i64(info->rows, info->cols) > INT32_MAX ||
        info->nnz > index_max(info->offset_type) - info->settings.base)
        info->offset_type = info->index_type = CSPARSE_I64;
}

bool retype_changes(const csparse_info *to_info, const csparse_info *from_info, array_id array)
{
    return array_type(to_info, array) != array_type(from_info, array) ||
           (array != ARRAY_VALUES && to_info->settings.base != from_info->settings.base);
}

csparse_status retype_run(void *to, const csparse_info *to_info, const void *from,
                          const csparse_info *from_info, array_id array, int64_t first,
                          int64_t count)
{
    const csparse_type to_type = array_type(to_info, array);
    const csparse_type from_type = array_type(from_info, array);
    if (array == ARRAY_VALUES)
        return cast_values(to, to_type, from, from_type, count, first);
    return cast_indices(to, to_type, from, from_type, count,
                        to_info->settings.base - from_info->settings.base, first,
                        array_name(array));
}

typedef struct retyping {
    const csparse_info *to_info, *from_info;
    array_id array;
    uint8_t *to;
    const uint8_t *from; /* NULL for a pattern's values */
} retyping;

static csparse_status retype_task(void *context, int64_t run, int worker)
{
    (void)worker;
    const retyping *r = context;
    const int64_t first = run * RUN;
    const size_t to_size = type_size(array_type(r->to_info, r->array));
    const size_t from_size = type_size(array_type(r->from_info, r->array));
    return retype_run(r->to + (size_t)first * to_size, r->to_info,
                      r->from ? r->from + (size_t)first * from_size : NULL, r->from_info, r->array,
                      first, min_i64(RUN, array_length(r->to_info, r->array) - first));
}

csparse_status retype_host(csparse_matrix **out, const csparse_matrix *matrix,
                           const csparse_info *wanted, int threads)
{
    const csparse_info info = csparse_get_info(matrix);
    csparse_matrix *made;
    *out = NULL;
    TRY(matrix_allocate(&made, wanted, matrix->place));
    made->order = __atomic_load_n(&matrix->order, __ATOMIC_RELAXED);
    csparse_status status = CSPARSE_OK;
    for (array_id array = 0; array < ARRAY_COUNT && status == CSPARSE_OK; array++) {
        retyping r = {wanted, &info, array, matrix_array(made, array), matrix_array(matrix, array)};
        const int64_t runs = divide_up(array_length(wanted, array), RUN);
        status = parallel_for(cpu_threads(threads, runs), runs, retype_task, &r);
    }
    return matrix_publish(out, made, status);
}
