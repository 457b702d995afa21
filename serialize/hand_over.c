#include "serialize/hand_over.h"

#include "serialize/csp/read/walker.h"
#include "serialize/csp/write/writer.h"

csparse_status hand_over_write(sink *out, const csparse_info *info, const shared_memory *shared)
{
    const head entry = {.kind = CSPARSE_ENTRY_MATRIX, .info = *info, .shared = *shared};
    writer w;
    csparse_status status = writer_open(&w, out);
    if (status == CSPARSE_OK)
        status = writer_head(&w, &entry);
    if (status == CSPARSE_OK)
        status = writer_end(&w, info->nnz);
    return writer_close(&w, status);
}

static csparse_status walk(walker *w)
{
    bool found;
    segment none; /* the walker refuses any */
    w->takes_hand_over = true;
    TRY(walker_next_entry(w, &found));
    if (!found || !w->entry.shared.bytes)
        return fail(CSPARSE_UNSUPPORTED,
                    "the message is not a hand-over; csparse_recv reads what csparse_send wrote");
    TRY(walker_next_segment(w, &none, &found));
    TRY(walker_next_entry(w, &found));
    return found ? fail(CSPARSE_CORRUPT, "the hand-over has more than one entry") : CSPARSE_OK;
}

csparse_status hand_over_read(csparse_info *info, shared_memory *shared, source *in)
{
    walker w;
    csparse_status status = walker_open(&w, in);
    if (status == CSPARSE_OK)
        status = walk(&w);
    *info = w.entry.info;
    *shared = w.entry.shared;
    walker_close(&w);
    return status;
}
