/* Telling from the bytes so far whether a message is whole. */
#include "tests/support/forge.h"
#include "tests/support/problem.h"

TEST_SUITE(measure);

/* Gives the bytes as a careful receiver would: never more than the extent asks for. */
static csparse_status measure_exactly(csparse_extent *extent, blob bytes,
                                      const csparse_read_options *options)
{
    csparse_status status = CSPARSE_OK;
    for (*extent = (csparse_extent){0}; !status && !extent->complete;) {
        assert_true(extent->length <= (int64_t)bytes.size);
        status = csparse_measure_message(extent, bytes.data, (size_t)extent->length, options);
    }
    return status;
}

Test(measure, a_message_is_complete_at_its_last_byte_and_no_sooner)
{
    problem p = problem_new(9, 30);
    blob messages[] = {
        problem_message(&p, CSPARSE_COMPRESS_NONE), problem_message(&p, CSPARSE_COMPRESS_SMALL),
        forge(&p.A, (forgery){.chunk = 7, .align = 512, .filler = "{is:note optional:true}"})};
    for (blob *message = messages; message < messages + COUNT_OF(messages); message++) {
        const size_t length = message->size;
        blob_append(message, "the next one", 12);
        csparse_extent trickled = {0}, exact;
        for (size_t size = 0; size <= message->size; size++) {
            set_case("%zu of %zu bytes", size, length);
            csparse_extent at_once = {0};
            void *moved = memcpy(test_new(size, 1), message->data, size);
            assert_ok(csparse_measure_message(&trickled, moved, size, NULL));
            assert_ok(csparse_measure_message(&at_once, moved, size, NULL));
            assert_equal(trickled.complete, size >= length);
            assert_true(trickled.length <= (int64_t)length &&
                        (trickled.length > (int64_t)size || size >= length));
            assert_true(at_once.complete == trickled.complete && at_once.length == trickled.length);
            free(moved);
        }
        assert_equal(trickled.length, length);
        assert_ok(csparse_measure_message(&trickled, message->data, 12, NULL)); /* it starts anew */
        assert_true(!trickled.complete && trickled.length == 31);
        assert_ok(measure_exactly(&exact, (blob){message->data, length}, NULL));
        free(message->data);
    }
    problem_free(&p);
}

Test(measure, bytes_that_were_passed_are_not_looked_at_again)
{
    problem p = problem_new(9, 30);
    const blob message = problem_message(&p, CSPARSE_COMPRESS_NONE);
    csparse_extent extent = {0};
    assert_ok(csparse_measure_message(&extent, message.data, message.size - 100, NULL));
    memset(message.data, 0, message.size / 2);
    assert_ok(csparse_measure_message(&extent, message.data, message.size, NULL));
    assert_true(extent.complete && extent.length == (int64_t)message.size);
    free(message.data);
    problem_free(&p);
}

Test(measure, damage_never_makes_it_wait_for_bytes_that_will_not_come)
{
    problem p = problem_new(4, 6);
    const blob message = problem_message(&p, CSPARSE_COMPRESS_NONE);
    for (size_t at = 0; at < message.size; at++) {
        set_case("byte %zu", at);
        csparse_extent extent;
        message.data[at] ^= 0x40;
        if (measure_exactly(&extent, message, NULL) == CSPARSE_OK)
            assert_true(at > 30 && extent.length == (int64_t)message.size);
        message.data[at] ^= 0x40;
    }
    csparse_extent extent = {0};
    assert_fails(csparse_measure_message(&extent, "G", 1, NULL), CSPARSE_WRONG_FORMAT, "\"G\"");
    memset(&extent, 1, sizeof extent);
    assert_fails(csparse_measure_message(&extent, NULL, 0, NULL), CSPARSE_BAD_ARGUMENT, "all zero");
    free(message.data);
    problem_free(&p);
}

Test(measure, a_passed_limit_is_reported_before_the_payload_comes)
{
    problem p = problem_new(100, 10000);
    const blob message = problem_message(&p, CSPARSE_COMPRESS_NONE), start = {message.data, 300};
    const uint64_t size = sizeof(csparse_read_options);
    csparse_extent extent;
    assert_fails(
        measure_exactly(&extent, start, &(csparse_read_options){size, .max_bytes = 100000}),
        CSPARSE_OVER_LIMIT, "max_bytes");
    assert_fails(
        measure_exactly(&extent, start, &(csparse_read_options){size, .max_dimension = 99}),
        CSPARSE_OVER_LIMIT, "max_dimension");
    assert_fails(measure_exactly(&extent, (blob){message.data, 31},
                                 &(csparse_read_options){size, .max_record_bytes = 20}),
                 CSPARSE_OVER_LIMIT, "max_record_bytes");
    assert_fails(measure_exactly(&extent, message, &(csparse_read_options){size, .max_entries = 2}),
                 CSPARSE_OVER_LIMIT, "max_entries");
    assert_fails(measure_exactly(&extent, (blob){message.data, 130000},
                                 &(csparse_read_options){size, .max_bytes = 130000}),
                 CSPARSE_OVER_LIMIT, "the message's bytes");
    assert_ok(measure_exactly(&extent, message,
                              &(csparse_read_options){size, .max_bytes = (int64_t)message.size}));
    free(message.data);
    problem_free(&p);
}
