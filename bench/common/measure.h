/* What every benchmark program needs. A program prints one JSON line per sample, which the driver
 * collects, and exits with a message on any failure. */
#ifndef CSPARSE_BENCH_MEASURE_H
#define CSPARSE_BENCH_MEASURE_H

#include <csparse/csparse.h>

#include <stdbool.h>

/* The exit status of a program that this machine cannot run. */
#define EXIT_SKIPPED 77

__attribute__((noreturn)) void die(const char *what, const char *why);
void require(csparse_status status);
void require_system(bool succeeded, const char *what); /* explains with errno */
void require_equal(const csparse_matrix *found, const csparse_matrix *expected);
int64_t parse_count(const char *text);
csparse_compression parse_mode(const char *text); /* none, fast or small */

/* Prints the sample {"name": value}. For a mode of compression, the name is "MODE name". */
void report(const char *name, double value);
void report_for(csparse_compression mode, const char *name, double value);

/* Seconds on a steady clock. */
double now(void);

/* The seconds of processor time that all of this process's threads have used. */
double cpu_time(void);

/* What this process has taken through read() and its kin so far. */
double bytes_read(void);

/* Restarts the peak of resident memory, and returns the bytes that are resident now. */
double reset_peak_memory(void);

/* Reports the peak since that call, above `baseline`. Silent on a system that does not tell. */
void report_peak_memory(csparse_compression mode, const char *name, double baseline);

/* Untouched memory, advised to use huge pages. Release it with free. */
void *huge_pages(size_t bytes);

/* Touches and frees this much memory. A virtual machine may hand idle pages back to its host, and
 * whichever sample met them next would take several times as long. */
void wake_free_memory(size_t bytes);

/* Runs task(context, item) for each item of [0, items) on `threads` threads, counting the caller's.
 */
void on_threads(int threads, int64_t items, void (*task)(void *, int64_t), void *context);

/* The seconds that one csparse_load, or one csparse_save without fsync, takes. */
double time_load(csparse_matrix **out, const char *path, csparse_place place, int threads);
double time_save(const csparse_matrix *matrix, const char *path, csparse_compression mode,
                 void *stream, int threads);

/* The seconds from csparse_send on one thread to the return of csparse_recv on another, through a
 * Unix socket. `stream` is the sender's. */
double time_send(csparse_matrix **out, csparse_place place, const csparse_matrix *matrix,
                 csparse_compression mode, void *stream, int threads);

size_t file_bytes(const char *path);

#endif
