/* The public calls that read a range of rows or columns. */
#include "serialize/csp/read/scan.h"
#include "serialize/load.h"
#include "src/base/arithmetic.h"
#include "src/matrix/validate.h"
#include "src/ops/structure/window.h"

#include <csparse/parts.h>
#include <csparse/structure.h>

typedef struct request {
    csparse_matrix **out;
    csparse_layout along; /* CSPARSE_CSR for rows */
    element_range range;
} request;

static csparse_status check_request(const request *r, const csparse_info *info)
{
    const bool rows = r->along == CSPARSE_CSR;
    return check_range(rows ? "rows" : "columns", r->range.first, r->range.end,
                       rows ? info->rows : info->cols);
}

/* The stored entries of some lines, counted from 0. */
static csparse_status find_entries(element_range *out, listed_entry *entry, element_range lines)
{
    int64_t first, end;
    TRY(listed_read_elements(&first, CSPARSE_I64, entry, ARRAY_OFFSETS, lines.first,
                             lines.first + 1, 1));
    TRY(listed_read_elements(&end, CSPARSE_I64, entry, ARRAY_OFFSETS, lines.end, lines.end + 1, 1));
    csparse_info wide = *listed_info(entry);
    wide.offset_type = CSPARSE_I64;
    *out = (element_range){first - wide.settings.base, end - wide.settings.base};
    return validate_offsets(&wide, &end, lines.end, 1, first, CSPARSE_CORRUPT);
}

static csparse_status read_lines(csparse_matrix **out, listed_entry *entry, element_range lines,
                                 const csparse_read_options *options)
{
    const csparse_info *stored = listed_info(entry);
    element_range entries;
    TRY(find_entries(&entries, entry, lines));
    const element_range part[ARRAY_COUNT] = {{lines.first, lines.end + 1}, entries, entries};
    destination to = {.stored = *stored,
                      .wanted =
                          info_of_part(stored, lines, (element_range){0, info_across(stored)}),
                      .place = options->place,
                      .part = part};
    to.wanted.nnz = entries.end - entries.first;
    TRY(destination_allocate(out, &to, options));
    return listed_read(entry, &to, options->threads);
}

static csparse_status read_listed(const request *r, listed_entry *entry,
                                  const csparse_read_options *options)
{
    const csparse_info *info = listed_info(entry);
    TRY(check_request(r, info));
    if (info->layout != r->along)
        return scan_rectangle(r->out, entry, (element_range){0, info_lines(info)}, r->range,
                              options);
    if (info->settings.kind != CSPARSE_GENERAL && !options->stored_only)
        return scan_rectangle(r->out, entry, r->range, (element_range){0, info_across(info)},
                              options);
    return read_lines(r->out, entry, r->range, options);
}

/* The reader of another format takes the value type as a hint, which spares it a second rounding
 * and widens its sums. Only the part is cast. */
static csparse_status slice_whole(const request *r, cursor *c, const csparse_read_options *options)
{
    const element_range all = {0, INT64_MAX};
    const element_range rows = r->along == CSPARSE_CSR ? r->range : all;
    const element_range cols = r->along == CSPARSE_CSC ? r->range : all;
    const window part = {rows.first, rows.end, cols.first, cols.end, INT64_MIN, INT64_MAX};
    csparse_read_options as_stored = *options;
    as_stored.place = csparse_host(NULL);
    as_stored.offset_type = as_stored.index_type = CSPARSE_SAME_TYPE;
    as_stored.value_type = cursor_is_csp(c) ? CSPARSE_SAME_TYPE : options->value_type;
    as_stored.base = CSPARSE_SAME_BASE;
    as_stored.layout = CSPARSE_SAME_LAYOUT;
    as_stored.max_bytes = min_i64(options->max_bytes, csparse_host_memory());
    csparse_matrix *whole = NULL;
    csparse_status status =
        load_as_read(&whole, c, options->stored_only ? NULL : &part, &as_stored);
    const csparse_info info = csparse_get_info(whole);
    if (status == CSPARSE_OK && options->stored_only)
        status = csparse_set_settings(whole, info_as_general(info).settings);
    if (status == CSPARSE_OK)
        status = check_request(r, &info);
    if (status == CSPARSE_OK)
        status = csparse_slice(r->out, whole, rows.first, min_i64(rows.end, info.rows), cols.first,
                               min_i64(cols.end, info.cols), NULL);
    csparse_destroy(whole);
    return status;
}

csparse_status load_range(csparse_matrix **out, cursor *c, csparse_layout along,
                          element_range range, const csparse_read_options *options)
{
    const request r = {out, along, range};
    if (cursor_can_jump(c)) {
        listed_entry entry;
        csparse_status status = listed_open(&entry, &c->walk, &c->directory);
        if (status == CSPARSE_OK)
            status = read_listed(&r, &entry, options);
        listed_close(&entry);
        TRY(status);
    } else {
        if (c->lasts) /* it knows the shape, and a stream gives no second try */
            TRY(check_request(&r, &c->walk.entry.info));
        TRY(slice_whole(&r, c, options));
    }
    return conform(out, options);
}

static csparse_status read_range(request r, cursor *c, const char *path,
                                 const csparse_read_options *given)
{
    TRY(cursor_open(c, csparse_path(path), given));
    TRY(cursor_select(c, CSPARSE_ENTRY_MATRIX, BY_DIRECTORY));
    return cursor_finish(c, load_range(r.out, c, r.along, r.range, &c->options));
}

static csparse_status load(csparse_matrix **out, const char *path, csparse_layout along,
                           element_range range, const csparse_read_options *options)
{
    REQUIRE(out);
    cursor c;
    csparse_matrix *made = NULL;
    const csparse_status status =
        cursor_close(&c, read_range((request){&made, along, range}, &c, path, options));
    return matrix_publish(out, made, status);
}

csparse_status csparse_load_rows(csparse_matrix **out, const char *path, int64_t first, int64_t end,
                                 const csparse_read_options *options)
{
    return load(out, path, CSPARSE_CSR, (element_range){first, end}, options);
}

csparse_status csparse_load_cols(csparse_matrix **out, const char *path, int64_t first, int64_t end,
                                 const csparse_read_options *options)
{
    return load(out, path, CSPARSE_CSC, (element_range){first, end}, options);
}
