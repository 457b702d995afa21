#include "serialize/formats/reading.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    CHEAP_LINES = 1 << 20
};

csparse_status publish_or_drop(csparse_matrix **out, csparse_matrix *made, csparse_status status)
{
    if (out)
        return matrix_publish(out, made, status);
    csparse_destroy(made);
    return status;
}

bool check_needs_assembly(const csparse_info *info)
{
    const type_class class = class_of(info->value_type);
    return (class == CLASS_SIGNED || class == CLASS_UNSIGNED) &&
           info_lines(info) - CHEAP_LINES <= info->nnz;
}

csparse_status check_unmade_bytes(const csparse_info *info, const csparse_read_options *options)
{
    csparse_info counted = *info;
    if (options->max_bytes == csparse_host_memory())
        counted.rows = counted.cols = 0;
    return check_max_bytes(info_bytes(&counted), options);
}

void warn_caller(const csparse_read_options *options, const char *format, ...)
{
    if (!options->warn)
        return;
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    options->warn(options->context, text);
}
