/* What the readers of other formats share. */
#ifndef CSPARSE_FORMATS_READING_H
#define CSPARSE_FORMATS_READING_H

#include "serialize/transport/source.h"
#include "src/ops/window.h"

/* The end of a reader that had to make the matrix, even if a NULL `out` asks only for a check. */
csparse_status publish_or_drop(csparse_matrix **out, csparse_matrix *made, csparse_status status);

/* Whether checking triplets means assembling them: only a sum of integers can fail. That is left
 * out where the offsets would take far more memory than the entries. */
bool check_needs_assembly(const csparse_info *info);

/* check_max_bytes for a matrix that is only checked. Its offsets are never made, so they count only
 * against a limit that the caller has set. */
csparse_status check_unmade_bytes(const csparse_info *info, const csparse_read_options *options);

/* Calls options->warn, if there is one. */
void warn_caller(const csparse_read_options *options, const char *format, ...) PRINTF_LIKE(2);

#endif
