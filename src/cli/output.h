/* Output files, as far as the library does not see to them. */
#ifndef CSPARSE_CLI_OUTPUT_H
#define CSPARSE_CLI_OUTPUT_H

#include "command.h"

bool is_terminal(const char *path);

/* Replaces a file atomically, or streams to "-", a FIFO or a device. */
outcome write_whole(const char *operand, const void *bytes, size_t size);

#endif
