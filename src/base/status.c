#include "src/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_BYTES];
static _Thread_local int message_errno;

/* Sets "<format>" or "<format>: <cause>". The arguments may point into the old message. When both
 * do not fit, the front gives way: a long path must not push the cause out. */
static void compose(const char *cause, const char *format, va_list arguments)
{
    char text[MESSAGE_BYTES];
    if (vsnprintf(text, sizeof text, format, arguments) < 0)
        text[0] = '\0';
    if (cause) {
        const size_t tail = strnlen(cause, sizeof text - 3);
        const size_t front = strnlen(text, sizeof text - 3 - tail);
        memcpy(text + front, ": ", 2);
        memcpy(text + front + 2, cause, tail);
        text[front + 2 + tail] = '\0';
    }
    memcpy(message, text, strlen(text) + 1);
}

void message_set(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(NULL, format, arguments);
    va_end(arguments);
    message_errno = 0;
}

void message_restore(const char *text, int error)
{
    message_set("%.*s", MESSAGE_BYTES - 1, text);
    message_errno = error;
}

void failure_keep(failure *out, csparse_status status)
{
    out->status = status;
    out->error = message_errno;
    if (status != CSPARSE_OK)
        memcpy(out->message, message, strlen(message) + 1);
}

csparse_status failure_repeat(const failure *kept)
{
    if (kept->status != CSPARSE_OK)
        message_restore(kept->message, kept->error);
    return kept->status;
}

void message_set_errno(int error, const char *format, ...)
{
    char words[128];
    va_list arguments;
    va_start(arguments, format);
    compose(strerror_r(error, words, sizeof words), format, arguments);
    va_end(arguments);
    message_errno = error;
}

void message_prefix(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(message, format, arguments);
    va_end(arguments);
}

printable_text printable(const char *bytes, size_t size)
{
    printable_text out = {{0}};
    const size_t most = sizeof out.text - sizeof "...";
    for (size_t i = 0; i < size && i < most; i++)
        out.text[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '?');
    if (size > most)
        memcpy(out.text + most, "...", sizeof "...");
    return out;
}

const char *csparse_last_error(void)
{
    return message;
}

int csparse_last_errno(void)
{
    return message_errno;
}

const char *csparse_status_name(csparse_status status)
{
    static const char *const names[] = {
        [CSPARSE_OK] = "ok",
        [CSPARSE_BAD_ARGUMENT] = "bad argument",
        [CSPARSE_OUT_OF_MEMORY] = "out of memory",
        [CSPARSE_IO_ERROR] = "I/O error",
        [CSPARSE_END_OF_STREAM] = "end of stream",
        [CSPARSE_TIMEOUT] = "timeout",
        [CSPARSE_WRONG_FORMAT] = "wrong format",
        [CSPARSE_NEWER_VERSION] = "newer version",
        [CSPARSE_TRUNCATED] = "truncated",
        [CSPARSE_CORRUPT] = "corrupt",
        [CSPARSE_OVER_LIMIT] = "over a limit",
        [CSPARSE_UNSUPPORTED] = "unsupported",
        [CSPARSE_NO_GPU] = "no GPU",
        [CSPARSE_CUDA_ERROR] = "CUDA error",
        [CSPARSE_SINGULAR] = "singular",
        [CSPARSE_NOT_FOUND] = "not found",
        [CSPARSE_CANCELLED] = "cancelled",
    };
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown";
}

const char *csparse_version(void)
{
    return CSPARSE_VERSION;
}
