/* Sends a file to the disk while it is still being written, so that the fsync at its end has little
 * left to wait for. */
#ifndef CSPARSE_TRANSPORT_WRITE_BEHIND_H
#define CSPARSE_TRANSPORT_WRITE_BEHIND_H

#include "src/base/status.h"

BEGIN_C

/* All zero does nothing. */
typedef struct write_behind {
    bool is_on;
    int64_t sent; /* the position up to which the disk has been given the file */
} write_behind;

/* For a file that is written in order from `position` on. */
write_behind write_behind_begin(int64_t position);

/* Notes that the file is written up to `end`. It does not replace the
 * fsync. A system that refuses is left alone from then on, but a failure to write is returned. */
csparse_status write_behind_advance(write_behind *behind, int fd, int64_t end);

END_C

#endif
