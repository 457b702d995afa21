#include "output.h"
#include "interrupt.h"
#include "progress.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in Linux's own path lookup */
};

bool is_terminal(const char *path)
{
    if (strcmp(path, "/dev/stdout") == 0)
        return isatty(STDOUT_FILENO);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISCHR(about.st_mode))
        return false;
    const int fd = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool answer = isatty(fd);
    close(fd);
    return answer;
}

/* A stream leaves nothing behind, and a pipe is written faster without the callback. */
void watch_output(csparse_write_options *options, const char *path)
{
    struct stat about;
    const bool is_stream =
        strcmp(path, "/dev/stdout") == 0 || (stat(path, &about) == 0 && !S_ISREG(about.st_mode));
    if (!is_stream)
        defer_interrupts();
    options->progress = !is_stream || progress_is_shown() ? progress_note : NULL;
}

/* Closes the file. Like the next, it returns 0 or an errno. */
static int fill(FILE *file, const void *bytes, size_t size)
{
    if (!file)
        return errno;
    const bool written = fwrite(bytes, 1, size, file) == size && fflush(file) == 0 &&
                         (fsync(fileno(file)) == 0 || errno == EINVAL);
    const int error = written ? 0 : errno;
    return fclose(file) == 0 || error ? error : errno;
}

/* As the library does for a matrix: nobody gains access to a file that is replaced. `old` is NULL
 * for a new one. Not every file system has owners and modes. */
static void set_permissions(int fd, const char *path, const struct stat *old)
{
    static const char acl_name[] = "system.posix_acl_access";
    const mode_t mask = umask(0);
    umask(mask);
    mode_t mode = old ? old->st_mode & 0777 : 0666 & ~mask;
    if (old) {
        const bool same_group =
            fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
        if (!same_group)
            mode = (mode & 0700) | (mode & mode >> 3 & 07) * 011;
        char acl[XATTR_SIZE_MAX];
        const ssize_t size = getxattr(path, acl_name, acl, sizeof acl);
        (void)fremovexattr(fd, acl_name);
        if (size >= 0 && (!same_group || fsetxattr(fd, acl_name, acl, (size_t)size, 0) != 0))
            mode &= 0700;
    }
    (void)fchmod(fd, mode);
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static int replace(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    char temporary[PATH_MAX + 32];
    if (snprintf(temporary, sizeof temporary, "%.*s.csparse-XXXXXX", folder_length(path), path) >=
        PATH_MAX)
        return ENAMETOOLONG;
    const int fd = mkstemp(temporary);
    if (fd < 0)
        return errno;
    set_permissions(fd, path, old);
    int error = fill(fdopen(fd, "wb"), bytes, size);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

/* rename would replace a link itself, and realpath does not follow a dangling one. */
static int follow_links(char out[PATH_MAX], const char *path)
{
    char text[PATH_MAX];
    int kept = 0;
    for (int links = 0; links <= MOST_LINKS; links++) {
        if (snprintf(out + kept, (size_t)(PATH_MAX - kept), "%s", links ? text : path) >=
            PATH_MAX - kept)
            return ENAMETOOLONG;
        const ssize_t length = readlink(out, text, sizeof text - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        text[length] = '\0';
        kept = *text == '/' ? 0 : folder_length(out);
    }
    return ELOOP;
}

static int write_file(const char *path, const void *bytes, size_t size)
{
    struct stat old;
    char real[PATH_MAX];
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return fill(fopen(path, "wb"), bytes, size);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return errno;
    int error = follow_links(real, path);
    if (error)
        return error;

    /* The bytes are few and ready, so a signal can wait until the temporary name is gone. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    error = replace(real, exists ? &old : NULL, bytes, size);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

outcome write_whole(const char *operand, const void *bytes, size_t size)
{
    progress_stop();
    if (strcmp(operand, "-") == 0) {
        (void)fwrite(bytes, 1, size, stdout); /* main looks for errors */
        return OUTCOME_FINE;
    }
    const int error = write_file(operand, bytes, size);
    if (error)
        complain("%s: cannot write it: %s", operand, strerror(error));
    return error ? OUTCOME_TROUBLE : OUTCOME_FINE;
}
