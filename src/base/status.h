/* Reporting failures. A function that returns anything but CSPARSE_OK has set the message. */
#ifndef CSPARSE_BASE_STATUS_H
#define CSPARSE_BASE_STATUS_H

#include "src/base/compiler.h"

#include <csparse/types.h>

#include <inttypes.h>

BEGIN_C

enum {
    MESSAGE_BYTES = 1024
};

void message_set(const char *format, ...) PRINTF_LIKE(1);
void message_set_errno(int error, const char *format, ...) PRINTF_LIKE(2);
void message_prefix(const char *format, ...) PRINTF_LIKE(1);

/* Takes over the message and the errno of another thread or process. */
void message_restore(const char *text, int error);

/* A status with its message and errno, for another thread or a later call. */
typedef struct failure {
    csparse_status status;
    int error;
    char message[MESSAGE_BYTES];
} failure;

/* With CSPARSE_OK, neither touches a message. */
void failure_keep(failure *out, csparse_status status);
csparse_status failure_repeat(const failure *kept);

/* These are macros so that analyzers see which status comes back. */
#ifndef __cplusplus
#define fail(status, ...) (message_set(__VA_ARGS__), (status))
#endif

/* "<text>: <the system's words for error>" */
#define fail_errno(error, ...) (message_set_errno(error, __VA_ARGS__), CSPARSE_IO_ERROR)

/* Puts "<text>: " before the message of a failure on its way out. */
#define fail_within(status, ...) (message_prefix(__VA_ARGS__), (status))

/* Returns from a function that holds nothing to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const csparse_status tried = (call);                                                       \
        if (tried != CSPARSE_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

/* Refuses a NULL argument by name. */
#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return fail(CSPARSE_BAD_ARGUMENT, "%s is NULL", #pointer);                             \
    } while (0)

/* Text from an input, made safe to show: at most 60 bytes, with '?' for all but printable ASCII.
 * Use as printable(bytes, size).text, within one expression. */
typedef struct printable_text {
    char text[64];
} printable_text;

printable_text printable(const char *bytes, size_t size);

END_C

#ifdef __cplusplus /* where a macro would clash with the standard streams' fail() */
template <typename... Arguments>
inline csparse_status fail(csparse_status status, const char *format, Arguments... arguments)
{
    if constexpr (sizeof...(arguments) == 0)
        message_set("%s", format);
    else
        message_set(format, arguments...);
    return status;
}
#endif

#endif
