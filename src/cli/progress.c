/* The library reports no progress, so a thread watches the kernel's counts of the bytes that the
 * process has read and written. */
#include "progress.h"
#include "text.h"

#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    QUIET_MS = 500,
    TICK_MS = 100,
    BAR_WIDTH = 20,
    NAME_WIDTH = 24
};

typedef struct step {
    bool writes;
    char name[NAME_WIDTH + 1];
    int64_t total, bytes_before, began_ms;
} step;

/* The lock covers `current`, `own_bytes` and changes to `running`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped;
static pthread_t ticker;
static atomic_bool running, drawn;
static step current;
static int64_t own_bytes[2]; /* read and written by this file, which are not progress */

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* 0 if the kernel does not say. */
static int64_t bytes_moved(bool written)
{
    char text[256] = "";
    const int fd = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const ssize_t got = read(fd, text, sizeof text - 1);
    close(fd);
    const char *key = written ? "wchar:" : "rchar:", *found = strstr(text, key);
    if (!found)
        return 0;
    const int64_t bytes = strtoll(found + strlen(key), NULL, 10) - own_bytes[written];
    own_bytes[0] += got;
    return bytes;
}

static void describe_amount(char *out, size_t size, int64_t elapsed_ms)
{
    const int64_t bytes = bytes_moved(current.writes) - current.bytes_before;
    if (bytes <= 0)
        return;
    const short_text rate = bytes_text((double)bytes * 1000 / (double)(elapsed_ms + 1));
    if (current.total <= 0) {
        (void)snprintf(out, size, "%s  %s/s  ", bytes_text((double)bytes).text, rate.text);
        return;
    }
    const double share = bytes < current.total ? (double)bytes / (double)current.total : 1;
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', (size_t)(share * BAR_WIDTH));
    (void)snprintf(out, size, "[%-*s] %3d%%  %s/s  ", BAR_WIDTH, bar, (int)(share * 100),
                   rate.text);
}

static void draw(void)
{
    /* A job in the background leaves the terminal to the one in front. */
    const pid_t front = tcgetpgrp(STDERR_FILENO);
    if (!current.name[0] || (front > 0 && front != getpgrp())) {
        drawn = false;
        return;
    }
    const int64_t elapsed_ms = now_ms() - current.began_ms;
    char amount[128] = "", text[224], line[256];
    describe_amount(amount, sizeof amount, elapsed_ms);
    (void)snprintf(text, sizeof text, "%s %s  %s%d:%02d", current.writes ? "writing" : "reading",
                   current.name, amount, (int)(elapsed_ms / 60000), (int)(elapsed_ms / 1000 % 60));
    /* A line that wrapped could not be erased. */
    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    (void)snprintf(line, sizeof line, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, text);
    drawn = true;
    if (running)
        own_bytes[1] += write(STDERR_FILENO, line, strlen(line));
}

static void *tick(void *unused)
{
    pthread_mutex_lock(&lock);
    for (int64_t due = now_ms() + QUIET_MS; running;) {
        const struct timespec until = {due / 1000, due % 1000 * 1000000};
        if (pthread_cond_timedwait(&stopped, &lock, &until) != 0) {
            draw();
            due = now_ms() + TICK_MS;
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void progress_start(void)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&stopped, &steady);
    pthread_condattr_destroy(&steady);

    /* Signals must reach the main thread, which blocks them while it puts a file in place. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    running = true;
    if (pthread_create(&ticker, NULL, tick, NULL) != 0)
        running = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void begin_step(bool writes, const char *path, int64_t total)
{
    if (!running)
        return;
    pthread_mutex_lock(&lock);
    current = (step){writes, "", total, bytes_moved(writes), now_ms()};
    /* In ASCII alone, so that a byte is a column. */
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (int i = 0; i < NAME_WIDTH && name[i]; i++)
        current.name[i] = isprint((unsigned char)name[i]) ? name[i] : '?';
    pthread_mutex_unlock(&lock);
}

void progress_reading(const char *path, int64_t bytes)
{
    begin_step(false, path, bytes);
}

void progress_writing(const char *path)
{
    begin_step(true, path, 0);
}

void progress_stop(void)
{
    if (!running)
        return;
    pthread_mutex_lock(&lock);
    running = false;
    pthread_cond_signal(&stopped);
    pthread_mutex_unlock(&lock);
    pthread_join(ticker, NULL);
    progress_abandon();
}

void progress_abandon(void)
{
    static const char erase[] = "\r\033[K";
    running = false;
    if (drawn)
        drawn = write(STDERR_FILENO, erase, sizeof erase - 1) < 0;
}
