#include "serialize/transport/atomic_file.h"

#include "serialize/transport/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40, /* as in Linux's own path lookup */
    NAME_TRIES = 100
};

/* On network and FUSE file systems, a signal can interrupt an open or a sync. */
static int open_at(int folder, const char *name, int flags, mode_t mode)
{
    return (int)TEMP_FAILURE_RETRY(openat(folder, name, flags | O_CLOEXEC, mode));
}

static bool synced(int fd)
{
    return TEMP_FAILURE_RETRY(fsync(fd)) == 0;
}

/* Opens the folder of `path`, which counts from file->folder, and keeps the last name. */
static csparse_status step_to(atomic_file *file, char *path)
{
    char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (*name == '\0' || strlen(name) >= sizeof file->name)
        return fail_errno(*name ? ENAMETOOLONG : ENOENT, "cannot create");
    memcpy(file->name, name, strlen(name) + 1);
    if (slash)
        slash[1] = '\0';
    const int folder = open_at(file->folder, slash ? path : ".", O_PATH | O_DIRECTORY, 0);
    if (folder < 0)
        return fail_errno(errno, "cannot open its folder");
    if (file->folder >= 0)
        close(file->folder);
    file->folder = folder;
    return CSPARSE_OK;
}

/* Opens the temporary file of `opened`, if the present name and folder are that one's. */
static csparse_status try_joining(atomic_file *file, const atomic_file *opened)
{
    if (strcmp(file->name, opened->name) != 0)
        return CSPARSE_OK;
    file->fd = open_at(file->folder, file->temporary, O_WRONLY | O_NOFOLLOW, 0);
    return file->fd >= 0 || errno == ENOENT ? CSPARSE_OK
                                            : fail_errno(errno, "cannot open the new file");
}

/* rename would replace a link itself, so links are followed first, dangling ones too. One who joins
 * `opened` stops at its temporary file without looking up the final name: an NFS client would
 * remember that there is no such file, past the rename. */
static csparse_status find_target(atomic_file *file, const char *path, const atomic_file *opened)
{
    char text[PATH_MAX];
    if (strlen(path) >= sizeof text)
        return fail_errno(ENAMETOOLONG, "cannot create");
    memcpy(text, path, strlen(path) + 1);
    for (int links = 0; links <= MOST_LINKS; links++) {
        TRY(step_to(file, text));
        if (opened)
            TRY(try_joining(file, opened));
        if (file->fd >= 0)
            return CSPARSE_OK;
        const ssize_t length = readlinkat(file->folder, file->name, text, sizeof text - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? CSPARSE_OK
                                                      : fail_errno(errno, "cannot create");
        text[length] = '\0';
    }
    return fail_errno(ELOOP, "cannot create");
}

/* Gives the file a temporary name: by creating it if it is not open yet, else by linking it. */
static csparse_status take_temporary_name(atomic_file *file, mode_t mode)
{
    static atomic_uint counter;
    char open_file[32];
    (void)snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", file->fd);
    for (int i = 0; i < NAME_TRIES; i++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        (void)snprintf(file->temporary, sizeof file->temporary, ".csparse-%x-%x-%x.tmp",
                       (unsigned)getpid(), (unsigned)now.tv_nsec, counter++);
        if (file->fd >= 0) {
            if (linkat(AT_FDCWD, open_file, file->folder, file->temporary, AT_SYMLINK_FOLLOW) == 0)
                return CSPARSE_OK;
        } else {
            file->fd = open_at(file->folder, file->temporary, O_RDWR | O_CREAT | O_EXCL, mode);
            if (file->fd >= 0)
                return CSPARSE_OK;
        }
        if (errno != EEXIST)
            break;
    }
    file->temporary[0] = '\0';
    return fail_errno(errno, "cannot create a file in its folder");
}

static csparse_status create(atomic_file *file, const char *path)
{
    struct stat old;
    const bool replaces = fstatat(file->folder, file->name, &old, 0) == 0;
    if (!replaces && errno != ENOENT) /* or a private file could come back with the default mode */
        return fail_errno(errno, "cannot create");
    /* rename asks only the folder's leave, but a write-protected file is meant to stay. */
    if (replaces && faccessat(file->folder, file->name, W_OK, AT_EACCESS) != 0 && errno == EACCES)
        return fail_errno(errno, "cannot replace");
    const mode_t mode = replaces ? 0600 : 0666;

    /* A file with no name leaves nothing behind, even after SIGKILL. Naming it needs /proc. */
    if (access("/proc/self/fd", X_OK) == 0)
        file->fd = open_at(file->folder, ".", O_TMPFILE | O_RDWR, mode);
    if (file->fd < 0)
        TRY(take_temporary_name(file, mode));
    return replaces ? permissions_inherit(file->fd, path, &old) : CSPARSE_OK;
}

csparse_status atomic_file_open(atomic_file *file, const char *path, bool durable)
{
    *file = (atomic_file){.fd = -1, .folder = AT_FDCWD, .durable = durable};
    csparse_status status = find_target(file, path, NULL);
    if (status == CSPARSE_OK)
        status = create(file, path);
    return status == CSPARSE_OK ? status : atomic_file_close(file, status, NULL);
}

csparse_status atomic_file_locate(atomic_file *file, const char *path, bool durable)
{
    *file = (atomic_file){.fd = -1, .folder = AT_FDCWD, .durable = durable};
    const csparse_status status = find_target(file, path, NULL);
    if (status != CSPARSE_OK && file->folder >= 0) {
        close(file->folder);
        file->folder = -1;
    }
    return status;
}

csparse_status atomic_file_scratch(int *fd, const atomic_file *file)
{
    atomic_file scratch = {.fd = open_at(file->folder, ".", O_TMPFILE | O_RDWR, 0600),
                           .folder = file->folder};
    if (scratch.fd < 0) {
        TRY(take_temporary_name(&scratch, 0600));
        unlinkat(scratch.folder, scratch.temporary, 0);
    }
    *fd = scratch.fd;
    return CSPARSE_OK;
}

/* Some folders can be written but not read, and some file systems cannot sync one. */
csparse_status atomic_file_sync_folder(const atomic_file *file)
{
    const int fd = open_at(file->folder, ".", O_RDONLY | O_DIRECTORY, 0);
    const int error = fd < 0 || !synced(fd) ? errno : 0;
    if (fd >= 0)
        close(fd);
    if (error == 0 || error == EACCES || error == EINVAL)
        return CSPARSE_OK;
    return fail_errno(error, "the new file is in place, but its folder cannot be synced");
}

csparse_status atomic_file_reveal(atomic_file *file)
{
    return file->temporary[0] == '\0' ? take_temporary_name(file, 0) : CSPARSE_OK;
}

static csparse_status sync_file(const atomic_file *file, meter *progress)
{
    if (!file->durable)
        return CSPARSE_OK;
    if (!synced(file->fd))
        return fail_errno(errno, "cannot sync");
    return meter_confirm(progress);
}

static csparse_status finish_writing(atomic_file *file)
{
    TRY(atomic_file_reveal(file));
    const int closed = close(file->fd);
    file->fd = -1;
    return closed == 0 ? CSPARSE_OK : fail_errno(errno, "cannot finish writing");
}

/* NFS lacks the first way, and FAT the second, which leaves the temporary name to be removed. */
static csparse_status take_free_name(atomic_file *file)
{
    if (renameat2(file->folder, file->temporary, file->folder, file->name, RENAME_NOREPLACE) == 0)
        file->temporary[0] = '\0';
    else if ((errno != EINVAL && errno != ENOSYS) ||
             linkat(file->folder, file->temporary, file->folder, file->name, 0) != 0)
        return fail_errno(errno, "cannot put the new file in place");
    return CSPARSE_OK;
}

static csparse_status commit(atomic_file *file)
{
    TRY(finish_writing(file));
    if (file->exclusive)
        return take_free_name(file);
    if (renameat(file->folder, file->temporary, file->folder, file->name) != 0)
        return fail_errno(errno, "cannot put the new file in place");
    file->temporary[0] = '\0';
    return CSPARSE_OK;
}

csparse_status atomic_file_close(atomic_file *file, csparse_status status, meter *progress)
{
    if (status == CSPARSE_OK)
        status = sync_file(file, progress);

    /* A signal that ended the process here would leave the temporary name behind. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (status == CSPARSE_OK)
        status = commit(file);
    if (file->fd >= 0)
        close(file->fd);
    if (file->temporary[0] != '\0')
        unlinkat(file->folder, file->temporary, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (status == CSPARSE_OK && file->durable)
        status = atomic_file_sync_folder(file);
    if (file->folder >= 0)
        close(file->folder);
    return status;
}

csparse_status atomic_file_join(int *fd, const char *path, const atomic_file *opened)
{
    atomic_file file = *opened;
    file.fd = -1;
    file.folder = AT_FDCWD;
    const csparse_status status = find_target(&file, path, opened);
    if (file.folder >= 0)
        close(file.folder);
    *fd = file.fd;
    TRY(status);
    if (strcmp(file.name, opened->name) != 0)
        return fail(CSPARSE_BAD_ARGUMENT, "its own path, %s, names another file", path);
    return *fd >= 0 ? CSPARSE_OK
                    : fail_errno(ENOENT, "cannot open the new file; do all see the same folder?");
}
