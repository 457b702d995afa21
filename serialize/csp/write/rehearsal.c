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

static csparse_status run_pass(sink *out, const rehearsal *how, int64_t room)
{
    *out = (sink){.kind = SINK_FIXED, .measures_up_to = how->most};
    if (how->mode > CSPARSE_COMPRESS_NONE)
        out->channel.meter = how->progress;
    if (room > 0 && (out->memory.data = memory_new((size_t)room, 1)))
        out->memory.capacity = (size_t)room;
    return how->pass(how->context, out);
}

csparse_status rehearse(sink *out, rehearsal how)
{
    if (how.mode <= CSPARSE_COMPRESS_NONE)
        return run_pass(out, &how, 0);
    const int64_t with_records = add_saturated(how.bytes, how.bytes / 256 + (int64_t)MIB);
    const csparse_status status =
        run_pass(out, &how, min_i64(min_i64(with_records, how.most), spare_memory(how.processes)));
    byte_list *kept = &out->memory;
    if (!kept->data || (status == CSPARSE_OK && (size_t)out->position <= kept->capacity))
        return status;
    free(kept->data);
    *kept = (byte_list){0};
    /* The room that was meant to save time may be what the encoder lacked. */
    return status == CSPARSE_OUT_OF_MEMORY ? run_pass(out, &how, 0) : status;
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
