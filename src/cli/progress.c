/* The library says how far it is. A thread draws that, so that the clock also runs while the
 * command computes or waits for the disk. */
#include "progress.h"
#include "interrupt.h"
#include "text.h"

#include <ctype.h>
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
    int64_t total, began_ms;
    int64_t earlier, done, told_total; /* by the calls that have ended, and by the present one */
} step;

/* The lock covers `current` and changes to `running`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped;
static pthread_t ticker;
static atomic_bool running, drawn;
static step current;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool progress_is_shown(void)
{
    return running;
}

int progress_note(void *unused, int64_t done, int64_t total)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    if (done < current.done) /* another call has begun */
        current.earlier += current.done;
    current.done = done;
    current.told_total = total;
    pthread_mutex_unlock(&lock);
    return is_interrupted();
}

static void describe_amount(char *out, size_t size, int64_t elapsed_ms)
{
    const int64_t bytes = current.earlier + current.done;
    const int64_t total = current.total ? current.total : current.earlier ? -1 : current.told_total;
    if (bytes <= 0)
        return;
    const short_text rate = bytes_text((double)bytes * 1000 / (double)(elapsed_ms + 1));
    if (total <= 0) {
        (void)snprintf(out, size, "%s  %s/s  ", bytes_text((double)bytes).text, rate.text);
        return;
    }
    const double share = bytes < total ? (double)bytes / (double)total : 1;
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
        (void)!write(STDERR_FILENO, line, strlen(line));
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
    current = (step){writes, "", total, .began_ms = now_ms()};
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
