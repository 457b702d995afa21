#include "serialize/options.h"

#include "src/base/arithmetic.h"
#include "src/base/memory.h"
#include "src/matrix/retype.h"

#include <string.h>

/* No options struct is or will be outside these sizes. */
enum {
    SMALLEST_OPTIONS = 32,
    LARGEST_OPTIONS = 4096
};

/* Fields that an older program lacks are zero. Those of a newer one must be zero too. */
static csparse_status copy_sized(void *out, size_t ours, const void *given, const char *macro)
{
    memset(out, 0, ours);
    if (!given)
        return CSPARSE_OK;
    uint64_t theirs;
    memcpy(&theirs, given, sizeof theirs);
    if (theirs < SMALLEST_OPTIONS || theirs > LARGEST_OPTIONS || theirs % sizeof theirs != 0)
        return fail(CSPARSE_BAD_ARGUMENT, "options.size is %" PRIu64 "; start the options from %s",
                    theirs, macro);
    memcpy(out, given, min_size(ours, theirs));
    for (size_t i = ours; i < theirs; i++)
        if (((const uint8_t *)given)[i] != 0)
            return fail(CSPARSE_UNSUPPORTED, "an option is set that libcsparse %s does not have",
                        CSPARSE_VERSION);
    return CSPARSE_OK;
}

static csparse_status check_range(const char *name, int64_t value, int64_t most)
{
    if (value < 0)
        return fail(CSPARSE_BAD_ARGUMENT, "options.%s is %" PRId64 ", expected 0 or more", name,
                    value);
    if (value > most)
        return fail(CSPARSE_BAD_ARGUMENT, "options.%s is %" PRId64 ", expected at most %" PRId64,
                    name, value, most);
    return CSPARSE_OK;
}

csparse_status read_options_resolve(csparse_read_options *out, const csparse_read_options *given)
{
    TRY(copy_sized(out, sizeof *out, given, "CSPARSE_READ_OPTIONS_INIT"));
    TRY(retype_check(out->offset_type, out->index_type, out->value_type));
    TRY(check_range("base", out->base, CSPARSE_BASE_ONE));
    TRY(check_range("layout", out->layout, CSPARSE_CSC));
    TRY(check_range("format", out->format, CSPARSE_FORMAT_MTX_GZ));
    TRY(check_range("threads", out->threads, INT32_MAX));
    TRY(check_range("timeout_ms", out->timeout_ms, INT64_MAX));
    TRY(check_range("max_bytes", out->max_bytes, INT64_MAX));
    if (out->max_bytes == 0)
        out->max_bytes = on_device(out->place) ? INT64_MAX : memory_total();
    return place_check(out->place);
}

csparse_status write_options_resolve(csparse_write_options *out, const csparse_write_options *given)
{
    TRY(copy_sized(out, sizeof *out, given, "CSPARSE_WRITE_OPTIONS_INIT"));
    TRY(check_range("format", out->format, CSPARSE_FORMAT_MTX_GZ));
    TRY(check_range("threads", out->threads, INT32_MAX));
    TRY(check_range("timeout_ms", out->timeout_ms, INT64_MAX));
    return check_range("compression", out->compression, CSPARSE_COMPRESS_SMALL);
}
