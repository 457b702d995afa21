/* The public calls that describe or check a file, and return no matrix. */
#include "serialize/csp/read/reader.h"
#include "serialize/formats/table.h"
#include "serialize/input.h"

static csparse_status peek(void *out, source *in, const csparse_read_options *options)
{
    return options->format == CSPARSE_FORMAT_CSP ? container_peek(out, in, options)
                                                 : foreign_peek(out, in, options);
}

csparse_status csparse_peek(csparse_info *out, const char *path,
                            const csparse_read_options *options)
{
    REQUIRE(out);
    const csparse_status status = read_from_path(peek, out, path, options);
    if (status != CSPARSE_OK)
        *out = (csparse_info){0};
    return status;
}

static csparse_status verify(void *context, source *in, const csparse_read_options *options)
{
    (void)context;
    if (options->format != CSPARSE_FORMAT_CSP) {
        csparse_read_options as_stored = *options;
        as_stored.offset_type = as_stored.index_type = as_stored.value_type = CSPARSE_SAME_TYPE;
        as_stored.layout = CSPARSE_SAME_LAYOUT;
        return foreign_read(NULL, in, NULL, &as_stored);
    }
    TRY(container_read(NULL, in, options));
    char byte;
    size_t more;
    TRY(source_read(in, &byte, 1, &more));
    return more ? fail(CSPARSE_CORRUPT, "the message ends at byte %" PRId64 ", but more follow",
                       in->position - 1)
                : CSPARSE_OK;
}

csparse_status csparse_verify(const char *path, const csparse_read_options *options)
{
    return read_all_from_path(verify, NULL, path, options);
}
