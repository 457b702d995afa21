/* The caller's buffers and callbacks. */
#include "tests/support/transports.h"

#include <msgpack.h>

TEST_SUITE(buffers);

static reference stored;
static csparse_matrix *matrix;
static blob message;

static void prepare(int64_t nnz)
{
    stored = reference_random((recipe){.rows = 7, .cols = 9, .nnz = nnz, .any_bits = true});
    matrix = matrix_from(&stored, csparse_host(NULL));
    message = message_of(matrix, NULL);
}

static void assert_stored(csparse_matrix *arrived)
{
    assert_matches(arrived, &stored);
    csparse_destroy(arrived);
}

Test(buffers, every_alignment_works_and_the_matrix_keeps_no_pointer_into_the_bytes)
{
    prepare(70001);
    for (size_t shift = 0; shift < 17; shift++) {
        uint8_t *buffer = test_new(message.size + shift, 1);
        size_t size;
        assert_ok(csparse_serialize_into(matrix, buffer + shift, message.size, &size, NULL));
        assert_bytes(buffer + shift, message.data, message.size);
        csparse_matrix *arrived;
        assert_ok(csparse_deserialize(&arrived, buffer + shift, size, NULL));
        explicit_bzero(buffer, message.size + shift);
        assert_stored(arrived);
        free(buffer);
    }
}

Test(buffers, a_short_buffer_is_not_overrun_and_tells_what_is_needed)
{
    prepare(20);
    uint8_t *buffer = test_new(message.size, 1), *zeros = test_new(message.size, 1);
    for (size_t capacity = 0; capacity < message.size; capacity++) {
        size_t size = 0;
        assert_fails(csparse_serialize_into(matrix, buffer, capacity, &size, NULL),
                     CSPARSE_OVER_LIMIT, "");
        assert_equal(size, message.size);
        assert_bytes(buffer + capacity, zeros, message.size - capacity);
    }
    free(buffer);
    free(zeros);
}

Test(buffers, a_message_must_fill_the_buffer)
{
    prepare(20);
    blob_append(&message, "", 1);
    csparse_matrix *none;
    assert_fails(read_message(&none, message, BY_MEMORY, NULL), CSPARSE_CORRUPT, "");
}

Test(buffers, a_matrix_sits_among_the_objects_of_a_users_packer)
{
    prepare(600000);
    msgpack_sbuffer buffer;
    msgpack_packer packer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    assert_equal(msgpack_pack_int(&packer, 41), 0);
    assert_ok(csparse_write(matrix, packer.callback, packer.data, NULL));
    assert_equal(msgpack_pack_int(&packer, 42), 0);

    msgpack_unpacked object;
    msgpack_unpacked_init(&object);
    for (size_t at = 0; at < buffer.size;)
        assert_equal(msgpack_unpack_next(&object, buffer.data, buffer.size, &at),
                     MSGPACK_UNPACK_SUCCESS);
    assert_true(object.data.type == MSGPACK_OBJECT_POSITIVE_INTEGER && object.data.via.u64 == 42);
    msgpack_unpacked_destroy(&object);

    blob_reader reader = {{(uint8_t *)buffer.data, buffer.size}, 1, SIZE_MAX};
    csparse_matrix *arrived;
    assert_ok(csparse_read(&arrived, read_from_blob, &reader, NULL));
    assert_stored(arrived);
    assert_equal(reader.position, buffer.size - 1);
    msgpack_sbuffer_destroy(&buffer);
}

/* Callbacks that fail after some calls, and note any call that they should not have had. */
typedef struct countdown {
    int left;
    pthread_t caller;
    bool misused;
    blob_reader reader;
} countdown;

static bool runs_out(countdown *c)
{
    c->misused |= c->left < 0 || !pthread_equal(c->caller, pthread_self());
    return c->left-- <= 0;
}

static int write_until_out(void *context, const char *bytes, size_t size)
{
    (void)bytes, (void)size;
    return runs_out(context);
}

static int64_t read_until_out(void *context, char *bytes, size_t size)
{
    countdown *c = context;
    return runs_out(c) ? -1 : read_from_blob(&c->reader, bytes, size);
}

Test(buffers, a_callback_that_fails_at_any_call_is_not_called_again)
{
    prepare(600000);
    for (int reading = 0; reading < 2; reading++) {
        csparse_status status = CSPARSE_IO_ERROR;
        for (int calls = 0; status != CSPARSE_OK; calls++) {
            set_case("%s, call %d", reading ? "read" : "write", calls);
            countdown c = {calls, pthread_self(), false, {message, 0, SIZE_MAX}};
            csparse_matrix *arrived = NULL;
            status = reading ? csparse_read(&arrived, read_until_out, &c, NULL)
                             : csparse_write(matrix, write_until_out, &c, NULL);
            assert_fails(status, c.left < 0 ? CSPARSE_IO_ERROR : CSPARSE_OK, "");
            assert_true(!c.misused);
            csparse_destroy(arrived);
        }
    }
}

Test(buffers, a_small_matrix_takes_one_write)
{
    prepare(9);
    countdown c = {.left = 1, .caller = pthread_self()};
    assert_ok(csparse_write(matrix, write_until_out, &c, NULL));
    assert_equal(c.left, 0);
}
