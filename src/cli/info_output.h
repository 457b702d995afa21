/* What 'csparse info' shows, for people or as JSON. */
#ifndef CSPARSE_CLI_INFO_OUTPUT_H
#define CSPARSE_CLI_INFO_OUTPUT_H

#include "pattern.h"

/* What reading an entry has shown. */
typedef struct findings {
    row_lengths rows;
    const char *symmetry; /* NULL if it is not known */
} findings;

/* `found` has an element for each entry of `file`. */
void show_facts(const char *operand, const csparse_contents *file, const findings *found,
                bool json);

#endif
