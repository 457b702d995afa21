/* Bringing entries to the form that a format's writer takes, and calling it. */
#include "serialize/csp/write/entry.h"
#include "serialize/formats/common/reading.h"
#include "serialize/formats/table.h"
#include "src/base/float_mode.h"
#include "src/matrix/dense.h"
#include "src/matrix/validate.h"

typedef struct host_items {
    csparse_item *items;
    loaded_entry *copies; /* of those that could not be used as they were */
    int64_t count;
} host_items;

static csparse_status fetch_matrix(csparse_item *item, loaded_entry *copy,
                                   const csparse_write_options *options)
{
    void *stream = options->stream;
    TRY(place_await(item->matrix->place, &stream));
    TRY(validate_matrix(item->matrix, stream, options->threads, CSPARSE_BAD_ARGUMENT));
    if (!on_device(item->matrix->place))
        return CSPARSE_OK;
    TRY(csparse_copy(&copy->matrix, item->matrix, csparse_host(stream)));
    item->matrix = copy->matrix;
    return CSPARSE_OK;
}

static csparse_status fetch_dense(csparse_item *item, loaded_entry *copy, void *stream)
{
    csparse_dense view = item->dense;
    TRY(place_await(view.place, &stream));
    view.place.stream = NULL;
    item->dense =
        csparse_block(view.type, view.data, view.rows, view.cols, view.order, csparse_host(NULL));
    if (!on_device(view.place) && dense_span(view) == dense_span(item->dense))
        return CSPARSE_OK;
    TRY(dense_pack_on_host(&copy->dense.data, view, view.order));
    item->dense.data = copy->dense.data;
    return CSPARSE_OK;
}

/* Without `keeps_dense`, a dense array becomes the matrix of its elements that are not zero. */
static csparse_status host_items_make(host_items *out, const csparse_item *given, int64_t count,
                                      bool keeps_dense, const csparse_write_options *options)
{
    *out = (host_items){memory_new((size_t)count, sizeof *out->items),
                        memory_zeroed((size_t)count, sizeof *out->copies), count};
    if (!out->items || !out->copies)
        return CSPARSE_OUT_OF_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        csparse_item *item = &out->items[i];
        loaded_entry *copy = &out->copies[i];
        *item = given[i];
        item->name = item->name ? item->name : "";
        TRY(item->matrix ? fetch_matrix(item, copy, options)
                         : fetch_dense(item, copy, options->stream));
        if (!item->matrix && !keeps_dense) {
            TRY(sparse_of_dense(&copy->matrix, item->dense, CSPARSE_CSR, INT64_MAX));
            item->matrix = copy->matrix;
        }
    }
    return CSPARSE_OK;
}

static void host_items_free(host_items *near)
{
    for (int64_t i = 0; near->copies && i < near->count; i++)
        loaded_entry_free(&near->copies[i]);
    free(near->copies);
    free(near->items);
}

static csparse_status check_writable(int64_t count, const csparse_write_options *options)
{
    const int traits = csparse_format_traits(options->format);
    const char *name = csparse_format_name(options->format);
    if (!(traits & CSPARSE_TRAIT_WRITTEN))
        return fail(CSPARSE_UNSUPPORTED, "the format %s is read, but not written", name);
    if (options->values_only || label_keys((label){NULL, options->metadata}) > 0 ||
        (is_named(options->name) && !(traits & CSPARSE_TRAIT_NAMES)))
        return fail(CSPARSE_BAD_ARGUMENT, "only .csp holds %smetadata or values alone",
                    traits & CSPARSE_TRAIT_NAMES ? "" : "a name, ");
    if (count == 0 || (count > 1 && !(traits & CSPARSE_TRAIT_SEVERAL)))
        return fail(CSPARSE_UNSUPPORTED, "the format %s cannot hold %" PRId64 " entries", name,
                    count);
    return CSPARSE_OK;
}

csparse_status format_write(const csparse_item *items, int64_t count, sink *out,
                            const csparse_write_options *options)
{
    if (options->format == CSPARSE_FORMAT_CSP)
        return csp_write(items->matrix, out, options);
    const format_calls *calls;
    TRY(check_writable(count, options));
    TRY(format_find_calls(&calls, options->format));
    TRY(meter_count_transfers(out->channel.meter, -1));
    host_items near;
    csparse_status status = host_items_make(
        &near, items, count, csparse_format_traits(options->format) & CSPARSE_TRAIT_DENSE, options);
    const fenv_t callers = float_mode_enter();
    status = float_mode_leave(
        &callers, status == CSPARSE_OK ? calls->write(near.items, count, out, options) : status);
    host_items_free(&near);
    return status;
}
