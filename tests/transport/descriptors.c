#include "tests/support/transports.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

TEST_SUITE(descriptors);

/* More than any pipe or socket holds. */
static const recipe large = {.rows = 999, .cols = 999, .nnz = 2000000};
static const recipe small = {.rows = 4, .cols = 5, .nnz = 7};

static void assert_receives(int fd, const csparse_read_options *options, const reference *r)
{
    csparse_matrix *matrix;
    assert_ok(csparse_recv(&matrix, fd, options));
    assert_matches(matrix, r);
    csparse_destroy(matrix);
}

static void check_back_to_back(recipe how, int repeats)
{
    reference r = reference_random(how);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *none;
    for (transport way = BY_PIPE; way < TRANSPORT_COUNT; way++) {
        set_case("%s", transport_name(way));
        int ends[2];
        open_ends(way, ends);
        sender job = {.matrix = matrix, .fd = ends[1], .repeats = repeats};
        start_sender(&job);
        for (int i = 0; i < repeats; i++)
            assert_receives(ends[0], NULL, &r);
        assert_fails(csparse_recv(&none, ends[0], NULL), CSPARSE_END_OF_STREAM, "");
        assert_ok(finish_sender(&job));
        assert_equal(!!(fcntl(ends[0], F_GETFL) & O_NONBLOCK), way >= BY_NONBLOCKING_PIPE);
        assert_equal(close(ends[0]), 0);
    }
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(descriptors, matrices_follow_one_another_until_a_clean_end)
{
    check_back_to_back(small, 300);
    check_back_to_back(large, 2);
}

Test(descriptors, a_receive_takes_not_a_byte_more)
{
    reference r = reference_random(small);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    for (transport way = BY_PIPE; way <= TRANSPORT_COUNT; way++) {
        int ends[2];
        if (way < TRANSPORT_COUNT) {
            open_ends(way, ends);
        } else {
            ends[1] = open(temp_path("log"), O_WRONLY | O_CREAT, 0600);
            ends[0] = open(temp_path("log"), O_RDONLY);
        }
        char path[32], word[8] = "";
        assert_ok(csparse_send(matrix, ends[1], NULL));
        snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
        assert_ok(csparse_save(matrix, path, NULL));
        assert_equal(write(ends[1], "rest", 4), 4);
        assert_equal(close(ends[1]), 0);
        assert_receives(ends[0], NULL, &r);
        assert_receives(ends[0], NULL, &r);
        assert_equal(read(ends[0], word, sizeof word - 1), 4);
        cr_assert_str_eq(word, "rest");
        close(ends[0]);
    }
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(descriptors, a_silent_peer_times_out_and_an_untouched_stream_may_be_tried_again)
{
    reference r = reference_random(small);
    const blob message = message_of_reference(&r);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.timeout_ms = 20;
    for (transport way = BY_PIPE; way < TRANSPORT_COUNT; way++) {
        set_case("%s", transport_name(way));
        int ends[2];
        open_ends(way, ends);
        csparse_matrix *none;
        assert_fails(csparse_recv(&none, ends[0], &options), CSPARSE_TIMEOUT, "");
        assert_equal(write(ends[1], message.data, message.size), message.size);
        assert_receives(ends[0], NULL, &r);
        assert_equal(write(ends[1], message.data, message.size / 2), message.size / 2);
        assert_fails(csparse_recv(&none, ends[0], &options), CSPARSE_TIMEOUT, "");
        close(ends[0]);
        close(ends[1]);
    }
    free(message.data);
    reference_free(&r);
}

Test(descriptors, a_peer_that_stops_reading_times_out_and_one_that_closes_raises_no_signal)
{
    assert_true(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    reference r = reference_random(large);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.timeout_ms = 20;
    for (transport way = BY_PIPE; way < TRANSPORT_COUNT; way++) {
        set_case("%s", transport_name(way));
        int ends[2];
        open_ends(way, ends);
        assert_fails(csparse_send(matrix, ends[1], &options), CSPARSE_TIMEOUT, "");
        close(ends[0]);
        /* TCP reports the reset first, and the broken pipe after it. */
        for (int i = 0; i < 2; i++)
            assert_fails(csparse_send(matrix, ends[1], NULL), CSPARSE_IO_ERROR, "");
        close(ends[1]);
    }
    sigset_t blocked;
    assert_equal(pthread_sigmask(SIG_BLOCK, NULL, &blocked), 0);
    assert_true(!sigismember(&blocked, SIGPIPE) && signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    csparse_destroy(matrix);
    reference_free(&r);
}

typedef struct trickle {
    blob message;
    int fd;
} trickle;

static void *write_byte_by_byte(void *argument)
{
    const trickle *t = argument;
    for (size_t i = 0; i < t->message.size && write(t->fd, t->message.data + i, 1) == 1; i++)
        usleep(20);
    close(t->fd);
    return NULL;
}

Test(descriptors, a_message_may_come_byte_by_byte_but_not_in_part)
{
    reference r = reference_random(small);
    const blob message = message_of_reference(&r);
    for (transport way = BY_PIPE; way < TRANSPORT_COUNT; way++)
        for (size_t missing = 0; missing < 2; missing++) {
            set_case("%s", transport_name(way));
            int ends[2];
            open_ends(way, ends);
            assert_equal(fcntl(ends[1], F_SETFL, 0), 0);
            trickle t = {{message.data, message.size - missing}, ends[1]};
            pthread_t thread;
            assert_equal(pthread_create(&thread, NULL, write_byte_by_byte, &t), 0);
            csparse_matrix *none;
            if (missing)
                assert_fails(csparse_recv(&none, ends[0], NULL), CSPARSE_TRUNCATED, "");
            else
                assert_receives(ends[0], NULL, &r);
            assert_equal(pthread_join(thread, NULL), 0);
            close(ends[0]);
        }
    free(message.data);
    reference_free(&r);
}

static void ignore(int number)
{
    (void)number;
}

typedef struct pest {
    pthread_t target, thread;
    _Atomic bool stop;
} pest;

static void *pester(void *argument)
{
    pest *p = argument;
    while (!p->stop) {
        pthread_kill(p->target, SIGUSR1);
        usleep(100);
    }
    return NULL;
}

static void *relay_after_a_pause(void *argument)
{
    const int *ends = argument;
    csparse_matrix *matrix;
    usleep(10000);
    if (csparse_recv(&matrix, ends[0], NULL) == CSPARSE_OK) {
        usleep(10000);
        csparse_send(matrix, ends[1], NULL);
    }
    csparse_destroy(matrix);
    close(ends[0]);
    close(ends[1]);
    return NULL;
}

Test(descriptors, signals_neither_break_a_transfer_nor_put_off_a_timeout)
{
    assert_equal(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL), 0);
    reference r = reference_random(large);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *arrived;
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.timeout_ms = 30;
    for (transport way = BY_PIPE; way < TRANSPORT_COUNT; way++) {
        set_case("%s", transport_name(way));
        int out[2], back[2];
        open_ends(way, out);
        open_ends(way, back);
        int relay_ends[] = {out[0], back[1]};
        pthread_t relay;
        pest p = {.target = pthread_self()};
        assert_equal(pthread_create(&relay, NULL, relay_after_a_pause, relay_ends), 0);
        assert_equal(pthread_create(&p.thread, NULL, pester, &p), 0);
        const csparse_status waited = csparse_recv(&arrived, back[0], &options);
        const csparse_status sent = csparse_send(matrix, out[1], NULL);
        close(out[1]);
        const csparse_status received = csparse_recv(&arrived, back[0], NULL);
        close(back[0]);
        p.stop = true;
        assert_equal(pthread_join(p.thread, NULL), 0);
        assert_equal(pthread_join(relay, NULL), 0);
        assert_equal(waited, CSPARSE_TIMEOUT);
        assert_ok(sent);
        assert_ok(received);
        assert_matches(arrived, &r);
        csparse_destroy(arrived);
    }
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(descriptors, the_wrong_end_or_no_descriptor_is_refused)
{
    reference r = reference_random(small);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *none;
    int ends[2];
    open_ends(BY_PIPE, ends);
    assert_fails(csparse_send(matrix, ends[0], NULL), CSPARSE_IO_ERROR, "Bad file descriptor");
    assert_fails(csparse_recv(&none, ends[1], NULL), CSPARSE_IO_ERROR, "Bad file descriptor");
    assert_fails(csparse_send(matrix, -1, NULL), CSPARSE_BAD_ARGUMENT, "-1");
    assert_fails(csparse_recv(&none, -1, NULL), CSPARSE_BAD_ARGUMENT, "-1");
    csparse_destroy(matrix);
    reference_free(&r);
}
