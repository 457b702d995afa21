#include "serialize/transport/read_ahead.h"

#include "src/base/arithmetic.h"

#include <sys/mman.h>
#include <sys/resource.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22 /* Linux 5.14 */
#endif

#define BLOCK_BYTES (2 * MIB) /* a huge page */

/* mincore and cachestat hide the cache of a file that we may not write, and a read that does not
 * wait would bring in small pages. */
static long blocks_read(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_inblock : 0;
}

read_ahead read_ahead_begin(const source *in)
{
    return source_is_seekable(in) && !in->bytes ? (read_ahead){in, blocks_read()} : (read_ahead){0};
}

/* A fault in a mapping that wants huge pages reads a whole block into one, and starts on the next
 * blocks. POSIX_FADV_WILLNEED would fill the cache with small pages, which cost so much more to add
 * and to copy from that it gains nothing on a fast disk, and slows every later load. The mapping is
 * never read, so a file that shrinks raises no SIGBUS. */
static bool fault_in(int fd, size_t first, size_t end)
{
    const size_t size = end - first + (size_t)READ_AHEAD_REACH;
    char *view = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, (off_t)first);
    if (view == MAP_FAILED)
        return false;
    bool taken = madvise(view, size, MADV_HUGEPAGE) == 0;
    for (size_t at = 0; taken && at < end - first; at += BLOCK_BYTES)
        taken = madvise(view + at, 1, MADV_POPULATE_READ) == 0;
    munmap(view, size);
    return taken;
}

void read_ahead_through(read_ahead *ahead, int64_t position, int64_t bytes)
{
    const source *in = ahead->in;
    if (!in)
        return;
    /* The blocks that start here. One that starts earlier belongs to the bytes before these. */
    const size_t first = round_up((size_t)(in->origin + position), BLOCK_BYTES);
    const size_t end = (size_t)(in->origin + min_i64(position + bytes, in->size));
    if (first < end && blocks_read() != ahead->blocks_before &&
        !fault_in(in->channel.fd, first, end))
        ahead->in = NULL;
}
