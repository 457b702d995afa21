/* The public calls that describe or check a file, and return no matrix. */
#include "serialize/cursor.h"

static csparse_status peek(csparse_info *out, cursor *c, const char *path,
                           const csparse_read_options *given)
{
    TRY(cursor_open(c, csparse_path(path), given));
    TRY(cursor_select(c, CSPARSE_ENTRY_MATRIX, BY_SKIPPING));
    bool found;
    if (!cursor_is_csp(c))
        TRY(cursor_next(c, &found));
    *out = c->walk.entry.info;
    return CSPARSE_OK;
}

csparse_status csparse_peek(csparse_info *out, const char *path,
                            const csparse_read_options *options)
{
    REQUIRE(out);
    cursor c;
    const csparse_status status = cursor_close(&c, peek(out, &c, path, options));
    if (status != CSPARSE_OK)
        *out = (csparse_info){0};
    return status;
}

static csparse_status verify(cursor *c, const char *path, const csparse_read_options *given)
{
    TRY(cursor_open(c, csparse_path(path), given));
    if (!cursor_is_csp(c)) {
        csparse_read_options as_stored = c->options;
        as_stored.offset_type = as_stored.index_type = as_stored.value_type = CSPARSE_SAME_TYPE;
        as_stored.layout = CSPARSE_SAME_LAYOUT;
        return format_read(NULL, &c->in, NULL, &as_stored);
    }
    TRY(meter_count_transfers(&c->meter, c->in.size));
    c->checks_rest = true;
    TRY(cursor_finish(c, CSPARSE_OK));
    return cursor_check_end(c);
}

csparse_status csparse_verify(const char *path, const csparse_read_options *options)
{
    cursor c;
    return cursor_close(&c, verify(&c, path, options));
}
