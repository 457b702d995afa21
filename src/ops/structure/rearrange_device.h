/* The device's side of <csparse/structure.h>, for arguments that have passed their checks. Each
 * call gives what its host counterpart does, enters the device itself, and returns finished. */
#ifndef CSPARSE_OPS_STRUCTURE_REARRANGE_DEVICE_H
#define CSPARSE_OPS_STRUCTURE_REARRANGE_DEVICE_H

#include "src/ops/structure/window.h"

#include <csparse/dense.h>

BEGIN_C

csparse_status assemble_device(csparse_matrix **out, const csparse_info *info, const void *rows,
                               const void *cols, const void *values, csparse_place place);
csparse_status switch_layout_device(csparse_matrix **out, const csparse_matrix *matrix,
                                    void *stream);
csparse_status canonicalize_device(csparse_matrix **out, const csparse_matrix *matrix,
                                   void *stream);
csparse_status expand_triangle_device(csparse_matrix **out, const csparse_matrix *matrix,
                                      const window *part, void *stream);

/* In these two, `info` is the result's, but for nnz. */
csparse_status window_take_device(csparse_matrix **out, const csparse_info *info,
                                  const csparse_matrix *matrix, window part, void *stream);
csparse_status from_dense_device(csparse_matrix **out, const csparse_info *info,
                                 csparse_dense dense);

/* A matrix of this info from the lines that begin at `line`, whose first entry is `first`. */
csparse_status copy_lines_device(csparse_matrix **out, const csparse_info *info,
                                 const csparse_matrix *matrix, int64_t line, int64_t first,
                                 void *stream);

csparse_status retype_device(csparse_matrix **out, const csparse_matrix *matrix,
                             const csparse_info *wanted, void *stream);

/* In place, for complex values. */
csparse_status conjugate_device(csparse_matrix *matrix, void *stream);

/* Clears `out` and writes the entries of a canonical matrix where dense_target says. */
csparse_status scatter_device(csparse_dense out, bool diagonal, const csparse_matrix *matrix,
                              void *stream);

END_C

#endif
