/* Suites and assertions. Every test file starts from here. */
#ifndef CSPARSE_TESTS_CHECK_H
#define CSPARSE_TESTS_CHECK_H

#include "src/base/compiler.h"

#include <csparse/csparse.h>

#include <criterion/criterion.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Declares a suite with a timeout, since Criterion applies one only where it is set. The name of a
 * suite that needs a GPU starts with "gpu". No test may set another timeout: Criterion's runner
 * leaks when they differ. */
#define TEST_SUITE(name) TestSuite(name, .timeout = 240)

/* Names the case that a loop is on. The assertions below show it when they fail. */
void set_case(const char *format, ...) PRINTF_LIKE(1);
const char *current_case(void);

/* Criterion reports every passed assertion to its runner, which is too slow for a long loop. These
 * reach it only on failure, and then end the test. */
_Noreturn void fail_test(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
void check_status(const char *file, int line, const char *call, csparse_status found,
                  csparse_status expected, const char *words);
void check_equal(const char *file, int line, const char *what, int64_t found, int64_t expected);
void check_bytes(const char *file, int line, const char *what, const void *found,
                 const void *expected, size_t size);

#define assert_true(condition)                                                                     \
    ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, "%s is false", #condition))

/* For integers and enumerators. */
#define assert_equal(found, expected)                                                              \
    check_equal(__FILE__, __LINE__, #found, (int64_t)(found), (int64_t)(expected))

#define assert_bytes(found, expected, size)                                                        \
    check_bytes(__FILE__, __LINE__, #found, found, expected, size)

#define assert_ok(call) check_status(__FILE__, __LINE__, #call, call, CSPARSE_OK, "")

/* The call gives `status`, and csparse_last_error() holds `words`, which may be "". */
#define assert_fails(call, status, words)                                                          \
    check_status(__FILE__, __LINE__, #call, call, status, words)

/* The step of a long loop over cases: 1, or 5 under CSPARSE_TEST_QUICK=1. */
int case_step(void);

/* Zeroed memory that is never NULL, for the caller to free. */
void *test_new(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
