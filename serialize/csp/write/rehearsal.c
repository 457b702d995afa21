#include "serialize/csp/write/rehearsal.h"

#include "serialize/csp/write/parts.h"

#include <sys/resource.h>

/* A quarter of what this process has never used of its share. malloc itself seldom refuses. */
static int64_t spare_memory(int processes)
{
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return 0;
    return (csparse_host_memory() / processes - usage.ru_maxrss * (int64_t)KIB) / 4;
}

void rehearsal_open(sink *out, csparse_compression mode, int64_t bytes, int64_t most, int processes,
                    meter *progress)
{
    *out = (sink){.kind = SINK_FIXED, .measures_up_to = most};
    if (mode <= CSPARSE_COMPRESS_NONE)
        return;
    out->channel.meter = progress;
    const int64_t with_records = add_saturated(bytes, bytes / 256 + (int64_t)MIB);
    const int64_t room = min_i64(min_i64(with_records, most), spare_memory(processes));
    if (room > 0 && (out->memory.data = memory_new((size_t)room, 1)))
        out->memory.capacity = (size_t)room;
}

/* In pieces, as a second pass would, for a callback's sake and for a deadline's. */
csparse_status rehearsal_replay(const sink *kept, sink *out)
{
    const byte_list *all = &kept->memory;
    for (size_t done = 0; done < all->size; done += SEGMENT_BYTES)
        TRY(sink_write(out, all->data + done, min_size(SEGMENT_BYTES, all->size - done)));
    return CSPARSE_OK;
}

csparse_status rehearsal_check(const sink *out, int64_t bytes)
{
    if (bytes == out->position)
        return CSPARSE_OK;
    return fail(CSPARSE_BAD_ARGUMENT,
                "the matrix changed while it was being written, or its device's free memory did");
}
