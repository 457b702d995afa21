/* Matrices from the caller's arrays. */
#include "src/matrix/validate.h"

static csparse_status check_array(const void *data, const csparse_info *info, array_id array,
                                  csparse_place place)
{
    return buffer_check(data, array_bytes(info, array),
                        element_size(component_type(array_type(info, array))), place,
                        array_name(array));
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
    matrix_drop_view(view);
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
