/* Takes a rectangle of the matrix that an entry means, by passing over its entries in bounded
 * memory. */
#ifndef CSPARSE_CSP_READ_SCAN_H
#define CSPARSE_CSP_READ_SCAN_H

#include "serialize/csp/read/listed_entry.h"

/* The shape and settings of such a rectangle; nnz is left as it is. */
csparse_info info_of_part(const csparse_info *whole, element_range lines, element_range across);

/* What csparse_slice gives for these lines and the indices across them, as a host matrix with the
 * stored types and base. It is held against the options' limit before it is allocated. */
csparse_status scan_rectangle(csparse_matrix **out, listed_entry *entry, element_range lines,
                              element_range across, const csparse_read_options *options);

#endif
