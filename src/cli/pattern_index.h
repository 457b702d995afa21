/* Finding the matrix of a file that an update fits, reading each matrix's pattern at most once. */
#ifndef CSPARSE_CLI_PATTERN_INDEX_H
#define CSPARSE_CLI_PATTERN_INDEX_H

#include "input.h"

typedef struct pattern_index pattern_index;

/* NULL if there is no memory. Release it with free. */
pattern_index *pattern_index_new(const csparse_contents *contents);

/* The first matrix with the update's pattern. If there is none, one that could not be read and so
 * may have it; else NULL. */
const csparse_entry *pattern_index_find(const input *in, const csparse_entry *update);

#endif
