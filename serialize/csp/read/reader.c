#include "serialize/csp/read/reader.h"

#include "serialize/csp/read/pipeline.h"
#include "src/base/arithmetic.h"
#include "src/matrix/retype.h"
#include "src/matrix/validate.h"

#include <string.h>

bool container_recognizes(const void *bytes, size_t size)
{
    return memcmp(bytes, MAGIC, min_size(size, MAGIC_BYTES - 1)) == 0;
}

csparse_status info_as_requested(csparse_info *info, const csparse_read_options *options)
{
    const int base = options->base ? options->base == CSPARSE_BASE_ONE : info->settings.base;
    TRY(info_retype(info, options->offset_type, options->index_type, options->value_type, base));
    csparse_info turned = *info; /* the other layout may have far more offsets */
    turned.layout = options->layout ? options->layout : info->layout;
    return check_max_bytes(max_i64(info_bytes(info), info_bytes(&turned)), options);
}

csparse_status entry_matches(bool *out, const head *entry, csparse_entry_kind kind,
                             const char *name)
{
    *out = is_named(name) ? strcmp(name, entry->label.name) == 0 : entry->kind == kind;
    if (*out && entry->kind != kind)
        return fail(CSPARSE_NOT_FOUND, "\"%s\" is no %s: its kind is %s",
                    printable(entry->label.name, strlen(entry->label.name)).text,
                    entry_kind_name(kind), entry_kind_name(entry->kind));
    return CSPARSE_OK;
}

csparse_status fail_no_entry(csparse_entry_kind kind, const csparse_read_options *options)
{
    const char *name = options->name;
    if (options->position)
        return fail(CSPARSE_NOT_FOUND, "no %s%s is at position %" PRId64, entry_kind_name(kind),
                    is_named(name) ? " of that name" : "", options->position);
    if (is_named(name))
        return fail(CSPARSE_NOT_FOUND, "no entry is named \"%s\"",
                    printable(name, strlen(name)).text);
    return fail(CSPARSE_NOT_FOUND, "the message holds no %s", entry_kind_name(kind));
}

csparse_status check_entry(walker *w, const csparse_read_options *options)
{
    destination nowhere = {.stored = w->entry.info, .wanted = w->entry.info};
    return read_payloads(w, &nowhere, options->threads);
}

csparse_status go_to_entry(walker *w, csparse_entry_kind kind, const csparse_read_options *options)
{
    bool found;
    w->in->position = min_i64(options->position, w->in->size);
    const csparse_status status = walker_next_entry(w, &found);
    if (status != CSPARSE_OK)
        return fail_within(status, "the entry at position %" PRId64, options->position);
    if (found)
        TRY(entry_matches(&found, &w->entry, kind, options->name));
    return found ? CSPARSE_OK : fail_no_entry(kind, options);
}

/* A missing entry is reported at the end of the message, so that a stream stays in step. */
static csparse_status find_entry(walker *w, csparse_entry_kind kind, entry_reader take,
                                 void *context, const csparse_read_options *options)
{
    if (take && options->position) {
        TRY(go_to_entry(w, kind, options));
        return take(context, w, options);
    }
    csparse_status outcome = CSPARSE_OK;
    for (bool sought = take != NULL;;) {
        bool found, matches = false;
        TRY(walker_next_entry(w, &found));
        if (!found)
            return sought ? fail_no_entry(kind, options) : outcome;
        if (sought)
            outcome = entry_matches(&matches, &w->entry, kind, options->name);
        sought &= !matches;
        if (matches && outcome == CSPARSE_OK)
            TRY(take(context, w, options));
        else
            TRY(take && is_named(options->name) ? walker_skip_entry(w) : check_entry(w, options));
    }
}

csparse_status container_find(source *in, csparse_entry_kind kind, entry_reader take, void *context,
                              const csparse_read_options *options)
{
    walker w;
    csparse_status status = walker_open(&w, in);
    if (status == CSPARSE_OK)
        status = find_entry(&w, kind, take, context, options);
    walker_close(&w);
    return status;
}

csparse_status destination_allocate(csparse_matrix **out, destination *to,
                                    const csparse_read_options *options)
{
    TRY(info_as_requested(&to->wanted, options));
    TRY(matrix_allocate(out, &to->wanted, to->place));
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        to->arrays[array] = matrix_array(*out, array);
    return CSPARSE_OK;
}

static csparse_status take_matrix(void *context, walker *w, const csparse_read_options *options)
{
    csparse_matrix **out = context;
    destination to = {.stored = w->entry.info, .wanted = w->entry.info, .place = options->place};
    TRY(destination_allocate(out, &to, options));
    TRY(read_payloads(w, &to, options->threads));
    return on_device(to.place) ? validate_matrix(*out, to.place.stream, 0, CSPARSE_CORRUPT)
                               : CSPARSE_OK;
}

csparse_status container_read(csparse_matrix **out, source *in, const csparse_read_options *options)
{
    csparse_matrix *made = NULL;
    const csparse_status status =
        container_find(in, CSPARSE_ENTRY_MATRIX, out ? take_matrix : NULL, &made, options);
    return out ? matrix_publish(out, made, status) : status;
}

static csparse_status walk_to_matrix(walker *w, const csparse_read_options *options)
{
    for (;;) {
        bool found;
        TRY(walker_next_entry(w, &found));
        if (!found)
            return fail_no_entry(CSPARSE_ENTRY_MATRIX, options);
        TRY(entry_matches(&found, &w->entry, CSPARSE_ENTRY_MATRIX, options->name));
        if (found)
            return CSPARSE_OK;
        TRY(walker_skip_entry(w));
    }
}

csparse_status container_peek(csparse_info *out, source *in, const csparse_read_options *options)
{
    walker w;
    csparse_status status = walker_open(&w, in);
    if (status == CSPARSE_OK)
        status = options->position ? go_to_entry(&w, CSPARSE_ENTRY_MATRIX, options)
                                   : walk_to_matrix(&w, options);
    *out = w.entry.info;
    walker_close(&w);
    return status;
}
