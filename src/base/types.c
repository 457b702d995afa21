#include "src/base/types.h"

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
