/* Knowing a file's format, listing it and reading its entries. */
#include "serialize/csp/records/framing.h"
#include "serialize/formats/common/gzip.h"
#include "serialize/formats/common/signatures.h"
#include "serialize/formats/npz/npz.h"
#include "serialize/formats/table.h"
#include "src/base/float_mode.h"

enum {
    SNIFF_BYTES = 16,       /* enough to know .csp, and less than the shortest message */
    HEAD_BYTES = 4096,      /* enough to know the rest */
    GZIP_HEAD_BYTES = 16384 /* likewise, with the longest header that is likely */
};

static csparse_status sniff(csparse_format *out, source *in)
{
    TRY(source_peek(in, HEAD_BYTES));
    if (!gzip_is_magic(in->kept.data, in->kept.size)) {
        *out = format_of_bytes(in->kept.data, in->kept.size);
        return CSPARSE_OK;
    }
    TRY(source_peek(in, GZIP_HEAD_BYTES));
    uint8_t start[HEAD_BYTES];
    const size_t size = gzip_glimpse(start, sizeof start, in->kept.data, in->kept.size);
    const csparse_format inner = format_of_bytes(start, size);
    /* The readers of text unpack it themselves. */
    if (inner == CSPARSE_FORMAT_MTX)
        *out = CSPARSE_FORMAT_MTX_GZ;
    else
        *out = csparse_format_traits(inner) & CSPARSE_TRAIT_TEXT ? inner : CSPARSE_FORMAT_ARCHIVE;
    return CSPARSE_OK;
}

static bool is_mtx(csparse_format format)
{
    return format == CSPARSE_FORMAT_MTX || format == CSPARSE_FORMAT_MTX_GZ;
}

/* A text format that is named may lie in an archive. */
static csparse_format reconcile(csparse_format found, csparse_format named)
{
    const bool is_text = csparse_format_traits(named) & CSPARSE_TRAIT_TEXT || is_mtx(named);
    if (is_text && (found == CSPARSE_FORMAT_ARCHIVE || found == CSPARSE_FORMAT_NPZ))
        return found;
    return !named || (is_mtx(named) && is_mtx(found)) ? found : named;
}

csparse_status format_open(catalog *file, source *in, const char *path, csparse_format named)
{
    *file =
        (catalog){in, in->owns_fd && source_is_seekable(in) ? path : NULL, named, .named = named};
    TRY(source_peek(in, SNIFF_BYTES));
    if (in->kept.size == 0)
        return fail(CSPARSE_TRUNCATED, "the file is empty");
    csparse_format found = CSPARSE_FORMAT_CSP;
    if (named == CSPARSE_FORMAT_CSP ||
        (!named && framing_recognizes(in->kept.data, in->kept.size))) {
        file->format = found;
        return CSPARSE_OK;
    }
    in->continues = false;
    in->has_ended = in->kept.size < SNIFF_BYTES;
    TRY(meter_start_pass(in->channel.meter, in->size));
    TRY(sniff(&found, in));
    file->format = reconcile(found, named);
    return CSPARSE_OK;
}

void format_close(catalog *file)
{
    if (file->state)
        file->calls->close(file->state);
    file->state = NULL;
    catalog_clear(file);
}

static csparse_read_options for_the_host(const csparse_read_options *options)
{
    csparse_read_options on_host = *options;
    if (on_host.max_bytes == INT64_MAX)
        on_host.max_bytes = csparse_host_memory();
    return on_host;
}

static csparse_status hold(source *in, const csparse_read_options *options)
{
    if (source_is_seekable(in))
        return CSPARSE_OK;
    TRY(meter_count_transfers(in->channel.meter, -1));
    return source_hold(in, options->max_bytes);
}

/* What a listing reads of a stream is kept, so that the entry can be read from the start. */
static csparse_status list_items(catalog *file, const csparse_read_options *options)
{
    source *in = file->in;
    in->position = 0;
    if (format_seeks(file->format) || is_zip(in->kept.data, in->kept.size))
        TRY(hold(in, options));
    if (file->format == CSPARSE_FORMAT_NPZ && file->named != CSPARSE_FORMAT_NPZ) {
        bool has_arrays = false;
        if (!file->named)
            TRY(npz_has_arrays(&has_arrays, in));
        file->format = has_arrays ? CSPARSE_FORMAT_NPZ : CSPARSE_FORMAT_ARCHIVE;
    }
    TRY(format_find_calls(&file->calls, file->format));
    TRY(meter_start_pass(in->channel.meter, in->size));
    source_keep(in, options->max_bytes);
    const fenv_t callers = float_mode_enter();
    const csparse_status status = float_mode_leave(&callers, file->calls->list(file, options));
    in->keep_limit = 0;
    in->position = 0;
    TRY(status);
    TRY(catalog_check_any(file));
    return catalog_count(file) > 1 && !file->is_read_once ? hold(in, options) : CSPARSE_OK;
}

csparse_status format_list(catalog *file, const csparse_read_options *options)
{
    const csparse_read_options on_host = for_the_host(options);
    const csparse_status status = list_items(file, &on_host);
    if (status != CSPARSE_OK)
        format_close(file);
    file->is_listed = status == CSPARSE_OK;
    return status;
}

const char *format_item_name(const catalog *file, const catalog_item *item)
{
    const bool has_names = csparse_format_traits(file->format) & CSPARSE_TRAIT_NAMES;
    const bool is_made_up = !has_names || strcmp(item->name, NO_NAME) == 0;
    return catalog_count(file) == 1 && is_made_up ? "" : item->name;
}

static csparse_status read_item(loaded_entry *out, catalog *file, const catalog_item *item,
                                const read_request *how)
{
    source *in = file->in;
    in->position = 0;
    TRY(check_dimensions(item->info.rows, item->info.cols, &in->limits));
    TRY(meter_start_pass(in->channel.meter, in->size));
    const fenv_t callers = float_mode_enter();
    return float_mode_leave(&callers, file->calls->read(out, file, item, how));
}

csparse_status format_read(loaded_entry *out, catalog *file, const catalog_item *item,
                           read_request how)
{
    *out = (loaded_entry){0};
    TRY(catalog_check(item));
    const csparse_read_options on_host = for_the_host(how.options);
    how.options = &on_host;
    const csparse_status status = read_item(out, file, item, &how);
    const char *name = format_item_name(file, item);
    if (status == CSPARSE_OK)
        return status;
    loaded_entry_free(out);
    return *name ? fail_within(status, "%s", printable(name, strlen(name)).text) : status;
}

void loaded_entry_free(loaded_entry *entry)
{
    csparse_destroy(entry->matrix);
    free(entry->dense.data);
    *entry = (loaded_entry){0};
}
