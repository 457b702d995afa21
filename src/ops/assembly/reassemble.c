/* The public calls that assemble again: their checks, and the choice of where they run. */
#include "src/ops/assembly/reassemble.h"

#include "src/base/memory.h"
#include "src/matrix/retype.h"
#include "src/ops/assembly/triplets.h"
#include "src/ops/common/arithmetic_type.h"
#include "src/ops/common/index_list.h"

static csparse_status check_matrix(const csparse_matrix *A, const csparse_triplets *positions,
                                   void *stream)
{
    csparse_info info;
    TRY(matrix_describe(&info, A));
    TRY(check_arithmetic(info.value_type, "A"));
    if (positions->rows != A->rows || positions->cols != A->cols)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the triplets are for a %" PRId64 " x %" PRId64 " matrix, but A is %" PRId64
                    " x %" PRId64,
                    positions->rows, positions->cols, A->rows, A->cols);
    TRY(place_wait(matrix_place(A, stream)));
    bool canonical;
    TRY(matrix_is_canonical(&canonical, A, stream));
    if (!canonical)
        return fail(CSPARSE_BAD_ARGUMENT, "A has unsorted or repeated indices; "
                                          "csparse_canonicalize makes a matrix without them");
    return CSPARSE_OK;
}

static csparse_status refuse_position(const csparse_triplets *at, int64_t t)
{
    int64_t row, col;
    TRY(index_fetch(&row, at->row_indices, at->index_type, t, at->place));
    TRY(index_fetch(&col, at->col_indices, at->index_type, t, at->place));
    return fail(CSPARSE_BAD_ARGUMENT,
                "triplet %" PRId64 " is at row %" PRId64 ", column %" PRId64
                " (counted from %d), where A stores no entry",
                t, row, col, (int)at->base);
}

/* The positions are in A's place. */
static csparse_status make_map(csparse_matrix **out, const csparse_matrix *A,
                               const csparse_triplets *positions, void *stream)
{
    const bool device = on_device(A->place);
    const int group_bits = device ? 0 : HOST_GROUP_BITS;
    csparse_info info = {.rows = divide_up(A->nnz, 1 << group_bits),
                         .cols = positions->count,
                         .nnz = positions->count,
                         .layout = CSPARSE_CSC,
                         .offset_type = CSPARSE_I32,
                         .index_type = CSPARSE_I32,
                         .value_type = device ? CSPARSE_PATTERN : CSPARSE_U16};
    info_widen(&info);
    csparse_matrix *by_triplet;
    TRY(matrix_allocate(&by_triplet, &info, A->place));
    const locating job = {*A, *by_triplet, *positions, group_bits};
    int64_t missing;
    csparse_status status =
        device ? locate_device(&missing, &job, stream) : locate_host(&missing, &job);
    if (status == CSPARSE_OK)
        status = missing >= 0 ? refuse_position(positions, missing)
                              : csparse_convert(out, by_triplet, CSPARSE_CSR, stream);
    csparse_destroy(by_triplet);
    return status;
}

static csparse_status map_from_elsewhere(csparse_matrix **out, const csparse_matrix *A,
                                         const csparse_triplets *positions, void *stream)
{
    const csparse_place place = matrix_place(A, stream);
    const size_t bytes = (size_t)positions->count * type_size(positions->index_type);
    void *both;
    TRY(buffer_allocate(&both, 2, bytes, place));
    csparse_triplets moved = *positions;
    void *second = (char *)both + bytes;
    moved.row_indices = both;
    moved.col_indices = second;
    moved.place = place;
    csparse_status status =
        buffer_copy(both, place, positions->row_indices, positions->place, bytes);
    if (status == CSPARSE_OK)
        status = buffer_copy(second, place, positions->col_indices, positions->place, bytes);
    if (status == CSPARSE_OK)
        status = make_map(out, A, &moved, stream);
    buffer_free(both, place);
    return status;
}

csparse_status csparse_assembly_create(csparse_assembly **out, csparse_matrix *A,
                                       const csparse_triplets *positions, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(A);
    REQUIRE(positions);
    TRY(check_matrix(A, positions, stream));
    csparse_triplets pattern = *positions;
    pattern.value_type = CSPARSE_PATTERN;
    TRY(triplets_check(&pattern, A->layout));

    csparse_assembly *made = memory_zeroed(1, sizeof *made);
    if (!made)
        return CSPARSE_OUT_OF_MEMORY;
    made->matrix = A;
    csparse_status status = (same_place(pattern.place, A->place) ? make_map : map_from_elsewhere)(
        &made->map, A, &pattern, stream);
    if (status == CSPARSE_OK && !on_device(A->place))
        status = list_untouched(made);
    if (status == CSPARSE_OK)
        *out = made;
    else
        csparse_assembly_destroy(made);
    return status;
}

csparse_status csparse_assembly_run(csparse_assembly *assembly, csparse_dense values, void *stream)
{
    REQUIRE(assembly);
    const csparse_matrix *A = assembly->matrix;
    TRY(dense_check_like(values, "values", A->value_type, assembly->map->cols, 1, A->place));
    TRY(vector_check_packed(values, "values"));
    TRY(dense_check_data(values, "values", stream));
    TRY(dense_check_apart(values, "values", A));
    TRY(matrix_check_writable(A));
    if (on_device(A->place))
        return reassemble_device(assembly, values.data, stream);
    TRY(place_wait(csparse_host(stream)));
    return reassemble_host(assembly, values.data);
}

void csparse_assembly_destroy(csparse_assembly *assembly)
{
    if (!assembly)
        return;
    csparse_destroy(assembly->map);
    free(assembly->untouched);
    free(assembly);
}
