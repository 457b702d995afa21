/* Where a file system has no O_TMPFILE, the library writes to .csparse-PID-*.tmp, with the PID in
 * hexadecimal. Whenever that name exists, either the file is open or signals are blocked. */
#include "interrupt.h"
#include "progress.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char prefix[32];

static void remove_if_temporary(int descriptors, const char *number)
{
    char path[PATH_MAX];
    const ssize_t length = readlinkat(descriptors, number, path, sizeof path - 1);
    if (length < 0)
        return;
    path[length] = '\0';
    const char *name = strrchr(path, '/');
    if (name && strncmp(name, prefix, strlen(prefix)) == 0 &&
        strcmp(strrchr(name, '.'), ".tmp") == 0)
        unlink(path);
}

/* readdir allocates, which a handler must not, and glibc wraps getdents64 only since 2.30. */
static void remove_temporaries(void)
{
    const int descriptors = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptors < 0)
        return;
    struct dirent64 room[8];
    for (ssize_t got; (got = syscall(SYS_getdents64, descriptors, room, sizeof room)) > 0;)
        for (ssize_t at = 0; at < got;) {
            const struct dirent64 *each = (const void *)((const char *)room + at);
            remove_if_temporary(descriptors, each->d_name);
            at += each->d_reclen;
        }
    close(descriptors);
}

static void end_by(int number)
{
    remove_temporaries();
    progress_abandon();
    (void)signal(number, SIG_DFL);
    (void)raise(number); /* delivered on return */
}

void handle_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    (void)snprintf(prefix, sizeof prefix, "/.csparse-%x-", (unsigned)getpid());
    struct sigaction action = {.sa_handler = end_by}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}
