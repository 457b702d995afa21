#include "src/ops/common/index_list.h"

#include "src/matrix/validate.h"
#include "src/ops/common/entries.h"

/* Rows obey the rule for the indices of CSC, and columns that for the indices of CSR. */
csparse_status indices_check_range(csparse_dense list, const char *name, csparse_axis axis,
                                   int64_t limit, int base)
{
    const csparse_info info = {.rows = limit,
                               .cols = limit,
                               .nnz = list.rows,
                               .layout = axis == CSPARSE_EACH_ROW ? CSPARSE_CSC : CSPARSE_CSR,
                               .offset_type = CSPARSE_I64,
                               .index_type = list.type,
                               .value_type = CSPARSE_PATTERN,
                               .settings.base = base};
    TRY(buffer_check(list.data, array_bytes(&info, ARRAY_INDICES), type_size(list.type), list.place,
                     name));
    csparse_matrix *view;
    TRY(matrix_borrow(&view, &info, list.place, NULL, list.data, NULL));
    const csparse_status status =
        validate_array(view, ARRAY_INDICES, list.place.stream, 0, CSPARSE_BAD_ARGUMENT);
    matrix_drop_view(view);
    return status == CSPARSE_OK ? status : fail_within(status, "%s", name);
}

csparse_status vector_check_packed(csparse_dense vector, const char *name)
{
    if (vector.rows > 1 && row_step(vector) != 1)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the elements of %s are %" PRId64 " apart, expected them side by side", name,
                    row_step(vector));
    return CSPARSE_OK;
}

csparse_status index_list_check(csparse_dense list, const char *name, csparse_axis axis,
                                const csparse_matrix *matrix, void *stream)
{
    TRY(dense_check_like(list, name, list.type, list.rows, 1, matrix->place));
    if (list.type != CSPARSE_I32 && list.type != CSPARSE_I64)
        return fail(CSPARSE_BAD_ARGUMENT, "%s has the type %s, expected i32 or i64", name,
                    csparse_type_name(list.type));
    TRY(vector_check_packed(list, name));
    list.place.stream = stream;
    return indices_check_range(list, name, axis,
                               axis == CSPARSE_EACH_ROW ? matrix->rows : matrix->cols, 0);
}

csparse_status index_fetch(int64_t *out, const void *array, csparse_type type, int64_t i,
                           csparse_place place)
{
    int64_t stored = 0;
    TRY(buffer_copy(&stored, csparse_host(NULL), element_at(array, type_size(type), i), place,
                    type_size(type)));
    *out = index_at(&stored, type, 0);
    return CSPARSE_OK;
}
