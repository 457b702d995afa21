/* The types that a matrix gets when a caller asks for others. */
#ifndef CSPARSE_MATRIX_RETYPE_H
#define CSPARSE_MATRIX_RETYPE_H

#include "src/matrix/matrix.h"

BEGIN_C

/* Refuses a request that no matrix could meet. */
csparse_status retype_check(csparse_type offset_type, csparse_type index_type,
                            csparse_type value_type);

/* Changes *info to the requested types and base (0 or 1); CSPARSE_SAME_TYPE keeps a type, unless
 * the other index type forces it to follow. CSPARSE_OVER_LIMIT if the shape does not fit. */
csparse_status info_retype(csparse_info *info, csparse_type offset_type, csparse_type index_type,
                           csparse_type value_type, int base);

/* If the shape or nnz does not fit the types of *info, makes both offsets and indices 64-bit:
 * cuSPARSE takes no mixed widths. */
void info_widen(csparse_info *info);

/* Whether an array's bytes differ between the two. */
bool retype_changes(const csparse_info *to_info, const csparse_info *from_info, array_id array);

/* Converts `count` elements of one array from the types and base of `from_info` to those of
 * `to_info`, on the host. `first` is their place in the array. */
csparse_status retype_run(void *to, const csparse_info *to_info, const void *from,
                          const csparse_info *from_info, array_id array, int64_t first,
                          int64_t count);

/* A copy of a host matrix with the types and base of `wanted`, which came from info_retype. */
csparse_status retype_host(csparse_matrix **out, const csparse_matrix *matrix,
                           const csparse_info *wanted, int threads);

END_C

#endif
