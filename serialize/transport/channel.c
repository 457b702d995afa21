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

csparse_status channel_init(channel *out, int fd, int64_t timeout_ms, meter *progress)
{
    struct stat about;
    *out = (channel){.fd = fd, .timeout_ms = timeout_ms, .meter = progress};
    if (fstat(fd, &about) != 0)
        return errno == EBADF ? fail(CSPARSE_BAD_ARGUMENT, "descriptor %d is not open", fd)
                              : fail_errno(errno, "cannot inspect descriptor %d", fd);
    out->is_socket = S_ISSOCK(about.st_mode);
    out->is_file = S_ISREG(about.st_mode) || S_ISBLK(about.st_mode);
    const int flags = out->is_file ? 0 : fcntl(fd, F_GETFL);
    if (flags < 0)
        return fail_errno(errno, "cannot inspect descriptor %d", fd);
    out->is_blocking = !(flags & O_NONBLOCK);
    int type = SOCK_STREAM;
    socklen_t size = sizeof type;
    if (out->is_socket && getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) == 0 &&
        type != SOCK_STREAM)
        return fail(CSPARSE_BAD_ARGUMENT, "descriptor %d is not a stream socket", fd);
    return CSPARSE_OK;
}

/* Whether something must be able to end a wait, so that no call may block. */
static bool is_watched(const channel *on)
{
    return on->timeout_ms || meter_is_on(on->meter);
}

static bool must_poll(const channel *on)
{
    return on->awaits_writer ||
           (is_watched(on) && on->is_blocking && !on->is_socket && !on->is_file);
}

/* A hang-up or an error also ends the wait; the next read or write then reports it. */
static csparse_status wait_until_ready(const channel *on, short event, int64_t timeout_ms)
{
    const int64_t start = now_ms();
    for (;;) {
        const int64_t left = timeout_ms ? max_i64(timeout_ms - (now_ms() - start), 0) : INT64_MAX;
        const int64_t most = min_i64(left, meter_patience_ms(on->meter));
        struct pollfd watch = {on->fd, event, 0};
        const int ready = poll(&watch, 1, most == INT64_MAX ? -1 : (int)min_i64(most, INT_MAX));
        if (ready > 0)
            return CSPARSE_OK;
        if (ready < 0 && errno != EINTR)
            return fail_errno(errno, "cannot wait for descriptor %d", on->fd);
        if (left == 0)
            return fail(CSPARSE_TIMEOUT, "the peer %s nothing for %" PRId64 " ms",
                        event == POLLIN ? "sent" : "took", timeout_ms);
        TRY(meter_report(on->meter));
    }
}

/* Keeps SO_RCVTIMEO or SO_SNDTIMEO where the system does not: for a call that did not block, and
 * after a signal, which starts it afresh and could put it off for good. */
static csparse_status wait_out_own_timeout(const channel *on, short event)
{
    struct timeval own;
    socklen_t size = sizeof own;
    if (getsockopt(on->fd, SOL_SOCKET, event == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &own, &size))
        return fail_errno(errno, "cannot inspect descriptor %d", on->fd);
    return wait_until_ready(
        on, event,
        add_saturated(multiply_saturated(own.tv_sec, 1000), divide_up(own.tv_usec, 1000)));
}

/* After a failed read or write: CSPARSE_OK if it should be tried again. */
static csparse_status recover(const channel *on, short event)
{
    const bool has_own_timeout = on->is_socket && on->is_blocking && !on->timeout_ms;
    if (errno == EINTR)
        return has_own_timeout ? wait_out_own_timeout(on, event) : CSPARSE_OK;
    if (errno != EAGAIN)
        return fail_errno(errno, "cannot %s", event == POLLIN ? "read" : "write");
    if (on->is_blocking && !is_watched(on))
        return fail(CSPARSE_TIMEOUT, "the socket's own timeout passed");
    return has_own_timeout ? wait_out_own_timeout(on, event)
                           : wait_until_ready(on, event, on->timeout_ms);
}

static ssize_t read_some(const channel *from, void *to, size_t size)
{
    const int flags = is_watched(from) ? MSG_DONTWAIT : 0;
    if (from->passed)
        return rights_receive(from->passed, from->fd, to, size, flags);
    return from->is_socket && flags ? recv(from->fd, to, size, flags) : read(from->fd, to, size);
}

static ssize_t write_some(const channel *to, const void *bytes, size_t size)
{
    const int flags = MSG_NOSIGNAL | (is_watched(to) ? MSG_DONTWAIT : 0);
    if (to->passed)
        return rights_send(to->passed, to->fd, bytes, size, flags);
    return to->is_socket ? send(to->fd, bytes, size, flags) : write(to->fd, bytes, size);
}

csparse_status channel_read(const channel *from, void *to, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        if (must_poll(from))
            TRY(wait_until_ready(from, POLLIN, from->timeout_ms));
        const ssize_t count = read_some(from, (char *)to + *got, size - *got);
        if (count == 0)
            break;
        *got += count > 0 ? (size_t)count : 0;
        TRY(count > 0 ? meter_transfer(from->meter, (size_t)count) : recover(from, POLLIN));
    }
    return CSPARSE_OK;
}

static csparse_status write_all(const channel *to, const char *bytes, size_t size)
{
    while (size > 0) {
        if (must_poll(to))
            TRY(wait_until_ready(to, POLLOUT, to->timeout_ms));
        /* A pipe that polls writable is only sure to take PIPE_BUF bytes without blocking. */
        const size_t most = must_poll(to) ? min_size(size, PIPE_BUF) : size;
        const ssize_t count = write_some(to, bytes, most);
        if (count == 0)
            return fail(CSPARSE_IO_ERROR, "cannot write: the descriptor takes no more");
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
            TRY(meter_transfer(to->meter, (size_t)count));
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
