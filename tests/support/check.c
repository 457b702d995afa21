#include "tests/support/check.h"

#include <stdarg.h>
#include <stdio.h>

static char case_name[256];

void set_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(case_name, sizeof case_name, format, arguments);
    va_end(arguments);
}

const char *current_case(void)
{
    return case_name;
}

void fail_test(const char *file, int line, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (criterion_current_test)
        cr_assert_fail("%s:%d: %s%s%s", file, line, text, case_name[0] ? "; case: " : "",
                       case_name);
    (void)fprintf(stderr, "%s:%d: %s\n", file, line, text); /* under the fuzzer */
    abort();
}

void check_status(const char *file, int line, const char *call, csparse_status found,
                  csparse_status expected, const char *words)
{
    const char *message = found == CSPARSE_OK ? "" : csparse_last_error();
    if (found != expected)
        fail_test(file, line, "%s gave %s (%s), expected %s", call, csparse_status_name(found),
                  message, csparse_status_name(expected));
    if (found != CSPARSE_OK && (!message[0] || !strstr(message, words)))
        fail_test(file, line, "%s said \"%s\", expected a message with \"%s\"", call, message,
                  words);
}

void check_equal(const char *file, int line, const char *what, int64_t found, int64_t expected)
{
    if (found != expected)
        fail_test(file, line, "%s is %" PRId64 ", expected %" PRId64, what, found, expected);
}

void check_bytes(const char *file, int line, const char *what, const void *found,
                 const void *expected, size_t size)
{
    if (size == 0 || memcmp(found, expected, size) == 0)
        return;
    const uint8_t *a = found, *b = expected;
    size_t i = 0;
    while (a[i] == b[i])
        i++;
    fail_test(file, line, "byte %zu of %zu in %s is %#x, expected %#x", i, size, what, a[i], b[i]);
}

void *test_new(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    assert_true(memory);
    return memory;
}

int case_step(void)
{
    const char *quick = getenv("CSPARSE_TEST_QUICK");
    return quick && strcmp(quick, "1") == 0 ? 5 : 1;
}
