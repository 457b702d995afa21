/* One line on standard error that shows how long work is going, if that is a terminal. */
#ifndef CSPARSE_CLI_PROGRESS_H
#define CSPARSE_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

void progress_start(void);

/* Each begins a new step. `bytes` is how many its calls will read together, -1 if that is unknown,
 * or 0 for a step of one call, which tells its own total. */
void progress_reading(const char *path, int64_t bytes);
void progress_writing(const char *path);

/* Whether there is a line. */
bool progress_is_shown(void);

/* The csparse_progress_fn for every call. It also cancels the call once a signal has come. */
int progress_note(void *unused, int64_t done, int64_t total);

/* Erases the line for good. It must come before any message or output. */
void progress_stop(void);

/* The same in a signal handler that ends the process. */
void progress_abandon(void);

#endif
