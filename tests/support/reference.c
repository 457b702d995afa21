#include "tests/support/reference.h"

#include "tests/support/gpu.h"

int64_t reference_major(const reference *r)
{
    return r->info.layout == CSPARSE_CSC ? r->info.cols : r->info.rows;
}

array_sizes reference_sizes(const reference *r)
{
    const size_t nnz = (size_t)r->info.nnz;
    return (array_sizes){(size_t)(reference_major(r) + 1) * csparse_type_size(r->info.offset_type),
                         nnz * csparse_type_size(r->info.index_type),
                         nnz * csparse_type_size(r->info.value_type)};
}

void reference_free(reference *r)
{
    free(r->offsets);
    free(r->indices);
    free(r->values);
    r->offsets = r->indices = r->values = NULL;
}

csparse_arrays reference_arrays(const reference *r)
{
    return (csparse_arrays){.rows = r->info.rows,
                            .cols = r->info.cols,
                            .nnz = r->info.nnz,
                            .offsets = r->offsets,
                            .indices = r->indices,
                            .values = r->values,
                            .offset_type = r->info.offset_type,
                            .index_type = r->info.index_type,
                            .value_type = r->info.value_type,
                            .base = r->info.settings.base};
}

csparse_matrix *matrix_from(const reference *r, csparse_place place)
{
    const csparse_arrays arrays = reference_arrays(r);
    csparse_matrix *matrix;
    if (r->info.layout == CSPARSE_CSC)
        assert_ok(csparse_csc_create(&matrix, &arrays, place));
    else
        assert_ok(csparse_csr_create(&matrix, &arrays, place));
    assert_ok(csparse_set_settings(matrix, r->info.settings));
    return matrix;
}

reference reference_lines(const reference *r, int64_t first, int64_t end)
{
    const csparse_type type = r->info.offset_type;
    const int base = r->info.settings.base;
    const int64_t skipped = get_index(r->offsets, type, first) - base;
    reference part = {.info = r->info};
    *(r->info.layout == CSPARSE_CSR ? &part.info.rows : &part.info.cols) = end - first;
    part.info.nnz = get_index(r->offsets, type, end) - base - skipped;
    part.info.settings = (csparse_settings){.base = base};
    const array_sizes sizes = reference_sizes(&part);
    part.offsets = test_new(sizes.offsets, 1);
    for (int64_t i = first; i <= end; i++)
        put_index(part.offsets, type, i - first, get_index(r->offsets, type, i) - skipped);
    part.indices =
        memcpy(test_new(sizes.indices, 1),
               (char *)r->indices + (size_t)skipped * csparse_type_size(r->info.index_type),
               sizes.indices);
    part.values = test_new(sizes.values, 1);
    if (sizes.values)
        memcpy(part.values,
               (char *)r->values + (size_t)skipped * csparse_type_size(r->info.value_type),
               sizes.values);
    return part;
}

reference reference_of(const csparse_matrix *matrix)
{
    assert_true(matrix);
    const csparse_arrays arrays = csparse_get_arrays(matrix);
    reference r = {.info = csparse_get_info(matrix)};
    const array_sizes sizes = reference_sizes(&r);
    r.offsets = place_download(arrays.place, arrays.offsets, sizes.offsets);
    r.indices = place_download(arrays.place, arrays.indices, sizes.indices);
    r.values = place_download(arrays.place, arrays.values, sizes.values);
    return r;
}

void check_same(const char *file, int line, const reference *found, const reference *expected)
{
#define SAME(field) check_equal(file, line, #field, found->info.field, expected->info.field)
    SAME(rows);
    SAME(cols);
    SAME(nnz);
    SAME(layout);
    SAME(offset_type);
    SAME(index_type);
    SAME(value_type);
    SAME(settings.kind);
    SAME(settings.fill);
    SAME(settings.diagonal);
    SAME(settings.base);
    const array_sizes sizes = reference_sizes(expected);
    check_bytes(file, line, "offsets", found->offsets, expected->offsets, sizes.offsets);
    check_bytes(file, line, "indices", found->indices, expected->indices, sizes.indices);
    check_bytes(file, line, "values", found->values, expected->values, sizes.values);
}

void check_matches(const char *file, int line, const csparse_matrix *matrix, const reference *r)
{
    reference found = reference_of(matrix);
    check_same(file, line, &found, r);
    reference_free(&found);
}

static void add_entry(double complex *dense, const csparse_info *info, int64_t row, int64_t col,
                      double complex value)
{
    const csparse_settings settings = info->settings;
    const bool outside = settings.fill == CSPARSE_LOWER ? col > row : col < row;
    if (outside && settings.kind != CSPARSE_GENERAL)
        return;
    dense[row * info->cols + col] += value;
    if (row != col && settings.kind == CSPARSE_SYMMETRIC)
        dense[col * info->cols + row] += value;
    if (row != col && settings.kind == CSPARSE_HERMITIAN)
        dense[col * info->cols + row] += conj(value);
}

double complex *reference_dense(const reference *r)
{
    const csparse_info *info = &r->info;
    const int64_t base = info->settings.base;
    const bool by_rows = info->layout == CSPARSE_CSR;
    double complex *dense = test_new((size_t)(info->rows * info->cols), sizeof *dense);
    for (int64_t i = 0, k = 0; i < reference_major(r); i++)
        for (; k < get_index(r->offsets, info->offset_type, i + 1) - base; k++) {
            const int64_t j = get_index(r->indices, info->index_type, k) - base;
            add_entry(dense, info, by_rows ? i : j, by_rows ? j : i,
                      get_value(r->values, info->value_type, k));
        }
    if (info->settings.kind != CSPARSE_GENERAL && info->settings.diagonal == CSPARSE_UNIT)
        for (int64_t i = 0; i < info->rows && i < info->cols; i++)
            dense[i * info->cols + i] = 1;
    return dense;
}
