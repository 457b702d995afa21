/* Hand-overs between honest peers. */
#include "src/matrix/dlpack_abi.h"
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

TEST_SUITE(share);
TEST_SUITE(gpu_share);

static csparse_matrix *shareable_from(const reference *r, csparse_place place)
{
    csparse_matrix *plain = matrix_from(r, csparse_host(NULL)), *shared;
    assert_ok(csparse_copy_shareable(&shared, plain, place));
    csparse_destroy(plain);
    return shared;
}

static csparse_matrix *pass(const csparse_matrix *matrix, csparse_place place)
{
    int ends[2];
    open_ends(BY_NONBLOCKING_SOCKET, ends);
    const csparse_write_options write = writing_from(place);
    const csparse_read_options read = reading_into(place);
    csparse_matrix *taken;
    assert_ok(csparse_hand_over(matrix, ends[1], &write));
    assert_ok(csparse_take_over(&taken, ends[0], &read));
    close(ends[0]);
    close(ends[1]);
    return taken;
}

static recipe varied(int number)
{
    static const int64_t sizes[][2] = {{30, 99}, {0, 0}, {16383, 16384}, {7, 0}, {300, 20000}};
    const int64_t *size = sizes[number % 5];
    const recipe how = {.rows = size[0], .cols = size[0], .nnz = size[1], .any_bits = true};
    return with_settings(with_storage(how, 13 * number % STORAGE_COUNT), number % SETTINGS_COUNT);
}

/* Here, then a program that holds each matrix, then another, and both have exited before the test
 * takes over the first. The sockets hold all that is under way. */
static void check_relays(csparse_place place, const char *where, const char *first_step)
{
    enum {
        COUNT = 32
    };
    int links[3][2];
    pid_t relays[2];
    for (int i = 0; i < 3; i++)
        open_ends(BY_UNIX_SOCKET, links[i]);
    for (int i = 0; i < 2; i++) {
        const char *arguments[] = {program_path("csparse_relay"), where, i ? "take" : first_step,
                                   NULL};
        relays[i] = start_program(arguments, links[i][0], links[i + 1][1]);
        close(links[i][0]);
        close(links[i + 1][1]);
    }
    reference expected[COUNT];
    for (int i = 0; i < COUNT; i++) {
        expected[i] = reference_random(varied(i));
        csparse_matrix *matrix = shareable_from(&expected[i], place);
        assert_ok(strcmp(first_step, "take") == 0 ? csparse_hand_over(matrix, links[0][1], NULL)
                                                  : csparse_send(matrix, links[0][1], NULL));
        csparse_destroy(matrix);
    }
    close(links[0][1]);
    assert_equal(wait_for(relays[0]), 0);
    assert_equal(wait_for(relays[1]), 0);

    const csparse_read_options options = reading_into(place);
    csparse_matrix *taken;
    for (int i = 0; i < COUNT; i++) {
        set_recipe_case(first_step, varied(i));
        assert_ok(csparse_take_over(&taken, links[2][0], &options));
        assert_equal(csparse_get_arrays(taken).place.memory, place.memory);
        assert_matches(taken, &expected[i]);
        csparse_destroy(taken);
        reference_free(&expected[i]);
    }
    assert_fails(csparse_take_over(&taken, links[2][0], &options), CSPARSE_END_OF_STREAM, "");
    close(links[2][0]);
}

Test(share, matrices_are_passed_on_and_outlive_their_senders)
{
    check_relays(csparse_host(NULL), "host", "take");
    check_relays(csparse_host(NULL), "host", "recv");
}

Test(gpu_share, matrices_are_passed_on)
{
    check_relays(require_gpu(), "gpu", "take");
}

Test(gpu_share, matrices_outlive_the_program_that_allocated_them)
{
    check_relays(require_gpu(), "gpu", "recv");
}

static void set_first_value(csparse_matrix *matrix, int way, double value)
{
    if (way == 0) {
        *(double *)csparse_mutable_values(matrix) = value;
    } else if (way == 1) {
        assert_ok(csparse_set_values_async(matrix, (double[]){value, 2, 3}, csparse_host(NULL)));
    } else {
        dl_versioned *tensor;
        assert_ok(csparse_to_dlpack(&tensor, matrix, CSPARSE_ARRAY_VALUES, NULL));
        *(double *)tensor->tensor.data = value;
        tensor->deleter(tensor);
    }
}

Test(share, a_write_is_private_and_reaches_later_hand_overs)
{
    const csparse_place host = csparse_host(NULL);
    reference before = reference_example(CSPARSE_CSR), after = reference_example(CSPARSE_CSR);
    *(double *)after.values = 7;
    for (int number = 0; number < 6; number++) {
        set_case("case %d", number);
        csparse_matrix *peers[3] = {shareable_from(&before, host)};
        peers[1] = pass(peers[0], host);
        peers[2] = pass(peers[0], host);
        const int writer = number % 2;
        set_first_value(peers[writer], number / 2, 7);
        for (int i = 0; i < 3; i++) {
            csparse_matrix *later = pass(peers[i], host);
            assert_matches(peers[i], i == writer ? &after : &before);
            assert_matches(later, i == writer ? &after : &before);
            csparse_destroy(later);
            csparse_destroy(peers[i]);
        }
    }
    reference_free(&before);
    reference_free(&after);
}

Test(share, the_present_settings_travel)
{
    reference r = reference_random((recipe){.rows = 9, .cols = 9, .nnz = 20});
    csparse_matrix *shared = shareable_from(&r, csparse_host(NULL));
    r.info.settings.kind = CSPARSE_SYMMETRIC;
    assert_ok(csparse_set_settings(shared, r.info.settings));
    csparse_matrix *taken = pass(shared, csparse_host(NULL));
    assert_matches(taken, &r);
    csparse_destroy(taken);
    csparse_destroy(shared);
    reference_free(&r);
}

Test(gpu_share, a_taken_matrix_computes_and_is_read_only)
{
    const csparse_place gpu = require_gpu();
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *shared = shareable_from(&r, gpu), *taken = pass(shared, gpu), *on_host;
    assert_true(!csparse_mutable_values(shared));
    assert_fails(csparse_set_values_async(taken, r.values, csparse_host(NULL)),
                 CSPARSE_BAD_ARGUMENT, "read-only");
    csparse_destroy(shared);

    void *x = place_upload(gpu, (double[]){1, 10, 100}, 24),
         *y = place_upload(gpu, (double[2]){0}, 16);
    assert_ok(csparse_spmv(CSPARSE_OP_N, &(double){1}, taken,
                           csparse_vector(CSPARSE_F64, x, 3, gpu), &(double){0},
                           csparse_vector(CSPARSE_F64, y, 2, gpu), gpu.stream));
    void *found = place_download(gpu, y, 16);
    assert_bytes(found, ((double[]){201, 30}), 16);
    assert_ok(csparse_copy_shareable(&on_host, taken, csparse_host(gpu.stream)));
    assert_matches(on_host, &r);
    free(found);
    place_free(gpu, x);
    place_free(gpu, y);
    csparse_destroy(on_host);
    csparse_destroy(taken);
    reference_free(&r);
}

Test(share, wrong_descriptors_calls_and_options_are_named)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *taken;
    int ends[2];
    open_ends(BY_PIPE, ends);
    assert_fails(csparse_hand_over(matrix, ends[1], NULL), CSPARSE_BAD_ARGUMENT, "not a socket");
    assert_fails(csparse_take_over(&taken, ends[0], NULL), CSPARSE_BAD_ARGUMENT, "not a socket");
    open_ends(BY_TCP_SOCKET, ends);
    assert_fails(csparse_hand_over(matrix, ends[1], NULL), CSPARSE_BAD_ARGUMENT, "network socket");
    assert_fails(csparse_take_over(&taken, ends[0], NULL), CSPARSE_BAD_ARGUMENT, "network socket");
    assert_fails(csparse_hand_over(matrix, -1, NULL), CSPARSE_BAD_ARGUMENT, "not open");

    open_ends(BY_UNIX_SOCKET, ends);
    csparse_write_options write = CSPARSE_WRITE_OPTIONS_INIT;
    write.values_only = 1;
    assert_fails(csparse_hand_over(matrix, ends[1], &write), CSPARSE_BAD_ARGUMENT, "values_only");
    csparse_read_options read = CSPARSE_READ_OPTIONS_INIT;
    read.layout = CSPARSE_CSC;
    assert_fails(csparse_take_over(&taken, ends[0], &read), CSPARSE_BAD_ARGUMENT, "conversion");
    read = (csparse_read_options){.size = sizeof read, .max_bytes = 10};
    assert_ok(csparse_hand_over(matrix, ends[1], NULL));
    assert_fails(csparse_take_over(&taken, ends[0], &read), CSPARSE_OVER_LIMIT, "max_bytes");
    assert_ok(csparse_hand_over(matrix, ends[1], NULL));
    assert_fails(csparse_recv(&taken, ends[0], NULL), CSPARSE_UNSUPPORTED, "csparse_take_over");

    open_ends(BY_UNIX_SOCKET, ends);
    assert_ok(csparse_send(matrix, ends[1], NULL));
    assert_fails(csparse_take_over(&taken, ends[0], NULL), CSPARSE_UNSUPPORTED, "csparse_recv");
    close(ends[0]);
    assert_fails(csparse_hand_over(matrix, ends[1], NULL), CSPARSE_IO_ERROR, "cannot write");
    csparse_destroy(matrix);
    reference_free(&r);
}

static void ignore(int number)
{
    (void)number;
}

Test(share, signals_do_not_end_a_wait_and_a_timeout_does)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *shared = shareable_from(&r, csparse_host(NULL)), *taken;
    assert_equal(sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL), 0);
    assert_equal(setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL), 0);
    for (int blocking = 0; blocking < 2; blocking++) {
        int ends[2];
        open_ends(blocking ? BY_UNIX_SOCKET : BY_NONBLOCKING_SOCKET, ends);
        const csparse_read_options read = {.size = sizeof read, .timeout_ms = 20};
        const csparse_write_options write = {.size = sizeof write, .timeout_ms = 20};
        assert_fails(csparse_take_over(&taken, ends[0], &read), CSPARSE_TIMEOUT, "sent nothing");
        static const char filler[4096];
        while (send(ends[1], filler, sizeof filler, MSG_DONTWAIT) > 0)
            continue;
        assert_fails(csparse_hand_over(shared, ends[1], &write), CSPARSE_TIMEOUT, "took nothing");
    }
    assert_equal(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL), 0);
    csparse_destroy(shared);
    reference_free(&r);
}
