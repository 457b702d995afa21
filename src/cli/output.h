/* Output files, as far as the library does not see to them. */
#ifndef CSPARSE_CLI_OUTPUT_H
#define CSPARSE_CLI_OUTPUT_H

#include "command.h"

bool is_terminal(const char *path);

/* Before the library writes to the path: has the options show progress, and lets a signal cancel
 * the writing of a file. */
void watch_output(csparse_write_options *options, const char *path);

/* Replaces a file atomically, or streams to "-", a FIFO or a device. */
outcome write_whole(const char *operand, const void *bytes, size_t size);

#endif
