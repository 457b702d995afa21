#include "serialize/transport/limits.h"

#include "src/base/sized.h"

csparse_status limits_check_options(const csparse_read_options *options)
{
    TRY(check_option("max_nesting", options->max_nesting, MOST_NESTING));
    TRY(check_option("max_bytes", options->max_bytes, INT64_MAX));
    TRY(check_option("max_dimension", options->max_dimension, INT64_MAX));
    TRY(check_option("max_entries", options->max_entries, INT64_MAX));
    TRY(check_option("max_record_bytes", options->max_record_bytes, INT64_MAX));
    TRY(check_option("max_line_bytes", options->max_line_bytes, MOST_LINE_BYTES));
    return check_option("max_inflated_bytes", options->max_inflated_bytes, INT64_MAX);
}

static int64_t or_default(int64_t given, int64_t otherwise)
{
    return given ? given : otherwise;
}

/* The defaults admit whatever the library can write, but for the longest appendable files in a
 * stream, where nothing else bounds the memory that their list of entries takes. */
read_limits limits_of(const csparse_read_options *options, bool is_stream)
{
    return (read_limits){
        .max_nesting = or_default(options->max_nesting, 16),
        .max_dimension = or_default(options->max_dimension, INT64_MAX),
        .max_entries = or_default(options->max_entries, is_stream ? 1 << 21 : INT64_MAX),
        .max_record_bytes = or_default(options->max_record_bytes, 64 << 20),
        .max_line_bytes = or_default(options->max_line_bytes, 256 << 10),
        .max_inflated_bytes = or_default(options->max_inflated_bytes, INT64_C(1) << 40),
        .max_unkept_bytes = or_default(options->max_inflated_bytes, INT64_MAX)};
}

static void lower(int64_t *limit, int64_t given)
{
    *limit = given && given < *limit ? given : *limit;
}

void limits_lower(read_limits *limits, const csparse_read_options *options)
{
    lower(&limits->max_nesting, options->max_nesting);
    lower(&limits->max_dimension, options->max_dimension);
    lower(&limits->max_record_bytes, options->max_record_bytes);
    lower(&limits->max_line_bytes, options->max_line_bytes);
    lower(&limits->max_inflated_bytes, options->max_inflated_bytes);
    lower(&limits->max_unkept_bytes, options->max_inflated_bytes);
}

csparse_status check_limit(const char *what, int64_t found, int64_t limit, const char *option)
{
    if (found <= limit)
        return CSPARSE_OK;
    return fail(CSPARSE_OVER_LIMIT, "%s %" PRId64 ", past the limit of %" PRId64 " (%s)", what,
                found, limit, option);
}

csparse_status check_dimensions(int64_t rows, int64_t cols, const read_limits *limits)
{
    TRY(CHECK_LIMIT("the rows are", rows, limits, max_dimension));
    return CHECK_LIMIT("the columns are", cols, limits, max_dimension);
}

csparse_status check_unkept_bytes(int64_t bytes, const read_limits *limits)
{
    return check_limit("the bytes that decoding adds to data which is not kept reach", bytes,
                       limits->max_unkept_bytes, "max_inflated_bytes");
}

csparse_status check_max_bytes(int64_t bytes, const csparse_read_options *options)
{
    if (bytes > options->max_bytes)
        return fail(CSPARSE_OVER_LIMIT,
                    "the matrix takes %" PRId64 " bytes, past the limit of %" PRId64 " (max_bytes)",
                    bytes, options->max_bytes);
    return CSPARSE_OK;
}
