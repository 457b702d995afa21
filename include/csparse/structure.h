/* Operations that rearrange a matrix. Each works for every value type, leaves its input alone, and
 * makes a new matrix in the input's place, which the caller destroys. Offsets and indices keep
 * their types, but widen to 64 bits where the result needs it. The result does not depend on the
 * number of threads. A device matrix passes through host memory, after the work on `stream`. */
#ifndef CSPARSE_STRUCTURE_H
#define CSPARSE_STRUCTURE_H

#include <csparse/matrix.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same stored entries and settings in the given layout. After a change of layout the indices
 * are sorted, and duplicates lie side by side in their stored order. */
CSPARSE_API csparse_status csparse_convert(csparse_matrix **out, const csparse_matrix *matrix,
                                           csparse_layout layout, void *stream);

/* The same matrix with ascending indices and duplicates added up, in their stored order. Zeros
 * stay. Duplicates of a pattern become one entry, and those of bool their "or". An integer sum that
 * does not fit its type gives CSPARSE_OVER_LIMIT. */
CSPARSE_API csparse_status csparse_canonicalize(csparse_matrix **out, const csparse_matrix *matrix,
                                                void *stream);

/* The same mathematical matrix as a general one: a symmetric or Hermitian triangle is mirrored,
 * ignored entries are dropped, and a unit diagonal is stored. Fill and diagonal return to their
 * defaults, and a canonical matrix stays canonical. A general matrix is copied as it is. */
CSPARSE_API csparse_status csparse_expand(csparse_matrix **out, const csparse_matrix *matrix,
                                          void *stream);

/* The same entries with other types; CSPARSE_SAME_TYPE keeps one. Values round to the nearest of a
 * floating type, become true in bool unless zero, and are dropped for a pattern, whose entries
 * become ones in any other type. CSPARSE_OVER_LIMIT names the first number that would change in any
 * other way: an index or integer out of range, a fraction or NaN made an integer, a finite number
 * made infinite, or an imaginary part lost. */
CSPARSE_API csparse_status csparse_cast(csparse_matrix **out, const csparse_matrix *matrix,
                                        csparse_type offset_type, csparse_type index_type,
                                        csparse_type value_type, void *stream);

#ifdef __cplusplus
}
#endif

#endif
