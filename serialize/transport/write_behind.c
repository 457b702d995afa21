#include "serialize/transport/write_behind.h"

#include "src/base/arithmetic.h"
#include "src/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Only whole steps are sent. No page of the cache is larger, so none is sent while it is still
 * being filled, by us or by a process that writes the part before ours. */
#define STEP_BYTES (2 * MIB)

write_behind write_behind_begin(int64_t position)
{
    return (write_behind){true, (int64_t)round_up((size_t)position, STEP_BYTES)};
}

static bool is_refusal(int error)
{
    return error == ENOSYS || error == EOPNOTSUPP || error == EINVAL || error == ESPIPE ||
           error == EPERM || error == EACCES;
}

/* Linux reports a failed writeback once to each open file. The flags that wait would take that
 * report; without them it is kept for fsync. A failure to start is ours alone to report. */
csparse_status write_behind_advance(write_behind *behind, int fd, int64_t end)
{
    const int64_t first = behind->sent, last = end - end % (int64_t)STEP_BYTES;
    if (!behind->is_on || last <= first)
        return CSPARSE_OK;
    behind->sent = last;
    if (TEMP_FAILURE_RETRY(sync_file_range(fd, first, last - first, SYNC_FILE_RANGE_WRITE)) == 0)
        return CSPARSE_OK;
    behind->is_on = false;
    return is_refusal(errno) ? CSPARSE_OK : fail_errno(errno, "cannot write to the disk");
}
