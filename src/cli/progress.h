/* One line on standard error that shows how long work is going, if that is a terminal. */
#ifndef CSPARSE_CLI_PROGRESS_H
#define CSPARSE_CLI_PROGRESS_H

#include <stdint.h>

void progress_start(void);

/* Each begins a new step. `bytes` is how many it will read, or not positive if that is unknown. */
void progress_reading(const char *path, int64_t bytes);
void progress_writing(const char *path);

/* Erases the line for good. It must come before any message or output. */
void progress_stop(void);

/* The same in a signal handler that ends the process. */
void progress_abandon(void);

#endif
