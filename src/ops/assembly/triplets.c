/* The public call that assembles a matrix: its checks, and the choice of where it runs. */
#include "src/ops/assembly/triplets.h"

#include "src/matrix/validate.h"
#include "src/ops/assembly/assemble.h"
#include "src/ops/common/index_list.h"
#include "src/ops/structure/rearrange_device.h"

static csparse_info describe(const csparse_triplets *triplets, csparse_layout layout)
{
    return (csparse_info){.rows = triplets->rows,
                          .cols = triplets->cols,
                          .nnz = triplets->count,
                          .layout = layout,
                          .offset_type = triplets->index_type,
                          .index_type = triplets->index_type,
                          .value_type = triplets->value_type,
                          .settings.base = triplets->base};
}

csparse_status triplets_check(const csparse_triplets *triplets, csparse_layout layout)
{
    const csparse_place place = triplets->place;
    csparse_info info = describe(triplets, layout);
    if (info.index_type == CSPARSE_I32)
        info.offset_type = CSPARSE_I64; /* any count will do */
    TRY(validate_info(&info, CSPARSE_BAD_ARGUMENT));
    TRY(place_check(place));
    TRY(place_wait(place));
    TRY(buffer_check(triplets->values, array_bytes(&info, ARRAY_VALUES),
                     element_size(component_type(info.value_type)), place, "values"));
    csparse_dense list =
        csparse_vector(info.index_type, (void *)triplets->row_indices, info.nnz, place);
    TRY(indices_check_range(list, "row_indices", CSPARSE_EACH_ROW, info.rows, triplets->base));
    list.data = (void *)triplets->col_indices;
    return indices_check_range(list, "col_indices", CSPARSE_EACH_COLUMN, info.cols, triplets->base);
}

csparse_status csparse_from_triplets(csparse_matrix **out, const csparse_triplets *triplets,
                                     csparse_layout layout, csparse_place place)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(triplets);
    const csparse_info info = describe(triplets, layout);
    TRY(place_check(place));
    TRY(place_wait(place));
    TRY(triplets_check(triplets, layout));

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
