/* Testing an entry for symmetry, which takes the whole matrix in memory. */
#ifndef CSPARSE_CLI_SYMMETRY_H
#define CSPARSE_CLI_SYMMETRY_H

#include "input.h"

/* Sets *out to a word for the matrix's symmetry. Unless it is `demanded`, a matrix that is large or
 * does not load is passed over in silence, and *out is NULL. `entry` is as input_choose gives it.
 */
outcome name_symmetry(const char **out, const input *in, const csparse_entry *entry, bool demanded);

#endif
