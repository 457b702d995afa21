/* What 'csparse info' shows, for people or as JSON. */
#ifndef CSPARSE_CLI_INFO_OUTPUT_H
#define CSPARSE_CLI_INFO_OUTPUT_H

#include "pattern.h"

/* `rows` has an element for each entry of `file`. */
void show_facts(const char *operand, const csparse_contents *file, const row_lengths *rows,
                bool json);

#endif
