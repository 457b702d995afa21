/* Operations that rearrange a matrix. Each works for every value type, leaves its input alone, and
 * makes a new matrix in the input's place, which the caller destroys. */
#ifndef CSPARSE_STRUCTURE_H
#define CSPARSE_STRUCTURE_H

#include <csparse/matrix.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same stored entries and settings in the given layout. */
CSPARSE_API csparse_status csparse_convert(csparse_matrix **out, const csparse_matrix *matrix,
                                           csparse_layout layout, void *stream);

/* The same matrix with ascending indices and duplicates added up, in their stored order. */
CSPARSE_API csparse_status csparse_canonicalize(csparse_matrix **out, const csparse_matrix *matrix,
                                                void *stream);

/* The same mathematical matrix as a general one: a symmetric or Hermitian triangle is mirrored,
 * ignored entries are dropped, and a unit diagonal is stored. */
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
