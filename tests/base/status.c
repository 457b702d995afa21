#include "src/base/status.h"

#include "src/base/memory.h"
#include "tests/support/check.h"

#include <pthread.h>

TEST_SUITE(status);

static void *fail_elsewhere(void *unused)
{
    message_set("theirs");
    return unused;
}

Test(status, each_thread_has_its_own_message)
{
    message_set("ours");
    pthread_t other;
    assert_equal(pthread_create(&other, NULL, fail_elsewhere, NULL), 0);
    assert_equal(pthread_join(other, NULL), 0);
    cr_assert_str_eq(csparse_last_error(), "ours");
}

Test(status, a_long_path_does_not_push_the_cause_out)
{
    message_set("the cause");
    assert_fails(fail_within(CSPARSE_CORRUPT, "%5000s", "path"), CSPARSE_CORRUPT, ": the cause");
}

Test(status, text_from_an_input_is_made_safe_to_show)
{
    const printable_text shown = printable("a\033[2J\0\xff", 7);
    cr_assert_str_eq(shown.text, "a?[2J??");
}

Test(status, numbers_outside_the_enums_are_unknown)
{
    cr_assert_str_eq(csparse_status_name((csparse_status)99), "unknown");
    cr_assert_str_eq(csparse_type_name((csparse_type)17), "unknown");
    assert_equal(csparse_type_size((csparse_type)17), 0);
}

Test(status, types_have_their_sizes)
{
    const size_t sizes[] = {0, 0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
    for (size_t type = 0; type < COUNT_OF(sizes); type++)
        assert_equal(csparse_type_size((csparse_type)type), sizes[type]);
}

Test(status, an_allocation_that_overflows_is_refused)
{
    assert_true(!memory_new(SIZE_MAX / 4 + 2, 4));
    assert_true(strstr(csparse_last_error(), "cannot allocate"));
}
