/* Copying and comparing matrices and their values, in any two places. */
#include "src/base/arithmetic.h"
#include "src/device/device.h"
#include "src/device/lane.h"
#include "src/matrix/matrix.h"

#include <string.h>

csparse_status matrix_copy_arrays(csparse_matrix *to, const csparse_matrix *from, void *stream)
{
    const csparse_info info = csparse_get_info(from);
    to->order = __atomic_load_n(&from->order, __ATOMIC_RELAXED);
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        TRY(buffer_copy(matrix_array(to, array), matrix_place(to, stream),
                        matrix_array(from, array), matrix_place(from, stream),
                        (size_t)array_bytes(&info, array)));
    return CSPARSE_OK;
}

csparse_status csparse_copy(csparse_matrix **out, const csparse_matrix *matrix, csparse_place place)
{
    REQUIRE(out);
    *out = NULL;
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    TRY(place_check(place));
    csparse_matrix *made;
    TRY(matrix_allocate(&made, &info, place));
    return matrix_publish(out, made, matrix_copy_arrays(made, matrix, place.stream));
}

/* One side of a comparison. */
typedef struct side {
    const csparse_matrix *matrix;
    lane *staging;
} side;

static csparse_status bytes_on_host(const void **out, side *from, array_id array, size_t start,
                                    size_t bytes)
{
    *out = (const uint8_t *)matrix_array(from->matrix, array) + start;
    return lane_fetch(out, bytes, from->matrix->place, &from->staging);
}

static csparse_status compare_arrays(int *equal, const csparse_info *info, side *a, side *b)
{
    for (array_id array = 0; array < ARRAY_COUNT; array++) {
        const size_t total = (size_t)array_bytes(info, array), most = LANE_SLOTS * SLOT_BYTES;
        for (size_t start = 0; start < total; start += most) {
            const size_t bytes = min_size(most, total - start);
            const void *left, *right;
            TRY(bytes_on_host(&left, a, array, start, bytes));
            TRY(bytes_on_host(&right, b, array, start, bytes));
            if (memcmp(left, right, bytes) != 0)
                return CSPARSE_OK;
        }
    }
    *equal = 1;
    return CSPARSE_OK;
}

csparse_status csparse_equal(int *equal, const csparse_matrix *a, const csparse_matrix *b,
                             void *stream)
{
    REQUIRE(equal);
    *equal = 0;
    csparse_info info, other;
    TRY(matrix_describe(&info, a));
    TRY(matrix_describe(&other, b));
    if (memcmp(&info, &other, sizeof info) != 0) /* the struct has no padding */
        return CSPARSE_OK;
    TRY(place_wait(matrix_place(a, stream)));
    TRY(place_wait(matrix_place(b, stream)));
    side left = {a, NULL}, right = {b, NULL};
    const csparse_status status = compare_arrays(equal, &info, &left, &right);
    return lane_release(right.staging, lane_release(left.staging, status));
}

/* One of `to` and `from` is the matrix's values, and the other is `values`, which is in `place`. */
static csparse_status move_values(void *to, const void *from, const csparse_matrix *matrix,
                                  const void *values, csparse_place place)
{
    TRY(place_check(place));
    const size_t bytes = (size_t)matrix->nnz * type_size(matrix->value_type);
    if (bytes == 0)
        return CSPARSE_OK;
    REQUIRE(values);
    if (!on_device(place) && !on_device(matrix->place)) {
        memmove(to, from, bytes);
        return CSPARSE_OK;
    }
    int previous;
    TRY(device_enter(on_device(matrix->place) ? matrix->place.device : place.device, &previous));
    const csparse_status status = device_copy_async(to, from, bytes, place.stream);
    device_leave(previous);
    return status;
}

csparse_status csparse_set_values_async(csparse_matrix *matrix, const void *values,
                                        csparse_place place)
{
    TRY(matrix_check_writable(matrix));
    return move_values(matrix->values, values, matrix, values, place);
}

csparse_status csparse_get_values_async(void *values, const csparse_matrix *matrix,
                                        csparse_place place)
{
    REQUIRE(matrix);
    return move_values(values, matrix->values, matrix, values, place);
}
