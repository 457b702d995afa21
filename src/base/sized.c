#include "src/base/sized.h"

#include "src/base/arithmetic.h"

#include <string.h>

/* No options struct is or will be outside these sizes. */
enum {
    SMALLEST_OPTIONS = 32,
    LARGEST_OPTIONS = 4096
};

csparse_status copy_sized(void *out, size_t ours, const void *given, const char *macro)
{
    memset(out, 0, ours);
    memcpy(out, &ours, sizeof ours);
    if (!given)
        return CSPARSE_OK;
    uint64_t theirs;
    memcpy(&theirs, given, sizeof theirs);
    if (theirs < SMALLEST_OPTIONS || theirs > LARGEST_OPTIONS || theirs % sizeof theirs != 0)
        return fail(CSPARSE_BAD_ARGUMENT, "options.size is %" PRIu64 "; start the options from %s",
                    theirs, macro);
    memcpy((char *)out + sizeof theirs, (const char *)given + sizeof theirs,
           min_size(ours, theirs) - sizeof theirs);
    for (size_t i = ours; i < theirs; i++)
        if (((const uint8_t *)given)[i] != 0)
            return fail(CSPARSE_UNSUPPORTED, "an option is set that libcsparse %s does not have",
                        CSPARSE_VERSION);
    return CSPARSE_OK;
}

csparse_status check_option(const char *name, int64_t value, int64_t most)
{
    if (value < 0)
        return fail(CSPARSE_BAD_ARGUMENT, "options.%s is %" PRId64 ", expected 0 or more", name,
                    value);
    if (value > most)
        return fail(CSPARSE_BAD_ARGUMENT, "options.%s is %" PRId64 ", expected at most %" PRId64,
                    name, value, most);
    return CSPARSE_OK;
}
