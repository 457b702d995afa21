/* y = alpha A x + beta y on the host, where the lines of a general matrix are the rows of A. Each
 * row gathers its own sums, so threads share nothing and do not change the bits. */
#ifndef CSPARSE_OPS_PRODUCT_GATHER_HOST_H
#define CSPARSE_OPS_PRODUCT_GATHER_HOST_H

#include "src/matrix/dense.h"

typedef struct gathering {
    const csparse_matrix *matrix; /* of the type of x and y, or narrower */
    bool conjugated;
    const void *alpha, *beta; /* not in y */
    csparse_dense x, y;
    int64_t parts;
} gathering;

csparse_status gather_host(gathering job, int threads);

#endif
