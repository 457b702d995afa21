/* The library's system calls, but for those that cannot fail with sound arguments: the ones for
 * signals, clocks and locks, and munmap of a whole mapping. */
#include "tests/faults/inject.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool fails(const char *call, int error)
{
    return refused(SYSTEM_ERROR, call, error);
}

/* For a call that may block. */
static bool stops(const char *call, int error)
{
    return fails(call, error) || refused(INTERRUPTION, call, EINTR);
}

static size_t some(const char *call, size_t size)
{
    return size > 1 && refused(SHORT_TRANSFER, call, 0) ? size / 2 : size;
}

#define REFUSE(result, name, test, error, parameters, arguments)                                   \
    WRAP(result, name, parameters)                                                                 \
    {                                                                                              \
        return test(#name, error) ? -1 : real_##name arguments;                                    \
    }

/* clang-format off */
REFUSE(int, access, fails, EIO, (const char *path, int mode), (path, mode))
REFUSE(int, faccessat, fails, EIO, (int at, const char *path, int mode, int flags),
       (at, path, mode, flags))
REFUSE(int, fchmod, fails, EIO, (int fd, mode_t mode), (fd, mode))
REFUSE(int, fchown, fails, EIO, (int fd, uid_t user, gid_t group), (fd, user, group))
REFUSE(int, flock, stops, ENOLCK, (int fd, int how), (fd, how))
REFUSE(int, fremovexattr, fails, EIO, (int fd, const char *name), (fd, name))
REFUSE(int, fsetxattr, fails, ENOSPC,
       (int fd, const char *name, const void *from, size_t size, int flags),
       (fd, name, from, size, flags))
REFUSE(int, fstat, fails, EIO, (int fd, struct stat *out), (fd, out))
REFUSE(int, fstatat, fails, EIO, (int at, const char *path, struct stat *out, int flags),
       (at, path, out, flags))
REFUSE(int, fstatfs, fails, EIO, (int fd, struct statfs *out), (fd, out))
REFUSE(int, ftruncate, stops, EIO, (int fd, off_t size), (fd, size))
REFUSE(int, getsockopt, fails, ENOMEM, (int fd, int level, int name, void *out, socklen_t *size),
       (fd, level, name, out, size))
REFUSE(ssize_t, getxattr, fails, EIO, (const char *path, const char *name, void *to, size_t size),
       (path, name, to, size))
REFUSE(int, linkat, fails, ENOSPC, (int at, const char *from, int to_at, const char *to, int flags),
       (at, from, to_at, to, flags))
REFUSE(off_t, lseek, fails, EIO, (int fd, off_t offset, int whence), (fd, offset, whence))
REFUSE(int, memfd_create, fails, EMFILE, (const char *name, unsigned flags), (name, flags))
REFUSE(int, mprotect, fails, ENOMEM, (void *at, size_t size, int access), (at, size, access))
REFUSE(int, poll, stops, ENOMEM, (struct pollfd *fds, nfds_t count, int ms), (fds, count, ms))
REFUSE(ssize_t, pread, stops, EIO, (int fd, void *to, size_t size, off_t offset),
       (fd, to, some("pread", size), offset))
REFUSE(ssize_t, read, stops, EIO, (int fd, void *to, size_t size), (fd, to, some("read", size)))
REFUSE(ssize_t, readlinkat, fails, EIO, (int at, const char *path, char *to, size_t size),
       (at, path, to, size))
REFUSE(ssize_t, recv, stops, ECONNRESET, (int fd, void *to, size_t size, int flags),
       (fd, to, some("recv", size), flags))
REFUSE(int, renameat, fails, ENOSPC, (int at, const char *from, int to_at, const char *to),
       (at, from, to_at, to))
REFUSE(int, renameat2, fails, ENOSPC,
       (int at, const char *from, int to_at, const char *to, unsigned flags),
       (at, from, to_at, to, flags))
REFUSE(int, sched_getaffinity, fails, EINVAL, (pid_t pid, size_t size, cpu_set_t *out),
       (pid, size, out))
REFUSE(ssize_t, send, stops, ENOBUFS, (int fd, const void *from, size_t size, int flags),
       (fd, from, some("send", size), flags))
REFUSE(int, setsockopt, fails, ENOMEM,
       (int fd, int level, int name, const void *from, socklen_t size), (fd, level, name, from, size))
REFUSE(int, stat, fails, EIO, (const char *path, struct stat *out), (path, out))
REFUSE(int, unlinkat, fails, EIO, (int at, const char *path, int flags), (at, path, flags))
REFUSE(ssize_t, write, stops, ENOSPC, (int fd, const void *from, size_t size),
       (fd, from, some("write", size)))
/* clang-format on */

static mode_t mode_for(int flags, va_list rest)
{
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
}

WRAP(int, open, (const char *path, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = mode_for(flags, rest);
    va_end(rest);
    return stops("open", EMFILE) ? -1 : real_open(path, flags, mode);
}

WRAP(int, openat, (int at, const char *path, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = mode_for(flags, rest);
    va_end(rest);
    if ((flags & O_TMPFILE) == O_TMPFILE && lacks_tmpfile()) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return stops("openat", EMFILE) ? -1 : real_openat(at, path, flags, mode);
}

/* The third argument, if there is one, fits a word. The C library reads it in the same way. */
WRAP(int, fcntl, (int fd, int command, ...))
{
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    return fails("fcntl", ENOMEM) ? -1 : real_fcntl(fd, command, argument);
}

/* Linux frees the descriptor even when it reports an error. */
WRAP(int, close, (int fd))
{
    const int result = real_close(fd);
    return fails("close", EIO) ? -1 : result;
}

played_disk disk;
long played_peak_kib;

static int played(int error)
{
    errno = error;
    return error ? -1 : 0;
}

WRAP(int, getrusage, (__rusage_who_t who, struct rusage *out))
{
    static long blocks;
    const int result = fails("getrusage", EINVAL) ? -1 : real_getrusage(who, out);
    if (disk.is_played)
        out->ru_inblock = blocks += disk.is_cold;
    if (played_peak_kib)
        out->ru_maxrss = played_peak_kib;
    return result;
}

WRAP(int, madvise, (void *at, size_t size, int advice))
{
    const int populate_read = 22; /* older headers lack the name */
    if (!disk.is_played)
        return fails("madvise", ENOMEM) ? -1 : real_madvise(at, size, advice);
    if (advice != populate_read)
        return 0;
    disk.faults_in++;
    return played(disk.fault_in_error);
}

WRAP(int, sync_file_range, (int fd, off64_t first, off64_t size, unsigned flags))
{
    if (disk.is_played) {
        if (disk.starts++ == 0)
            disk.first_started = disk.end_started = first;
        disk.started_badly |= first != disk.end_started || flags != SYNC_FILE_RANGE_WRITE;
        disk.end_started = first + size;
        return played(disk.start_error);
    }
    if (stops("sync_file_range", ENOSPC))
        return -1;
    return is_watching() ? 0 : real_sync_file_range(fd, first, size, flags);
}

/* Thousands of trials need not wait for the disk. */
static int play_sync(void)
{
    if (disk.syncs++ > 0)
        return 0;
    usleep((useconds_t)disk.sync_ms * 1000);
    return played(disk.sync_error);
}

WRAP(int, fsync, (int fd))
{
    if (disk.is_played)
        return play_sync();
    if (stops("fsync", ENOSPC))
        return -1;
    return is_watching() ? 0 : real_fsync(fd);
}

WRAP(int, fdatasync, (int fd))
{
    if (disk.is_played)
        return play_sync();
    if (stops("fdatasync", ENOSPC))
        return -1;
    tell_observer(true);
    return is_watching() ? 0 : real_fdatasync(fd);
}

WRAP(char *, getcwd, (char *to, size_t size))
{
    return fails("getcwd", EIO) ? NULL : real_getcwd(to, size);
}

WRAP(FILE *, fopen, (const char *path, const char *mode))
{
    return fails("fopen", EMFILE) ? NULL : real_fopen(path, mode);
}

WRAP(char *, fgets, (char *to, int size, FILE *from))
{
    return fails("fgets", EIO) ? NULL : real_fgets(to, size, from);
}

WRAP(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags))
{
    struct iovec data = message->msg_iov[0];
    struct msghdr shortened = *message;
    data.iov_len = some("sendmsg", data.iov_len);
    if (message->msg_iovlen == 1)
        shortened.msg_iov = &data;
    return stops("sendmsg", ENOBUFS) ? -1 : real_sendmsg(fd, &shortened, flags);
}

WRAP(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags))
{
    struct iovec *data = message->msg_iov;
    const size_t size = data->iov_len;
    data->iov_len = some("recvmsg", size);
    const ssize_t count = stops("recvmsg", ENOMEM) ? -1 : real_recvmsg(fd, message, flags);
    data->iov_len = size;
    return count;
}

/* A mapping is known by its start and its size. A fixed one lies within another. */
WRAP(void *, mmap, (void *at, size_t size, int access, int flags, int fd, off_t offset))
{
    void *data =
        fails("mmap", ENOMEM) ? MAP_FAILED : real_mmap(at, size, access, flags, fd, offset);
    if (data != MAP_FAILED && !(flags & MAP_FIXED))
        note_held("mmap", "munmap", (uintptr_t)data + size);
    return data;
}

WRAP(int, munmap, (void *at, size_t size))
{
    (void)note_released("munmap", (uintptr_t)at + size);
    return real_munmap(at, size);
}

static _Atomic long started;

long threads_started(void)
{
    return started;
}

WRAP(int, pthread_create,
     (pthread_t * out, const pthread_attr_t *how, void *(*run)(void *), void *argument))
{
    const int error =
        fails("pthread_create", EAGAIN) ? EAGAIN : real_pthread_create(out, how, run, argument);
    started += !error;
    if (!error)
        note_held("pthread_create", "pthread_join", *out);
    return error;
}

WRAP(int, pthread_join, (pthread_t thread, void **result))
{
    (void)note_released("pthread_join", thread);
    return real_pthread_join(thread, result);
}
