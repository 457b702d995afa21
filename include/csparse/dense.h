/* Dense vectors and blocks. */
#ifndef CSPARSE_DENSE_H
#define CSPARSE_DENSE_H

#include <csparse/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum csparse_order {
    CSPARSE_COLUMN_MAJOR = 0, /* element (i, j) is data[i + j * leading] */
    CSPARSE_ROW_MAJOR = 1     /* element (i, j) is data[i * leading + j] */
} csparse_order;

/* A view of the caller's memory; it owns nothing. A vector is a block of one column. `data` is
 * aligned to its element (to one component, for complex types), and may be NULL if there are no
 * elements. A call that only reads a view never writes through it. */
typedef struct csparse_dense {
    void *data;
    int64_t rows, cols;
    int64_t leading; /* at least rows if column-major, and cols if row-major */
    csparse_type type;
    csparse_order order;
    csparse_place place; /* place.stream is ignored: calls take a stream of their own */
} csparse_dense;

/* Views of elements that lie side by side. Nothing is checked until a view is used. */
CSPARSE_API csparse_dense csparse_host_vector(csparse_type type, void *data, int64_t length);
CSPARSE_API csparse_dense csparse_vector(csparse_type type, void *data, int64_t length,
                                         csparse_place place);
CSPARSE_API csparse_dense csparse_block(csparse_type type, void *data, int64_t rows, int64_t cols,
                                        csparse_order order, csparse_place place);

#ifdef __cplusplus
}
#endif

#endif
