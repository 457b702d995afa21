#include "src/matrix/dense.h"

#include "src/base/arithmetic.h"
#include "src/base/memory.h"

#include <stdio.h>

csparse_dense csparse_block(csparse_type type, void *data, int64_t rows, int64_t cols,
                            csparse_order order, csparse_place place)
{
    return (csparse_dense){data, rows,  cols, order == CSPARSE_ROW_MAJOR ? cols : rows,
                           type, order, place};
}

csparse_dense csparse_vector(csparse_type type, void *data, int64_t length, csparse_place place)
{
    return csparse_block(type, data, length, 1, CSPARSE_COLUMN_MAJOR, place);
}

csparse_dense csparse_host_vector(csparse_type type, void *data, int64_t length)
{
    return csparse_vector(type, data, length, csparse_host(NULL));
}

/* The elements that lie side by side, and how many such stretches there are. */
static int64_t stretch_length(csparse_dense view)
{
    return view.order == CSPARSE_ROW_MAJOR ? view.cols : view.rows;
}

static int64_t stretch_count(csparse_dense view)
{
    return view.order == CSPARSE_ROW_MAJOR ? view.rows : view.cols;
}

int64_t dense_span(csparse_dense view)
{
    if (view.rows == 0 || view.cols == 0)
        return 0;
    const int64_t last_stretch = multiply_saturated(stretch_count(view) - 1, view.leading);
    return multiply_saturated(add_saturated(last_stretch, stretch_length(view)),
                              (int64_t)type_size(view.type));
}

printable_text place_name(csparse_place place)
{
    printable_text name = {"the host"};
    if (on_device(place))
        (void)snprintf(name.text, sizeof name.text, "CUDA device %d", place.device);
    return name;
}

csparse_status dense_check_form(csparse_dense view, const char *name)
{
    if (type_size(view.type) == 0)
        return fail(CSPARSE_BAD_ARGUMENT, "%s has the type %s, which dense data cannot have", name,
                    csparse_type_name(view.type));
    if ((unsigned)view.order > CSPARSE_ROW_MAJOR)
        return fail(CSPARSE_BAD_ARGUMENT, "%s has the order %d, expected column- or row-major",
                    name, (int)view.order);
    if (view.rows < 0 || view.cols < 0 || view.leading < stretch_length(view) ||
        dense_span(view) == INT64_MAX)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "%s cannot be %" PRId64 " x %" PRId64 " with the leading dimension %" PRId64,
                    name, view.rows, view.cols, view.leading);
    const csparse_status status = place_check(view.place);
    return status == CSPARSE_OK ? status : fail_within(status, "%s", name);
}

csparse_status dense_check_like(csparse_dense view, const char *name, csparse_type type,
                                int64_t rows, int64_t cols, csparse_place place)
{
    if (!same_place(view.place, place))
        return fail(CSPARSE_BAD_ARGUMENT, "%s is on %s, expected %s", name,
                    place_name(view.place).text, place_name(place).text);
    TRY(dense_check_form(view, name));
    if (view.type != type)
        return fail(CSPARSE_BAD_ARGUMENT, "%s has the type %s, expected %s", name,
                    csparse_type_name(view.type), csparse_type_name(type));
    if (view.rows != rows || view.cols != cols)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "%s is %" PRId64 " x %" PRId64 ", expected %" PRId64 " x %" PRId64, name,
                    view.rows, view.cols, rows, cols);
    return CSPARSE_OK;
}

csparse_status dense_check_data(csparse_dense view, const char *name, void *stream)
{
    view.place.stream = stream;
    return buffer_check(view.data, dense_span(view), element_size(component_type(view.type)),
                        view.place, name);
}

bool dense_overlap(csparse_dense a, csparse_dense b)
{
    if ((uintptr_t)a.data > (uintptr_t)b.data)
        return dense_overlap(b, a);
    const uint64_t gap = (uintptr_t)b.data - (uintptr_t)a.data;
    if (dense_span(b) == 0 || gap >= (uint64_t)dense_span(a))
        return false;
    const uint64_t size = element_size(a.type), period = (uint64_t)a.leading * size;
    if (a.type != b.type || a.leading != b.leading || period == 0)
        return true;
    return gap % period < (uint64_t)stretch_length(a) * size ||
           gap % period + (uint64_t)stretch_length(b) * size > period;
}

csparse_status dense_check_apart(csparse_dense view, const char *name, const csparse_matrix *matrix)
{
    const csparse_info info = csparse_get_info(matrix);
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        if (dense_overlap(view, csparse_vector(CSPARSE_U8, matrix_array(matrix, array),
                                               array_bytes(&info, array), matrix->place)))
            return fail(CSPARSE_BAD_ARGUMENT, "%s overlaps the matrix's %s", name,
                        array_name(array));
    return CSPARSE_OK;
}

static void pack_elements(char *to, csparse_dense from, csparse_order order)
{
    const size_t size = type_size(from.type), length = (size_t)stretch_length(from);
    const size_t count = (size_t)stretch_count(from), pitch = (size_t)from.leading * size;
    for (size_t i = 0; i < count && order == from.order; i++)
        memmove(to + i * length * size, (const char *)from.data + i * pitch, length * size);
    for (size_t k = 0; k < length && order != from.order; k++)
        for (size_t i = 0; i < count; i++)
            memcpy(to + (k * count + i) * size, (const char *)from.data + i * pitch + k * size,
                   size);
}

csparse_status dense_pack_on_host(void **out, csparse_dense view, csparse_order order)
{
    const size_t span = (size_t)dense_span(view);
    const bool fetches = on_device(view.place), in_place = fetches && order == view.order;
    *out = memory_new(1, in_place ? span : (size_t)(view.rows * view.cols) * type_size(view.type));
    if (!*out || span == 0)
        return *out ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
    void *fetched = in_place ? *out : fetches ? memory_new(1, span) : view.data;
    if (!fetched)
        return CSPARSE_OUT_OF_MEMORY;
    const csparse_status status =
        fetches ? buffer_copy(fetched, csparse_host(NULL), view.data, view.place, span)
                : CSPARSE_OK;
    view.data = fetched;
    if (status == CSPARSE_OK)
        pack_elements(*out, view, order);
    if (fetches && !in_place)
        free(fetched);
    return status;
}
