#include "src/matrix/validate.h"

#include "src/base/arithmetic.h"
#include "src/base/parallel.h"
#include "src/matrix/inspect.h"

/* The elements that one task checks. */
#define RUN ((int64_t)1 << 20)

static csparse_status validate_types(const csparse_info *info, csparse_status blame)
{
    const csparse_type offsets = info->offset_type, indices = info->index_type;
    if (!(offsets == CSPARSE_I32 && indices == CSPARSE_I32) &&
        !(offsets == CSPARSE_I64 && (indices == CSPARSE_I32 || indices == CSPARSE_I64)))
        return fail(blame,
                    "offsets are %s and indices %s, expected i32 and i32, i64 and i32, or i64 and "
                    "i64",
                    csparse_type_name(offsets), csparse_type_name(indices));
    if (!type_is_valid(info->value_type))
        return fail(blame, "the value type is %d, which names no type", (int)info->value_type);
    return CSPARSE_OK;
}

static csparse_status validate_settings(const csparse_info *info, csparse_status blame)
{
    const csparse_settings s = info->settings;
    if (s.base != 0 && s.base != 1)
        return fail(blame, "the index base is %d, expected 0 or 1", s.base);
    if ((unsigned)s.kind > CSPARSE_TRIANGULAR || (unsigned)s.fill > CSPARSE_UPPER ||
        (unsigned)s.diagonal > CSPARSE_UNIT)
        return fail(blame, "the settings hold an unknown value: kind %d, fill %d, diagonal %d",
                    (int)s.kind, (int)s.fill, (int)s.diagonal);
    if ((s.kind == CSPARSE_SYMMETRIC || s.kind == CSPARSE_HERMITIAN) && info->rows != info->cols)
        return fail(blame, "a %s matrix must be square, but this one is %" PRId64 " x %" PRId64,
                    s.kind == CSPARSE_SYMMETRIC ? "symmetric" : "Hermitian", info->rows,
                    info->cols);
    return CSPARSE_OK;
}

csparse_status validate_info(const csparse_info *info, csparse_status blame)
{
    if (info->layout != CSPARSE_CSR && info->layout != CSPARSE_CSC)
        return fail(blame, "the layout is %d, expected CSR or CSC", (int)info->layout);
    if (info->rows < 0 || info->cols < 0 || info->nnz < 0)
        return fail(blame,
                    "the shape is %" PRId64 " x %" PRId64 " with %" PRId64
                    " entries; none may be negative",
                    info->rows, info->cols, info->nnz);
    TRY(validate_types(info, blame));
    TRY(validate_settings(info, blame));
    /* Both dimensions, as in cuSPARSE, so that a change of layout never needs wider indices. */
    if (max_i64(info->rows, info->cols) > index_max(info->index_type))
        return fail(blame, "the shape %" PRId64 " x %" PRId64 " does not fit %s indices",
                    info->rows, info->cols, csparse_type_name(info->index_type));
    if (info->nnz > index_max(info->offset_type) - info->settings.base)
        return fail(blame, "%" PRId64 " entries do not fit %s offsets", info->nnz,
                    csparse_type_name(info->offset_type));
    if (info_bytes(info) == INT64_MAX)
        return fail(blame,
                    "a %" PRId64 " x %" PRId64 " matrix with %" PRId64
                    " entries is larger than any memory",
                    info->rows, info->cols, info->nnz);
    return CSPARSE_OK;
}

/* The common case is proved by loops with no branch, which compilers vectorize. Only a run that
 * holds a fault is searched. */

SPECIALIZED bool any_falls(const void *run, csparse_type type, int64_t count)
{
    int falls = 0;
    if (type == CSPARSE_I32)
        for (const int32_t *at = run, *last = at + count - 1; at < last; at++)
            falls |= at[1] < at[0];
    else
        for (const int64_t *at = run, *last = at + count - 1; at < last; at++)
            falls |= at[1] < at[0];
    return falls;
}

SPECIALIZED bool any_outside(const void *run, csparse_type type, int64_t count, int64_t across,
                             int base)
{
    if (type == CSPARSE_I32) {
        uint32_t highest = 0;
        for (int64_t i = 0; i < count; i++) {
            const uint32_t index = ((const uint32_t *)run)[i] - (uint32_t)base;
            highest = index > highest ? index : highest;
        }
        return highest >= across;
    }
    uint64_t signs = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t index = ((const uint64_t *)run)[i] - (uint64_t)base;
        signs |= index | ((uint64_t)across - 1 - index);
    }
    return signs >> 63;
}

TARGET_AVX2 static bool any_falls_avx2(const void *run, csparse_type type, int64_t count)
{
    return any_falls(run, type, count);
}

TARGET_AVX2 static bool any_outside_avx2(const void *run, csparse_type type, int64_t count,
                                         int64_t across, int base)
{
    return any_outside(run, type, count, across, base);
}

static csparse_status check_offset(const csparse_info *info, int64_t i, int64_t offset,
                                   int64_t before, csparse_status blame)
{
    const int base = info->settings.base;
    if (offset_is_valid(offset, before, i, info_lines(info), info->nnz, base))
        return CSPARSE_OK;
    if (i == 0 && offset != base)
        return fail(blame, "offsets[0] is %" PRId64 ", expected the index base %d", offset, base);
    if (offset < before)
        return fail(blame,
                    "offsets[%" PRId64 "] is %" PRId64 ", expected at least %" PRId64
                    ": offsets never fall",
                    i, offset, before);
    return fail(blame, "offsets[%" PRId64 "] is %" PRId64 ", expected %s%" PRId64 " (nnz + base)",
                i, offset, i == info_lines(info) ? "" : "at most ", info->nnz + base);
}

csparse_status validate_offsets(const csparse_info *info, const void *run, int64_t first,
                                int64_t count, int64_t before, csparse_status blame)
{
    if (count == 0)
        return CSPARSE_OK;
    const csparse_type type = info->offset_type;
    const int64_t last = index_at(run, type, count - 1);
    TRY(check_offset(info, first, index_at(run, type, 0), before, blame));
    if (offset_is_valid(last, before, first + count - 1, info_lines(info), info->nnz,
                        info->settings.base) &&
        !(cpu_has_avx2() ? any_falls_avx2(run, type, count) : any_falls(run, type, count)))
        return CSPARSE_OK;
    for (int64_t i = 1; i < count; i++)
        TRY(check_offset(info, first + i, index_at(run, type, i), index_at(run, type, i - 1),
                         blame));
    return CSPARSE_OK;
}

csparse_status validate_indices(const csparse_info *info, const void *run, int64_t first,
                                int64_t count, csparse_status blame)
{
    const csparse_type type = info->index_type;
    const int64_t across = info_across(info);
    const int base = info->settings.base;
    if (!(cpu_has_avx2() ? any_outside_avx2(run, type, count, across, base)
                         : any_outside(run, type, count, across, base)))
        return CSPARSE_OK;
    for (int64_t i = 0; i < count; i++)
        if (!index_is_valid(index_at(run, type, i), across, base))
            return fail(blame,
                        "indices[%" PRId64 "] is %" PRId64 ", out of range for %" PRId64
                        " %s counted from %d",
                        first + i, index_at(run, type, i), across,
                        info->layout == CSPARSE_CSR ? "columns" : "rows", base);
    return CSPARSE_OK;
}

typedef struct array_check {
    csparse_info info;
    array_id array;
    csparse_status blame;
    const uint8_t *data;
} array_check;

/* Elements [first, first + count) are at `run`, and the one ahead of them, if any, at run[-1]. */
static csparse_status check_run(const array_check *check, const void *run, int64_t first,
                                int64_t count)
{
    const csparse_info *info = &check->info;
    if (check->array == ARRAY_INDICES)
        return validate_indices(info, run, first, count, check->blame);
    const int64_t before = first ? index_at(run, info->offset_type, -1) : info->settings.base;
    return validate_offsets(info, run, first, count, before, check->blame);
}

static csparse_status check_host_run(void *context, int64_t run, int worker)
{
    (void)worker;
    const array_check *check = context;
    const int64_t first = run * RUN, length = array_length(&check->info, check->array);
    const size_t size = type_size(array_type(&check->info, check->array));
    return check_run(check, check->data + (size_t)first * size, first,
                     min_i64(RUN, length - first));
}

/* The device finds the fault, and the host puts it into words. */
static csparse_status check_on_device(const array_check *check, const csparse_matrix *matrix,
                                      void *stream)
{
    int64_t bad;
    TRY(inspect_array(&bad, matrix, check->array, stream));
    if (bad < 0)
        return CSPARSE_OK;
    const size_t size = type_size(array_type(&check->info, check->array));
    const size_t ahead = bad > 0 ? size : 0;
    int64_t pair[2];
    TRY(buffer_copy(pair, csparse_host(NULL), check->data + (size_t)bad * size - ahead,
                    matrix_place(matrix, stream), ahead + size));
    TRY(check_run(check, (uint8_t *)pair + ahead, bad, 1));
    return fail(check->blame, "%s changed while being checked", array_name(check->array));
}

csparse_status validate_array(const csparse_matrix *matrix, array_id array, void *stream,
                              int threads, csparse_status blame)
{
    array_check check = {csparse_get_info(matrix), array, blame, matrix_array(matrix, array)};
    if (on_device(matrix->place))
        return check_on_device(&check, matrix, stream);
    const int64_t runs = divide_up(array_length(&check.info, array), RUN);
    return parallel_for(cpu_threads(threads, runs / 2), runs, check_host_run, &check);
}

csparse_status validate_matrix(const csparse_matrix *matrix, void *stream, int threads,
                               csparse_status blame)
{
    TRY(validate_array(matrix, ARRAY_OFFSETS, stream, threads, blame));
    return validate_array(matrix, ARRAY_INDICES, stream, threads, blame);
}

csparse_status csparse_validate(int *canonical, const csparse_matrix *matrix, void *stream)
{
    if (canonical)
        *canonical = 0;
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    TRY(validate_matrix(matrix, stream, 0, CSPARSE_BAD_ARGUMENT));
    if (!canonical)
        return CSPARSE_OK;
    bool ascending;
    TRY(matrix_is_canonical(&ascending, matrix, stream));
    *canonical = ascending;
    return CSPARSE_OK;
}
