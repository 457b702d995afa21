#include "src/base/types.h"

#include <string.h>

#define NAME(tag, name, bytes, class) [tag] = (name),
static const char *const names[] = {EACH_TYPE(NAME)};

const char *csparse_type_name(csparse_type type)
{
    return type_is_valid(type) ? names[type] : "unknown";
}

size_t csparse_type_size(csparse_type type)
{
    return type_size(type);
}

csparse_type type_named(const char *name, size_t length)
{
    for (csparse_type type = CSPARSE_PATTERN; type_is_valid(type); type++)
        if (strlen(names[type]) == length && memcmp(names[type], name, length) == 0)
            return type;
    return CSPARSE_SAME_TYPE;
}
