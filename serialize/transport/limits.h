/* How much a reader takes from a source before it refuses. The fields are the read options of the
 * same names, with their defaults filled in. */
#ifndef CSPARSE_TRANSPORT_LIMITS_H
#define CSPARSE_TRANSPORT_LIMITS_H

#include "src/base/status.h"

#include <csparse/io.h>

BEGIN_C

enum {
    MOST_NESTING = 30, /* msgpack-c has no room for more */
    MOST_LINE_BYTES = 1 << 30
};

typedef struct read_limits {
    int64_t max_nesting, max_dimension, max_entries, max_record_bytes, max_line_bytes,
        max_inflated_bytes;
    int64_t max_unkept_bytes; /* max_inflated_bytes for .csp, where it has no default */
} read_limits;

csparse_status limits_check_options(const csparse_read_options *options);
read_limits limits_of(const csparse_read_options *options, bool is_stream);

/* Lowers each limit to the options' own, where they set one. */
void limits_lower(read_limits *limits, const csparse_read_options *options);

/* "<what> <found>, past the limit of <limit> (<option>)", unless it is not. */
csparse_status check_limit(const char *what, int64_t found, int64_t limit, const char *option);
#define CHECK_LIMIT(what, found, limits, option) check_limit(what, found, (limits)->option, #option)

csparse_status check_dimensions(int64_t rows, int64_t cols, const read_limits *limits);

/* For what .csp's compressed chunks grow by, when they are decoded only to be checked or searched.
 */
csparse_status check_unkept_bytes(int64_t bytes, const read_limits *limits);

/* For what is about to be loaded. The default of this limit depends on the place, so it is read
 * from options that have passed read_options_resolve. */
csparse_status check_max_bytes(int64_t bytes, const csparse_read_options *options);

END_C

#endif
