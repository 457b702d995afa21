/* Keeps a disk busy ahead of threads that read a file in pieces and out of order, which the kernel
 * takes for random access. It is only advice: if it is refused, or reading fails, the reads that
 * follow do the work and report the error. */
#ifndef CSPARSE_TRANSPORT_READ_AHEAD_H
#define CSPARSE_TRANSPORT_READ_AHEAD_H

#include "serialize/transport/source.h"

BEGIN_C

/* How far past the bytes that were asked for the kernel may go on reading. */
#define READ_AHEAD_REACH ((int64_t)8 << 20)

/* All zero does nothing. */
typedef struct read_ahead {
    const source *in;
    long blocks_before; /* that the thread had read from disks at the start */
} read_ahead;

/* Both calls belong to one thread, which must itself read a little of the file here and there:
 * nothing is done until such a read has gone to the disk, so a cached file costs next to nothing.
 */
read_ahead read_ahead_begin(const source *in);

/* Has the disk read these bytes and go on past them. Waits for about as much as was asked for. */
void read_ahead_through(read_ahead *ahead, int64_t position, int64_t bytes);

END_C

#endif
