/* The public calls that read a range of rows or columns. */
#include "serialize/load_part.h"

#include "serialize/csp/read/reader.h"
#include "serialize/csp/read/scan.h"
#include "serialize/formats/table.h"
#include "serialize/load.h"
#include "src/base/arithmetic.h"
#include "src/matrix/validate.h"
#include "src/ops/structure/window.h"

#include <csparse/parts.h>
#include <csparse/structure.h>

typedef struct request {
    csparse_matrix *made;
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
    TRY(listed_read(entry, &to, options->threads));
    return on_device(to.place) ? validate_matrix(*out, to.place.stream, 0, CSPARSE_CORRUPT)
                               : CSPARSE_OK;
}

static csparse_status read_listed(request *r, listed_entry *entry,
                                  const csparse_read_options *options)
{
    const csparse_info *info = listed_info(entry);
    TRY(check_request(r, info));
    if (info->layout != r->along)
        return scan_rectangle(&r->made, entry, (element_range){0, info_lines(info)}, r->range,
                              options);
    if (info->settings.kind != CSPARSE_GENERAL)
        return scan_rectangle(&r->made, entry, r->range, (element_range){0, info_across(info)},
                              options);
    return read_lines(&r->made, entry, r->range, options);
}

csparse_status load_lines(csparse_matrix **out, listed_entry *entry, element_range lines,
                          const csparse_read_options *options)
{
    request r = {NULL, listed_info(entry)->layout, lines};
    csparse_status status = read_listed(&r, entry, options);
    if (status == CSPARSE_OK)
        status = conform(&r.made, options);
    return matrix_publish(out, r.made, status);
}

/* The reader of another format takes the value type as a hint, which spares it a second rounding
 * and widens its sums. Only the part is cast. */
static csparse_status slice_whole(request *r, source *in, const csparse_read_options *options)
{
    const element_range all = {0, INT64_MAX};
    const element_range rows = r->along == CSPARSE_CSR ? r->range : all;
    const element_range cols = r->along == CSPARSE_CSC ? r->range : all;
    const window part = {rows.first, rows.end, cols.first, cols.end, INT64_MIN, INT64_MAX};
    const bool is_csp = options->format == CSPARSE_FORMAT_CSP;
    csparse_read_options as_stored = *options;
    as_stored.place = csparse_host(NULL);
    as_stored.offset_type = as_stored.index_type = CSPARSE_SAME_TYPE;
    as_stored.value_type = is_csp ? CSPARSE_SAME_TYPE : options->value_type;
    as_stored.base = CSPARSE_SAME_BASE;
    as_stored.layout = CSPARSE_SAME_LAYOUT;
    as_stored.max_bytes = min_i64(options->max_bytes, csparse_host_memory());
    csparse_matrix *whole = NULL;
    TRY(is_csp ? container_read(&whole, in, &as_stored)
               : foreign_read(&whole, in, &part, &as_stored));
    const csparse_info info = csparse_get_info(whole);
    csparse_status status = check_request(r, &info);
    if (status == CSPARSE_OK)
        status = csparse_slice(&r->made, whole, rows.first, min_i64(rows.end, info.rows),
                               cols.first, min_i64(cols.end, info.cols), NULL);
    csparse_destroy(whole);
    return status;
}

static csparse_status read_range(void *context, source *in, const csparse_read_options *options)
{
    request *r = context;
    if (can_list(in, options)) {
        listed_entry entry;
        csparse_status status = listed_open(&entry, in, options);
        if (status == CSPARSE_OK)
            status = read_listed(r, &entry, options);
        listed_close(&entry);
        TRY(status);
    } else {
        TRY(slice_whole(r, in, options));
    }
    return conform(&r->made, options);
}

static csparse_status load_range(csparse_matrix **out, const char *path, request r,
                                 const csparse_read_options *options)
{
    REQUIRE(out);
    const csparse_status status = read_from_path(read_range, &r, path, options);
    return matrix_publish(out, r.made, status);
}

csparse_status csparse_load_rows(csparse_matrix **out, const char *path, int64_t first, int64_t end,
                                 const csparse_read_options *options)
{
    return load_range(out, path, (request){NULL, CSPARSE_CSR, {first, end}}, options);
}

csparse_status csparse_load_cols(csparse_matrix **out, const char *path, int64_t first, int64_t end,
                                 const csparse_read_options *options)
{
    return load_range(out, path, (request){NULL, CSPARSE_CSC, {first, end}}, options);
}
