/* Each allocation and each thread of a call is refused in turn. The linker sends the library's own
 * requests through this file; a sanitizer build then shows that no failure leaks. */
#include "tests/codec/samples.h"

#include <errno.h>
#include <stdatomic.h>

TEST_SUITE(exhaustion);

/* The request that takes this from 1 to 0 is refused. */
static atomic_long countdown;

/* The most bytes that one request has asked for, while there is one thread. */
static atomic_size_t largest;

static bool refused(size_t bytes)
{
    if (bytes > largest)
        largest = bytes;
    return countdown > 0 && --countdown == 0;
}

#define WRAP(result, name, refusal, bytes, parameters, arguments)                                  \
    result real_##name parameters __asm__("__real_" #name);                                        \
    result wrap_##name parameters __asm__("__wrap_" #name);                                        \
    result wrap_##name parameters                                                                  \
    {                                                                                              \
        return refused(bytes) ? (refusal) : real_##name arguments;                                 \
    }

WRAP(void *, malloc, NULL, size, (size_t size), (size))
WRAP(void *, calloc, NULL, (count * size), (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, size, (void *block, size_t size), (block, size))
WRAP(int, posix_memalign, ENOMEM, size, (void **out, size_t align, size_t size), (out, align, size))
WRAP(int, pthread_create, EAGAIN, 0,
     (pthread_t * out, const pthread_attr_t *how, void *(*run)(void *), void *argument),
     (out, how, run, argument))

typedef enum call {
    COPY,
    SERIALIZE,
    DESERIALIZE,
    SAVE,
    LOAD,
    READ,
    CALL_COUNT
} call;

static void check_call(call which, const reference *r, csparse_compression mode)
{
    csparse_matrix *matrix = matrix_from(r, csparse_host(NULL));
    const blob message = compressed_message(r, mode);
    const char *path = temp_path("a.csp");
    write_file(path, message.data, message.size);
    csparse_write_options write = compressing(mode, csparse_host(NULL));
    csparse_read_options read = CSPARSE_READ_OPTIONS_INIT;
    write.threads = read.threads = 3;

    int failures = 0;
    for (long request = 1, unspent = 0; unspent <= 0; request++) {
        set_case("call %d, mode %d, nnz %" PRId64 ", request %ld", which, mode, r->info.nnz,
                 request);
        csparse_matrix *made = NULL;
        void *bytes = NULL;
        size_t size = 0;
        blob_reader reader = {message, 0, SIZE_MAX};
        countdown = request;
        const csparse_status status =
            which == COPY          ? csparse_copy(&made, matrix, read.place)
            : which == SERIALIZE   ? csparse_serialize(matrix, &bytes, &size, &write)
            : which == DESERIALIZE ? csparse_deserialize(&made, message.data, message.size, &read)
            : which == SAVE        ? csparse_save(matrix, path, &write)
            : which == LOAD        ? csparse_load(&made, path, &read)
                                   : csparse_read(&made, read_from_blob, &reader, &read);
        unspent = atomic_exchange(&countdown, 0);
        if (status != CSPARSE_OK) {
            assert_fails(status, CSPARSE_OUT_OF_MEMORY, "");
            assert_true(!made && !bytes && unspent <= 0);
            failures++;
        } else if (which == SERIALIZE) {
            assert_equal(size, message.size);
            assert_bytes(bytes, message.data, size);
        } else if (which != SAVE) {
            assert_matches(made, r);
        }
        if (which == SAVE)
            assert_ok(csparse_verify(path, NULL));
        csparse_destroy(made);
        csparse_free(bytes);
    }
    assert_true(failures > 0);
    assert_equal(count_temp_files(), 1);
    free(message.data);
    csparse_destroy(matrix);
}

Test(exhaustion, a_call_without_memory_or_threads_fails_cleanly_or_gives_the_right_answer)
{
    const int64_t sizes[] = {9, 600000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        reference r = reference_random((recipe){.rows = 99, .cols = 99, .nnz = sizes[i]});
        for (call which = COPY; which < CALL_COUNT; which++)
            check_call(which, &r, CSPARSE_COMPRESS_NONE);
        for (call which = SERIALIZE; which < CALL_COUNT; which++)
            check_call(which, &r, CSPARSE_COMPRESS_FAST);
        reference_free(&r);
    }
    reference r = reference_random((recipe){.rows = 99, .cols = 99, .nnz = 3000});
    for (call which = SERIALIZE; which < CALL_COUNT; which++)
        check_call(which, &r, CSPARSE_COMPRESS_SMALL);
    reference_free(&r);
}

Test(exhaustion, a_tiny_message_that_expands_past_the_limit_is_refused_before_memory_is_taken)
{
    reference r = reference_random((recipe){.rows = 4000000, .cols = 1});
    csparse_read_options read = CSPARSE_READ_OPTIONS_INIT;
    read.threads = 1;
    const blob message = compressed_message(&r, CSPARSE_COMPRESS_FAST);
    const size_t needed = reference_sizes(&r).offsets;
    assert_true(message.size * 1000 < needed);
    for (transport way = BY_MEMORY; way <= BY_CALLBACKS; way++) {
        csparse_matrix *matrix;
        read.max_bytes = (int64_t)needed - 1;
        largest = 0;
        assert_fails(read_message(&matrix, message, way, &read), CSPARSE_OVER_LIMIT, "max_bytes");
        assert_true(largest < needed / 100);
        read.max_bytes++;
        assert_ok(read_message(&matrix, message, way, &read));
        assert_true(largest >= needed);
        assert_matches(matrix, &r);
        csparse_destroy(matrix);
    }
    free(message.data);
    reference_free(&r);
}
