/* Matrices from the caller's arrays. */
#include "src/device/device.h"
#include "src/matrix/validate.h"

static csparse_status check_array(const void *data, const csparse_info *info, array_id array,
                                  csparse_place place)
{
    const char *name = array_name(array);
    const int64_t length = array_length(info, array);
    if (length == 0)
        return CSPARSE_OK;
    if (!data)
        return fail(CSPARSE_BAD_ARGUMENT, "%s is NULL, expected %" PRId64 " elements", name,
                    length);
    const size_t alignment = element_size(component_type(array_type(info, array)));
    if ((uintptr_t)data % alignment != 0)
        return fail(CSPARSE_BAD_ARGUMENT, "%s is not aligned to %zu bytes", name, alignment);
    if (!on_device(place))
        return CSPARSE_OK;
    int previous;
    TRY(device_enter(place.device, &previous));
    const csparse_status status = device_check_pointer(data, place.device, name);
    device_leave(previous);
    return status;
}

static csparse_status borrow(csparse_matrix **out, csparse_layout layout,
                             const csparse_arrays *arrays, csparse_release_fn release,
                             void *context)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(arrays);
    const csparse_info info = {.rows = arrays->rows,
                               .cols = arrays->cols,
                               .nnz = arrays->nnz,
                               .layout = layout,
                               .offset_type = arrays->offset_type,
                               .index_type = arrays->index_type,
                               .value_type = arrays->value_type,
                               .settings.base = arrays->base};
    TRY(validate_info(&info, CSPARSE_BAD_ARGUMENT));
    TRY(place_check(arrays->place));
    TRY(place_wait(arrays->place));
    TRY(check_array(arrays->offsets, &info, ARRAY_OFFSETS, arrays->place));
    TRY(check_array(arrays->indices, &info, ARRAY_INDICES, arrays->place));
    TRY(check_array(arrays->values, &info, ARRAY_VALUES, arrays->place));

    csparse_matrix *made;
    TRY(matrix_borrow(&made, &info, arrays->place, (void *)arrays->offsets, (void *)arrays->indices,
                      (void *)arrays->values));
    TRY(matrix_publish(out, made,
                       validate_matrix(made, arrays->place.stream, 0, CSPARSE_BAD_ARGUMENT)));
    made->release = release;
    made->release_context = context;
    return CSPARSE_OK;
}

static csparse_status create(csparse_matrix **out, csparse_layout layout,
                             const csparse_arrays *arrays, csparse_place place)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(arrays);
    TRY(place_check(place));
    /* Pinned host arrays may still be the target of a copy on this stream. */
    TRY(place_wait(place));
    csparse_matrix *view;
    TRY(borrow(&view, layout, arrays, NULL, NULL));
    if (on_device(arrays->place) && !on_device(place) && !place.stream)
        place.stream = arrays->place.stream;
    const csparse_status status = csparse_copy(out, view, place);
    view->place = csparse_host(NULL); /* nothing is using the view, so do not wait for the device */
    csparse_destroy(view);
    return status;
}

csparse_status csparse_csr_create(csparse_matrix **out, const csparse_arrays *arrays,
                                  csparse_place place)
{
    return create(out, CSPARSE_CSR, arrays, place);
}

csparse_status csparse_csc_create(csparse_matrix **out, const csparse_arrays *arrays,
                                  csparse_place place)
{
    return create(out, CSPARSE_CSC, arrays, place);
}

csparse_status csparse_csr_borrow(csparse_matrix **out, const csparse_arrays *arrays,
                                  csparse_release_fn release, void *context)
{
    return borrow(out, CSPARSE_CSR, arrays, release, context);
}

csparse_status csparse_csc_borrow(csparse_matrix **out, const csparse_arrays *arrays,
                                  csparse_release_fn release, void *context)
{
    return borrow(out, CSPARSE_CSC, arrays, release, context);
}
