/* The life of a matrix, and what can be asked of it. */
#include "src/matrix/matrix.h"

#include "src/base/arithmetic.h"
#include "src/base/memory.h"
#include "src/device/device.h"
#include "src/matrix/region.h"
#include "src/matrix/spare.h"
#include "src/matrix/validate.h"

const char *array_name(array_id array)
{
    return array == ARRAY_OFFSETS ? "offsets" : array == ARRAY_INDICES ? "indices" : "values";
}

csparse_type array_type(const csparse_info *info, array_id array)
{
    return array == ARRAY_OFFSETS   ? info->offset_type
           : array == ARRAY_INDICES ? info->index_type
                                    : info->value_type;
}

int64_t array_length(const csparse_info *info, array_id array)
{
    if (array == ARRAY_OFFSETS)
        return add_saturated(info_lines(info), 1);
    return array_type(info, array) == CSPARSE_PATTERN ? 0 : info->nnz;
}

int64_t array_bytes(const csparse_info *info, array_id array)
{
    return multiply_saturated(array_length(info, array),
                              (int64_t)type_size(array_type(info, array)));
}

void *matrix_array(const csparse_matrix *matrix, array_id array)
{
    return array == ARRAY_OFFSETS   ? matrix->offsets
           : array == ARRAY_INDICES ? matrix->indices
                                    : matrix->values;
}

int64_t info_bytes(const csparse_info *info)
{
    int64_t bytes = 0;
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        bytes = add_saturated(bytes, array_bytes(info, array));
    return bytes;
}

csparse_status matrix_borrow(csparse_matrix **out, const csparse_info *info, csparse_place place,
                             void *offsets, void *indices, void *values)
{
    descriptor *descr;
    *out = NULL;
    TRY(descriptor_create(&descr));
    descriptor_set(descr, info->settings);
    csparse_matrix *made = memory_new(1, sizeof *made);
    if (!made) {
        descriptor_destroy(descr);
        return CSPARSE_OUT_OF_MEMORY;
    }
    *made = (csparse_matrix){.rows = info->rows,
                             .cols = info->cols,
                             .nnz = info->nnz,
                             .layout = info->layout,
                             .offset_type = info->offset_type,
                             .index_type = info->index_type,
                             .value_type = info->value_type,
                             .base = info->settings.base,
                             .offsets = offsets,
                             .indices = indices,
                             .values = info->value_type == CSPARSE_PATTERN ? NULL : values,
                             .place = {place.memory, place.device, NULL},
                             .descr = descr,
                             .borrowed = true};
    *out = made;
    return CSPARSE_OK;
}

csparse_status matrix_adopt(csparse_matrix **out, const csparse_info *info, csparse_place place,
                            void *offsets, void *indices, void *values)
{
    const csparse_status status = matrix_borrow(out, info, place, offsets, indices, values);
    if (status == CSPARSE_OK) {
        (*out)->borrowed = false;
    } else {
        buffer_free(offsets, place);
        buffer_free(indices, place);
    }
    if (status != CSPARSE_OK || info->value_type == CSPARSE_PATTERN)
        buffer_free(values, place);
    return status;
}

static csparse_status allocate_array(void **out, const csparse_info *info, array_id array,
                                     csparse_place place)
{
    const csparse_type type = array_type(info, array);
    if (type == CSPARSE_PATTERN)
        return CSPARSE_OK;
    return buffer_allocate(out, array_length(info, array), type_size(type), place);
}

csparse_status matrix_allocate(csparse_matrix **out, const csparse_info *info, csparse_place place)
{
    csparse_matrix *made;
    *out = NULL;
    TRY(matrix_adopt(&made, info, place, NULL, NULL, NULL));
    csparse_status status = allocate_array(&made->offsets, info, ARRAY_OFFSETS, place);
    if (status == CSPARSE_OK)
        status = allocate_array(&made->indices, info, ARRAY_INDICES, place);
    if (status == CSPARSE_OK)
        status = allocate_array(&made->values, info, ARRAY_VALUES, place);
    return matrix_publish(out, made, status);
}

csparse_matrix *matrix_retain(csparse_matrix *matrix)
{
    __atomic_fetch_add(&matrix->other_owners, 1, __ATOMIC_RELAXED);
    return matrix;
}

void csparse_destroy(csparse_matrix *matrix)
{
    if (!matrix || __atomic_fetch_sub(&matrix->other_owners, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    int previous; /* freeing arrays of our own waits by itself */
    if (on_device(matrix->place) && matrix->borrowed &&
        device_enter(matrix->place.device, &previous) == CSPARSE_OK) {
        device_wait_all();
        device_leave(previous);
    }
    for (array_id array = 0; array < ARRAY_COUNT && !matrix->borrowed; array++)
        buffer_free(matrix_array(matrix, array), matrix->place);
    if (matrix->release)
        matrix->release(matrix->release_context);
    spares_free(matrix->spares);
    csparse_destroy(matrix->own_pattern);
    descriptor_destroy(matrix->descr);
    free(matrix);
}

void matrix_drop_view(csparse_matrix *view)
{
    if (view)
        view->place = csparse_host(NULL);
    csparse_destroy(view);
}

csparse_info info_as_general(csparse_info info)
{
    info.settings = (csparse_settings){.base = info.settings.base};
    return info;
}

csparse_info csparse_get_info(const csparse_matrix *matrix)
{
    if (!matrix)
        return (csparse_info){0};
    return (csparse_info){.rows = matrix->rows,
                          .cols = matrix->cols,
                          .nnz = matrix->nnz,
                          .layout = matrix->layout,
                          .offset_type = matrix->offset_type,
                          .index_type = matrix->index_type,
                          .value_type = matrix->value_type,
                          .settings = descriptor_get(matrix->descr)};
}

csparse_arrays csparse_get_arrays(const csparse_matrix *matrix)
{
    if (!matrix)
        return (csparse_arrays){0};
    return (csparse_arrays){.rows = matrix->rows,
                            .cols = matrix->cols,
                            .nnz = matrix->nnz,
                            .offsets = matrix->offsets,
                            .indices = matrix->indices,
                            .values = matrix->values,
                            .offset_type = matrix->offset_type,
                            .index_type = matrix->index_type,
                            .value_type = matrix->value_type,
                            .base = matrix->base,
                            .place = matrix->place};
}

csparse_status matrix_check_writable(const csparse_matrix *matrix)
{
    REQUIRE(matrix);
    if (matrix->read_only)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the values %s; csparse_copy makes a matrix that can change",
                    matrix->region ? "are shared device memory, which is read-only"
                                   : "came from a read-only tensor");
    return region_allow_writes(matrix);
}

void *csparse_mutable_values(csparse_matrix *matrix)
{
    return matrix_check_writable(matrix) == CSPARSE_OK ? matrix->values : NULL;
}

static csparse_status check_settings(const csparse_matrix *matrix, const csparse_info *info)
{
    if (info->settings.base != matrix->base)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the descriptor's index base is %d, but the arrays have base %d",
                    info->settings.base, matrix->base);
    return validate_info(info, CSPARSE_BAD_ARGUMENT);
}

csparse_status matrix_describe(csparse_info *out, const csparse_matrix *matrix)
{
    *out = csparse_get_info(matrix);
    REQUIRE(matrix);
    return check_settings(matrix, out);
}

csparse_status csparse_set_settings(csparse_matrix *matrix, csparse_settings settings)
{
    REQUIRE(matrix);
    csparse_info info = csparse_get_info(matrix);
    info.settings = settings;
    TRY(check_settings(matrix, &info));
    descriptor_set(matrix->descr, settings);
    return CSPARSE_OK;
}
