#include "serialize/transport/rights.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef SCM_PIDFD /* since Linux 6.5 */
#define SCM_PIDFD 4
#endif

/* With room for the credentials and labels that the socket's owner may have asked for. */
typedef union control_buffer {
    struct cmsghdr aligned;
    char bytes[1024];
} control_buffer;

csparse_status rights_check_socket(int socket)
{
    int domain;
    socklen_t size = sizeof domain;
    const bool is_socket = getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0;
    if (!is_socket && errno != ENOTSOCK && errno != EBADF)
        return fail_errno(errno, "cannot inspect descriptor %d", socket);
    if (is_socket && domain == AF_UNIX)
        return CSPARSE_OK;
    return fail(CSPARSE_BAD_ARGUMENT,
                "descriptor %d is %s, and only a Unix socket can pass memory; csparse_send and "
                "csparse_recv work on any stream",
                socket, is_socket ? "a network socket" : "not a socket");
}

ssize_t rights_send(rights *passed, int socket, const void *bytes, size_t size, int flags)
{
    if (passed->fd < 0)
        return send(socket, bytes, size, flags);
    control_buffer control = {.bytes = {0}};
    struct iovec data = {(void *)bytes, size};
    const struct msghdr message = {.msg_iov = &data,
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = CMSG_SPACE(sizeof(int))};
    control.aligned.cmsg_len = CMSG_LEN(sizeof(int));
    control.aligned.cmsg_level = SOL_SOCKET;
    control.aligned.cmsg_type = SCM_RIGHTS;
    memcpy(control.bytes + CMSG_LEN(0), &passed->fd, sizeof(int));
    const ssize_t count = sendmsg(socket, &message, flags);
    if (count > 0)
        passed->fd = -1;
    return count;
}

static void collect(rights *passed, const struct cmsghdr *part)
{
    const bool is_rights = part->cmsg_type == SCM_RIGHTS;
    if (part->cmsg_level != SOL_SOCKET || (!is_rights && part->cmsg_type != SCM_PIDFD))
        return;
    for (size_t at = CMSG_LEN(0); at + sizeof(int) <= part->cmsg_len; at += sizeof(int)) {
        int fd;
        memcpy(&fd, (const char *)part + at, sizeof fd);
        if (is_rights && passed->count++ == 0)
            passed->fd = fd;
        else if (fd >= 0)
            close(fd);
    }
}

ssize_t rights_receive(rights *passed, int socket, void *to, size_t size, int flags)
{
    control_buffer control;
    struct iovec data = {to, size};
    struct msghdr message = {.msg_iov = &data,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    const ssize_t count = recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC);
    if (count < 0)
        return count;
    passed->dropped |= (message.msg_flags & MSG_CTRUNC) != 0;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part))
        collect(passed, part);
    return count;
}

csparse_status rights_check_one(const rights *passed)
{
    if (passed->dropped && passed->count <= 1)
        return fail(CSPARSE_IO_ERROR, "the system dropped a passed descriptor: this process may "
                                      "have too many open files");
    if (passed->count != 1)
        return fail(CSPARSE_CORRUPT, "%" PRId64 " descriptors came with the hand-over, expected 1",
                    passed->count);
    return CSPARSE_OK;
}
