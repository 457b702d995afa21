/* The calls of <csparse/structure.h> for a host matrix that matrix_describe has accepted. `threads`
 * is a request, as for cpu_threads. */
#ifndef CSPARSE_OPS_STRUCTURE_REARRANGE_H
#define CSPARSE_OPS_STRUCTURE_REARRANGE_H

#include "src/ops/structure/window.h"

BEGIN_C

/* CSR from CSC, or CSC from CSR. Its indices never fall within a line. */
csparse_status switch_layout_host(csparse_matrix **out, const csparse_matrix *matrix, int threads);

csparse_status canonicalize_host(csparse_matrix **out, const csparse_matrix *matrix, int threads);

/* For any kind but general. Unless `part` is NULL, only that is made. */
csparse_status expand_host(csparse_matrix **out, const csparse_matrix *matrix, const window *part,
                           int threads);

END_C

#endif
