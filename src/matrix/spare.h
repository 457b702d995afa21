/* Memory that its owner keeps from one snapshot to the next, since new memory is slow to get. Any
 * threads may take and give at once. */
#ifndef CSPARSE_MATRIX_SPARE_H
#define CSPARSE_MATRIX_SPARE_H

#include "src/device/buffer.h"

BEGIN_C

typedef struct spare {
    struct spare *next;
    void *data;
    int64_t bytes;
    csparse_place place;
} spare;

/* The smallest of the list that has room, or else a new one in exchange for one that has not. So a
 * list never has more than were once in use together. */
csparse_status spare_take(spare **out, spare **list, int64_t bytes, csparse_place place);
void spare_give(spare **list, spare *unused);

/* Once nobody else uses the list. */
void spares_free(spare *list);

END_C

#endif
