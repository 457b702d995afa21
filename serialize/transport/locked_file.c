#include "serialize/transport/locked_file.h"

#include "serialize/transport/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static csparse_status fail_in_use(void)
{
    message_restore("another writer is appending to it", EWOULDBLOCK);
    return CSPARSE_IO_ERROR;
}

static csparse_status lock(int fd)
{
    if (TEMP_FAILURE_RETRY(flock(fd, LOCK_EX | LOCK_NB)) == 0)
        return CSPARSE_OK;
    if (errno == EWOULDBLOCK)
        return fail_in_use();
    return fail_errno(errno, "cannot lock it");
}

/* A forked child shares the lock, and closing alone would leave it to that child. */
static void unlock_and_close(int *fd)
{
    if (*fd >= 0) {
        (void)flock(*fd, LOCK_UN);
        close(*fd);
    }
    *fd = -1;
}

static csparse_status is_in_place(bool *out, const atomic_file *at)
{
    struct stat own, named = {0};
    if (fstat(at->fd, &own) != 0 ||
        (fstatat(at->folder, at->name, &named, 0) != 0 && errno != ENOENT))
        return fail_errno(errno, "cannot inspect it");
    *out = own.st_dev == named.st_dev && own.st_ino == named.st_ino;
    return CSPARSE_OK;
}

csparse_status locked_file_open(locked_file *file, const char *path, bool durable)
{
    *file = (locked_file){.at = {.fd = -1, .folder = -1}, .replaced = -1};
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (!exists && errno != ENOENT)
        return fail_errno(errno, "cannot open");
    if (channel_named_fd(path) >= 0 || (exists && !S_ISREG(about.st_mode)))
        return fail(CSPARSE_BAD_ARGUMENT, "only the path of a regular file can be appended to");
    atomic_file *at = &file->at;
    TRY(atomic_file_locate(at, path, durable));
    at->fd = (int)TEMP_FAILURE_RETRY(
        openat(at->folder, at->name, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW));
    if (at->fd < 0)
        return errno == ENOENT ? CSPARSE_OK : fail_errno(errno, "cannot open for appending");
    TRY(lock(at->fd));
    bool is_current; /* or the lock's last holder has put another file here meanwhile */
    TRY(is_in_place(&is_current, at));
    return is_current ? CSPARSE_OK : fail_in_use();
}

void locked_file_close(locked_file *file)
{
    unlock_and_close(&file->at.fd);
    if (file->is_replacement)
        (void)atomic_file_close(&file->next, CSPARSE_IO_ERROR, NULL);
    unlock_and_close(&file->replaced);
    if (file->at.folder >= 0)
        close(file->at.folder);
}

csparse_status locked_file_replace(locked_file *file, const char *path)
{
    TRY(atomic_file_open(&file->next, path, file->at.durable));
    file->is_replacement = true;
    file->replaced = file->at.fd;
    file->next.exclusive = file->replaced < 0;
    if ((file->at.fd = fcntl(file->next.fd, F_DUPFD_CLOEXEC, 0)) < 0)
        return fail_errno(errno, "cannot create");
    return lock(file->at.fd);
}

static csparse_status fail_gone(void)
{
    return fail(CSPARSE_IO_ERROR,
                "it was moved, removed or replaced while it was open for appending");
}

csparse_status locked_file_publish(locked_file *file, meter *progress)
{
    atomic_file old = file->at;
    bool is_current = true;
    if ((old.fd = file->replaced) >= 0)
        TRY(is_in_place(&is_current, &old));
    if (!is_current)
        return fail_gone();
    file->is_replacement = false;
    TRY(atomic_file_close(&file->next, CSPARSE_OK, progress));
    unlock_and_close(&file->replaced);
    return CSPARSE_OK;
}

csparse_status locked_file_check_named(const locked_file *file)
{
    bool is_current = false;
    TRY(is_in_place(&is_current, &file->at));
    return is_current ? CSPARSE_OK : fail_gone();
}

void locked_file_remove(const locked_file *file)
{
    struct stat own, named;
    const atomic_file *at = &file->at;
    if (fstat(at->fd, &own) == 0 && fstatat(at->folder, at->name, &named, 0) == 0 &&
        own.st_dev == named.st_dev && own.st_ino == named.st_ino)
        unlinkat(at->folder, at->name, 0);
}

/* A network file system sends what it holds whenever a descriptor is closed. */
csparse_status file_settle(int fd, bool durable)
{
    if (durable)
        return TEMP_FAILURE_RETRY(fdatasync(fd)) == 0 ? CSPARSE_OK
                                                      : fail_errno(errno, "cannot sync");
    const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) == 0 ? CSPARSE_OK : fail_errno(errno, "cannot finish writing");
}
