/* Sockets with settings of their owner's. */
#include "tests/support/transports.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

TEST_SUITE(sockets);

static void do_nothing(int number)
{
    (void)number;
}

Test(sockets, their_own_timeouts_fire_under_a_repeating_signal)
{
    const struct timeval limit = {0, 50000}, often = {0, 2000};
    reference r = reference_random((recipe){.rows = 999, .cols = 999, .nnz = 1000000});
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *none;
    int ends[2];
    open_ends(BY_UNIX_SOCKET, ends);
    assert_equal(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit), 0);
    assert_equal(setsockopt(ends[1], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit), 0);
    assert_equal(sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, NULL), 0);
    assert_equal(setitimer(ITIMER_REAL, &(struct itimerval){often, often}, NULL), 0);
    const csparse_status received = csparse_recv(&none, ends[0], NULL);
    const csparse_status sent = csparse_send(matrix, ends[1], NULL);
    assert_equal(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL), 0);
    assert_equal(received, CSPARSE_TIMEOUT);
    assert_equal(sent, CSPARSE_TIMEOUT);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(sockets, tcp_holds_back_no_end_of_a_message)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    int ends[2], unsent, no_delay;
    socklen_t size = sizeof no_delay;
    open_ends(BY_TCP_SOCKET, ends);
    for (int i = 0; i < 5; i++) {
        /* The peer delays its acknowledgements, as it does in an exchange of requests and answers.
         */
        assert_equal(setsockopt(ends[0], IPPROTO_TCP, TCP_QUICKACK, &(int){0}, sizeof(int)), 0);
        assert_ok(csparse_send(matrix, ends[1], NULL));
        assert_equal(ioctl(ends[1], SIOCOUTQNSD, &unsent), 0);
        assert_equal(unsent, 0);
    }
    assert_equal(getsockopt(ends[1], IPPROTO_TCP, TCP_NODELAY, &no_delay, &size), 0);
    assert_equal(no_delay, 0);
    csparse_destroy(matrix);
    reference_free(&r);
}
