/* Ending by a signal without leaving a partial file. */
#ifndef CSPARSE_CLI_INTERRUPT_H
#define CSPARSE_CLI_INTERRUPT_H

#include <stdbool.h>

/* From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT, unless ignored, erase the progress line and then
 * end the process as they would have. */
void handle_interrupts(void);

/* From now on they wait for end_if_interrupted, so that the library's call can be cancelled and
 * remove its temporary file. */
void defer_interrupts(void);
bool is_interrupted(void);
void end_if_interrupted(void);

#endif
