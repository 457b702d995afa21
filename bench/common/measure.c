#include "bench/common/measure.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void die(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

void require(csparse_status status)
{
    if (status != CSPARSE_OK)
        die(csparse_status_name(status), csparse_last_error());
}

void require_system(bool succeeded, const char *what)
{
    if (!succeeded)
        die(what, strerror(errno));
}

void require_equal(const csparse_matrix *found, const csparse_matrix *expected)
{
    int equal = 0;
    require(csparse_equal(&equal, found, expected, NULL));
    if (!equal)
        die("wrong answer", "the matrix that arrived is not the one that was written");
}

int64_t parse_count(const char *text)
{
    char *end = NULL;
    const long long count = strtoll(text, &end, 10);
    if (end == text || *end || count < 0 || count > INT32_MAX)
        die(text, "expected a whole number from 0 to 2147483647");
    return count;
}

static const char *const mode_names[] = {[CSPARSE_COMPRESS_NONE] = "none",
                                         [CSPARSE_COMPRESS_FAST] = "fast",
                                         [CSPARSE_COMPRESS_SMALL] = "small"};

csparse_compression parse_mode(const char *text)
{
    for (csparse_compression mode = CSPARSE_COMPRESS_NONE; mode <= CSPARSE_COMPRESS_SMALL; mode++)
        if (strcmp(text, mode_names[mode]) == 0)
            return mode;
    die(text, "expected none, fast or small");
}

void report(const char *name, double value)
{
    printf("{\"%s\": %.12g}\n", name, value);
    fflush(stdout);
}

void report_for(csparse_compression mode, const char *name, double value)
{
    char whole[64];
    snprintf(whole, sizeof whole, "%s %s", mode_names[mode], name);
    report(whole, value);
}

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double cpu_time(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

/* Negative if the system has no such field. */
static double system_figure(const char *path, const char *field)
{
    double figure = -1;
    FILE *file = fopen(path, "r");
    if (!file)
        return figure;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, field, strlen(field)) == 0)
            figure = strtod(line + strlen(field), NULL);
    fclose(file);
    return figure;
}

static double status_bytes(const char *field)
{
    return 1024 * system_figure("/proc/self/status", field);
}

double bytes_read(void)
{
    return system_figure("/proc/self/io", "rchar:");
}

double reset_peak_memory(void)
{
    /* Where this is refused an older peak stays, which can only count against us. */
    FILE *control = fopen("/proc/self/clear_refs", "w");
    if (control) {
        fputs("5", control);
        fclose(control);
    }
    return status_bytes("VmRSS:");
}

void report_peak_memory(csparse_compression mode, const char *name, double baseline)
{
    const double peak = status_bytes("VmHWM:");
    if (peak >= 0 && baseline >= 0)
        report_for(mode, name, peak - baseline);
}

void *huge_pages(size_t bytes)
{
    void *block = NULL;
    if (posix_memalign(&block, (size_t)2 << 20, bytes) != 0)
        die("posix_memalign", "out of memory");
    madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

typedef struct job {
    void (*task)(void *, int64_t);
    void *context;
    int64_t items;
    _Atomic int64_t next;
} job;

static void *take_items(void *argument)
{
    job *shared = argument;
    for (int64_t item = shared->next++; item < shared->items; item = shared->next++)
        shared->task(shared->context, item);
    return NULL;
}

void wake_free_memory(size_t bytes)
{
    volatile char *block = huge_pages(bytes);
    for (size_t at = 0; at < bytes; at += 4096)
        block[at] = 1;
    free((char *)block);
}

void on_threads(int threads, int64_t items, void (*task)(void *, int64_t), void *context)
{
    job shared = {.task = task, .context = context, .items = items};
    pthread_t helpers[255];
    int started = 0;
    while (started < threads - 1 && (size_t)started < sizeof helpers / sizeof *helpers) {
        errno = pthread_create(&helpers[started++], NULL, take_items, &shared);
        require_system(errno == 0, "pthread_create");
    }
    take_items(&shared);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

double time_load(csparse_matrix **out, const char *path, csparse_place place, int threads)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.place = place;
    options.threads = threads;
    const double start = now();
    require(csparse_load(out, path, &options));
    return now() - start;
}

double time_save(const csparse_matrix *matrix, const char *path, csparse_compression mode,
                 void *stream, int threads)
{
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.no_fsync = 1;
    options.compression = mode;
    options.stream = stream;
    options.threads = threads;
    const double start = now();
    require(csparse_save(matrix, path, &options));
    return now() - start;
}

typedef struct crossing {
    int ends[2];
    const csparse_matrix *sent;
    csparse_matrix **received;
    csparse_write_options writing;
    csparse_read_options reading;
} crossing;

static void run_end(void *context, int64_t end)
{
    const crossing *link = context;
    require(end == 0 ? csparse_recv(link->received, link->ends[0], &link->reading)
                     : csparse_send(link->sent, link->ends[1], &link->writing));
}

double time_send(csparse_matrix **out, csparse_place place, const csparse_matrix *matrix,
                 csparse_compression mode, void *stream, int threads)
{
    crossing link = {{-1, -1}, matrix, out, CSPARSE_WRITE_OPTIONS_INIT, CSPARSE_READ_OPTIONS_INIT};
    link.writing.compression = mode;
    link.writing.stream = stream;
    link.reading.place = place;
    link.writing.threads = link.reading.threads = threads;
    require_system(socketpair(AF_UNIX, SOCK_STREAM, 0, link.ends) == 0, "socketpair");
    const double start = now();
    on_threads(2, 2, run_end, &link);
    const double seconds = now() - start;
    close(link.ends[0]);
    close(link.ends[1]);
    return seconds;
}

size_t file_bytes(const char *path)
{
    struct stat about;
    require_system(stat(path, &about) == 0, path);
    return (size_t)about.st_size;
}
