/* Sparse products by cuSPARSE, on the current device. */
#ifndef CSPARSE_OPS_COMBINE_SPGEMM_CUSPARSE_H
#define CSPARSE_OPS_COMBINE_SPGEMM_CUSPARSE_H

#include "src/ops/combine/combine.h"

BEGIN_C

/* The operands have entries and aligned arrays. They and the result have base 0 and one width for
 * all offsets and indices. If every algorithm of cuSPARSE's lacks the
 * resources, this succeeds and leaves *out NULL. The caller destroys *out either way. */
csparse_status spgemm_cusparse(csparse_matrix **out, const combination *c);

END_C

#endif
