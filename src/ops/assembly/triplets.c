/* The public call that assembles a matrix: its checks, and the choice of where it runs. */
#include <csparse/structure.h>

#include "src/matrix/dense.h"
#include "src/matrix/validate.h"
#include "src/ops/assembly/assemble.h"
#include "src/ops/structure/rearrange_device.h"

/* Rows obey the rule for the indices of CSC, and columns that for the indices of CSR. */
static csparse_status check_coordinates(const void *coordinates, const char *name,
                                        csparse_info info, csparse_layout layout,
                                        csparse_place place)
{
    TRY(buffer_check(coordinates, array_bytes(&info, ARRAY_INDICES), type_size(info.index_type),
                     place, name));
    info.layout = layout;
    csparse_matrix *view;
    TRY(matrix_borrow(&view, &info, place, NULL, (void *)coordinates, NULL));
    const csparse_status status =
        validate_array(view, ARRAY_INDICES, place.stream, 0, CSPARSE_BAD_ARGUMENT);
    matrix_drop_view(view);
    return status == CSPARSE_OK ? status : fail_within(status, "%s", name);
}

static csparse_status check_triplets(const csparse_triplets *triplets, const csparse_info *info)
{
    const csparse_place place = triplets->place;
    csparse_info any_count = *info;
    if (info->index_type == CSPARSE_I32)
        any_count.offset_type = CSPARSE_I64;
    TRY(validate_info(&any_count, CSPARSE_BAD_ARGUMENT));
    TRY(place_check(place));
    TRY(place_wait(place));
    TRY(buffer_check(triplets->values, array_bytes(info, ARRAY_VALUES),
                     element_size(component_type(info->value_type)), place, "values"));
    TRY(check_coordinates(triplets->row_indices, "row_indices", *info, CSPARSE_CSC, place));
    return check_coordinates(triplets->col_indices, "col_indices", *info, CSPARSE_CSR, place);
}

csparse_status csparse_from_triplets(csparse_matrix **out, const csparse_triplets *triplets,
                                     csparse_layout layout, csparse_place place)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(triplets);
    const csparse_info info = {.rows = triplets->rows,
                               .cols = triplets->cols,
                               .nnz = triplets->count,
                               .layout = layout,
                               .offset_type = triplets->index_type,
                               .index_type = triplets->index_type,
                               .value_type = triplets->value_type,
                               .settings.base = triplets->base};
    TRY(place_check(place));
    TRY(place_wait(place));
    TRY(check_triplets(triplets, &info));

    const void *rows = triplets->row_indices, *cols = triplets->col_indices;
    csparse_matrix *made;
    TRY(on_device(triplets->place)
            ? assemble_device(&made, &info, rows, cols, triplets->values, triplets->place)
            : assemble_host(&made, &info, rows, cols, triplets->values, 0));
    if (same_place(place, triplets->place))
        return matrix_publish(out, made, CSPARSE_OK);
    const csparse_status status = csparse_copy(out, made, place);
    csparse_destroy(made);
    return status;
}
