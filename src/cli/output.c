#include "output.h"
#include "progress.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static int replace(const char *path, mode_t mode, const void *bytes, size_t size)
{
    char temporary[PATH_MAX + 32];
    const char *slash = strrchr(path, '/');
    if (snprintf(temporary, sizeof temporary, "%.*s.csparse-XXXXXX",
                 slash ? (int)(slash + 1 - path) : 0, path) >= PATH_MAX)
        return ENAMETOOLONG;
    const int fd = mkstemp(temporary);
    if (fd < 0)
        return errno;
    (void)fchmod(fd, mode); /* not every file system has modes */
    int error = fill(fdopen(fd, "wb"), bytes, size);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

static int write_file(const char *path, const void *bytes, size_t size)
{
    struct stat old;
    char real[PATH_MAX];
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return fill(fopen(path, "wb"), bytes, size);
    if (exists && (access(path, W_OK) != 0 || !realpath(path, real)))
        return errno;
    const mode_t mask = umask(0);
    umask(mask);

    /* The bytes are few and ready, so a signal can wait until the temporary name is gone. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error =
        replace(exists ? real : path, exists ? old.st_mode & 0777 : 0666 & ~mask, bytes, size);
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
