/* A range of a file that is open already. */
#ifndef CSPARSE_SERIALIZE_LOAD_PART_H
#define CSPARSE_SERIALIZE_LOAD_PART_H

#include "serialize/csp/read/listed_entry.h"

/* csparse_load_rows of a CSR entry, or csparse_load_cols of a CSC one. The options are resolved. */
csparse_status load_lines(csparse_matrix **out, listed_entry *entry, element_range lines,
                          const csparse_read_options *options);

#endif
