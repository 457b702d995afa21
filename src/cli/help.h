/* The help and the man page, made from the same tables and written to standard output. */
#ifndef CSPARSE_CLI_HELP_H
#define CSPARSE_CLI_HELP_H

#include "command.h"

/* The lists end with NULL. */
void show_overview(const command *const *commands);
void show_manual(const command *const *commands);

void show_help(const command *chosen);

#endif
