/* Ending by a signal without leaving a partial file. */
#ifndef CSPARSE_CLI_INTERRUPT_H
#define CSPARSE_CLI_INTERRUPT_H

/* From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT, unless ignored, remove the temporary files that
 * the library has open, and then end the process as they would have. */
void handle_interrupts(void);

#endif
