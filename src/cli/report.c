#include "command.h"
#include "progress.h"
#include "text.h"

#include <stdarg.h>

void complain(const char *format, ...)
{
    char line[4096];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(line, sizeof line, format, values);
    va_end(values);
    progress_stop();
    (void)fputs("csparse: ", stderr);
    put_text(stderr, line);
    (void)fputc('\n', stderr);
}

void complain_about(void *file, const char *text)
{
    complain("%s: warning: %s", (const char *)file, text);
}

outcome out_of_memory(void)
{
    complain("out of memory");
    return OUTCOME_TROUBLE;
}

outcome report(csparse_status status)
{
    return report_about(NULL, status);
}

outcome report_about(const char *file, csparse_status status)
{
    if (status == CSPARSE_OK)
        return OUTCOME_FINE;
    if (status != CSPARSE_CANCELLED) /* by a signal, which will end the command */
        complain("%s%s%s", file ? file : "", file ? ": " : "", csparse_last_error());
    return outcome_of(status);
}

outcome outcome_of(csparse_status status)
{
    switch (status) {
    case CSPARSE_END_OF_STREAM:
    case CSPARSE_WRONG_FORMAT:
    case CSPARSE_NEWER_VERSION:
    case CSPARSE_TRUNCATED:
    case CSPARSE_CORRUPT:
    case CSPARSE_OVER_LIMIT:
    case CSPARSE_UNSUPPORTED:
        return OUTCOME_BAD_DATA;
    default:
        return OUTCOME_TROUBLE;
    }
}
