/* Converting runs of elements on the host. */
#ifndef CSPARSE_BASE_CAST_H
#define CSPARSE_BASE_CAST_H

#include "src/base/status.h"

BEGIN_C

/* to[i] = from[i] by the rules of csparse_cast. `first` is the place of from[0] in its whole array,
 * for the message of CSPARSE_OVER_LIMIT. */
csparse_status cast_values(void *to, csparse_type to_type, const void *from, csparse_type from_type,
                           int64_t count, int64_t first);

/* to[i] = from[i] + shift, for offsets or indices. `name` is the array's, for the message. */
csparse_status cast_indices(void *to, csparse_type to_type, const void *from,
                            csparse_type from_type, int64_t count, int64_t shift, int64_t first,
                            const char *name);

END_C

#endif
