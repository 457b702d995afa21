#include "serialize/transport/channel.h"

#include "src/base/arithmetic.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

csparse_status channel_init(channel *out, int fd, int64_t timeout_ms)
{
    struct stat about;
    *out = (channel){.fd = fd, .timeout_ms = timeout_ms};
    if (fstat(fd, &about) != 0)
        return errno == EBADF ? fail(CSPARSE_BAD_ARGUMENT, "descriptor %d is not open", fd)
                              : fail_errno(errno, "cannot inspect descriptor %d", fd);
    out->is_socket = S_ISSOCK(about.st_mode);
    out->is_file = S_ISREG(about.st_mode) || S_ISBLK(about.st_mode);
    const int flags = out->is_file ? 0 : fcntl(fd, F_GETFL);
    if (flags < 0)
        return fail_errno(errno, "cannot inspect descriptor %d", fd);
    out->is_blocking = !(flags & O_NONBLOCK);
    out->must_poll = timeout_ms > 0 && out->is_blocking && !out->is_socket && !out->is_file;
    int type = SOCK_STREAM;
    socklen_t size = sizeof type;
    if (out->is_socket && getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) == 0 &&
        type != SOCK_STREAM)
        return fail(CSPARSE_BAD_ARGUMENT, "descriptor %d is not a stream socket", fd);
    return CSPARSE_OK;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A hang-up or an error also ends the wait; the next read or write then reports it. */
static csparse_status wait_until_ready(const channel *on, short event)
{
    const int64_t start = now_ms();
    for (;;) {
        const int64_t left = max_i64(on->timeout_ms - (now_ms() - start), 0);
        struct pollfd watch = {on->fd, event, 0};
        const int ready = poll(&watch, 1, on->timeout_ms ? (int)min_i64(left, INT_MAX) : -1);
        if (ready > 0)
            return CSPARSE_OK;
        if (ready < 0 && errno != EINTR)
            return fail_errno(errno, "cannot wait for descriptor %d", on->fd);
        if (on->timeout_ms && left == 0)
            return fail(CSPARSE_TIMEOUT, "the peer %s nothing for %" PRId64 " ms",
                        event == POLLIN ? "sent" : "took", on->timeout_ms);
    }
}

/* A signal starts SO_RCVTIMEO or SO_SNDTIMEO afresh, so one that repeats would put it off for good.
 */
static csparse_status wait_out_own_timeout(const channel *on, short event)
{
    struct timeval own;
    socklen_t size = sizeof own;
    if (getsockopt(on->fd, SOL_SOCKET, event == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &own, &size))
        return fail_errno(errno, "cannot inspect descriptor %d", on->fd);
    channel timed = *on;
    timed.timeout_ms =
        add_saturated(multiply_saturated(own.tv_sec, 1000), divide_up(own.tv_usec, 1000));
    return timed.timeout_ms ? wait_until_ready(&timed, event) : CSPARSE_OK;
}

/* After a failed read or write: CSPARSE_OK if it should be tried again. */
static csparse_status recover(const channel *on, short event)
{
    if (errno == EINTR)
        return on->is_socket && on->is_blocking && !on->timeout_ms ? wait_out_own_timeout(on, event)
                                                                   : CSPARSE_OK;
    if (errno != EAGAIN)
        return fail_errno(errno, "cannot %s", event == POLLIN ? "read" : "write");
    if (on->is_blocking && !on->timeout_ms)
        return fail(CSPARSE_TIMEOUT, "the socket's own timeout passed");
    return wait_until_ready(on, event);
}

static ssize_t read_some(const channel *from, void *to, size_t size)
{
    const int flags = from->timeout_ms ? MSG_DONTWAIT : 0;
    if (from->passed)
        return rights_receive(from->passed, from->fd, to, size, flags);
    return from->is_socket && flags ? recv(from->fd, to, size, flags) : read(from->fd, to, size);
}

static ssize_t write_some(const channel *to, const void *bytes, size_t size)
{
    const int flags = MSG_NOSIGNAL | (to->timeout_ms ? MSG_DONTWAIT : 0);
    if (to->passed)
        return rights_send(to->passed, to->fd, bytes, size, flags);
    return to->is_socket ? send(to->fd, bytes, size, flags) : write(to->fd, bytes, size);
}

csparse_status channel_read(const channel *from, void *to, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        if (from->must_poll)
            TRY(wait_until_ready(from, POLLIN));
        const ssize_t count = read_some(from, (char *)to + *got, size - *got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else
            TRY(recover(from, POLLIN));
    }
    return CSPARSE_OK;
}

static csparse_status write_all(const channel *to, const char *bytes, size_t size)
{
    while (size > 0) {
        if (to->must_poll)
            TRY(wait_until_ready(to, POLLOUT));
        /* A pipe that polls writable is only sure to take PIPE_BUF bytes without blocking. */
        const size_t most = to->must_poll ? min_size(size, PIPE_BUF) : size;
        const ssize_t count = write_some(to, bytes, most);
        if (count == 0)
            return fail(CSPARSE_IO_ERROR, "cannot write: the descriptor takes no more");
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
        } else {
            TRY(recover(to, POLLOUT));
        }
    }
    return CSPARSE_OK;
}

/* Only sockets have MSG_NOSIGNAL. Elsewhere a failed write also raises a signal that kills: SIGPIPE
 * for a closed pipe, SIGXFSZ past the file size limit. So the signal is blocked on this thread, and
 * taken back if the write raised it. */
csparse_status channel_write(const channel *to, const void *bytes, size_t size)
{
    if (to->is_socket)
        return write_all(to, bytes, size);
    const int number = to->is_file ? SIGXFSZ : SIGPIPE;
    sigset_t signal, before, pending;
    sigemptyset(&signal);
    sigaddset(&signal, number);
    pthread_sigmask(SIG_BLOCK, &signal, &before);
    const bool was_pending =
        sigismember(&before, number) && sigpending(&pending) == 0 && sigismember(&pending, number);
    const csparse_status status = write_all(to, bytes, size);
    if (status != CSPARSE_OK && !was_pending)
        (void)sigtimedwait(&signal, NULL, &(struct timespec){0, 0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

/* Nagle's algorithm holds a short last segment until the one before it is acknowledged, which the
 * peer delays by 40 ms. Setting TCP_NODELAY sends what is held. */
csparse_status channel_push(const channel *to)
{
    const int on = 1;
    int was = 0;
    socklen_t size = sizeof was;
    if (!to->is_socket || getsockopt(to->fd, IPPROTO_TCP, TCP_NODELAY, &was, &size) != 0 || was ||
        setsockopt(to->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0)
        return CSPARSE_OK;
    return setsockopt(to->fd, IPPROTO_TCP, TCP_NODELAY, &was, sizeof was) == 0
               ? CSPARSE_OK
               : fail_errno(errno, "cannot restore TCP_NODELAY");
}

int channel_named_fd(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char folder[] = "/dev/fd/";
    for (size_t fd = 0; fd < COUNT_OF(standard); fd++)
        if (strcmp(path, standard[fd]) == 0)
            return (int)fd;
    if (strncmp(path, folder, sizeof folder - 1) != 0)
        return -1;
    const char *digits = path + sizeof folder - 1;
    char *end;
    const long fd = strtol(digits, &end, 10);
    return *digits >= '0' && *digits <= '9' && *end == '\0' && fd <= INT_MAX ? (int)fd : -1;
}
