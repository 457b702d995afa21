/* Choosing the smallest way to store a chunk: a few forms go through zstd at a quick level, and the
 * most promising at a slower one. */
#include "serialize/codec/encoder.h"

enum {
    TRIAL_LEVEL = 1,
    FINAL_LEVEL = 6,
    FEWEST_PIECE_BYTES = 512, /* a shorter piece does not pay for zstd tables of its own */
    LONG_VALUE_COPY = 16,
    LONG_INDEX_COPY = 64
};

/* Compresses packed data into work->frame. *size is SIZE_MAX if it does not fit `room`. */
static csparse_status deflate(size_t *size, encoder *work, const composition *c, size_t room,
                              int level)
{
    const size_t bytes = c->size;
    ZSTD_CCtx_reset(work->zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_compressionLevel, level);
    /* Among small integers, short matches happen by chance and cost more than their bytes. */
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_minMatch, 6);
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_searchLog, 4);
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_hashLog, 16); /* to bound each thread's memory */
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_chainLog, 16);
    ZSTD_CCtx_setPledgedSrcSize(work->zstd, bytes);
    ZSTD_inBuffer in = {c->to, 0, 0};
    ZSTD_outBuffer out = {work->frame, room, 0};
    size_t pending = bytes > MAX_INFLATED_BYTES;
    for (int piece = 0; in.size < bytes && pending == 0; piece++) {
        const size_t end = piece < c->piece_count ? c->piece_ends[piece] : bytes;
        if (end < bytes && end - in.size < FEWEST_PIECE_BYTES)
            continue;
        in.size = end;
        pending =
            ZSTD_compressStream2(work->zstd, &out, &in, end < bytes ? ZSTD_e_flush : ZSTD_e_end);
        if (ZSTD_isError(pending))
            return fail(CSPARSE_OUT_OF_MEMORY, "zstd reports: %s", ZSTD_getErrorName(pending));
    }
    *size = pending == 0 && in.pos == bytes ? out.pos : SIZE_MAX;
    return CSPARSE_OK;
}

typedef struct candidate {
    chunk_plan plan;
    word_cut cut;
    size_t bytes; /* at the trial level */
} candidate;

typedef struct contest {
    encoder *work;
    encoding *best;
    chunk_plan staged; /* the plan that work->staged holds */
    candidate leader;  /* among those in planes; a slow level does little for blocks */
} contest;

static void stage(contest *c, chunk_plan plan)
{
    stage_chunk(&c->work->staged, c->work->run.data, c->work->count, plan);
    c->staged = plan;
}

static void keep_if_smaller(contest *c, const void *bytes, size_t size, bool zstd)
{
    if (size < c->best->bytes)
        *c->best = (encoding){codec_for(c->work->staged.flags, zstd),
                              memcpy(c->best->out, bytes, size), size};
}

static csparse_status try_form(contest *c, word_cut cut, bool planes, int level)
{
    encoder *work = c->work;
    const composition packed = compose(work->composed, &work->staged, cut, planes);
    if (!planes)
        keep_if_smaller(c, packed.to, packed.size, false);
    size_t size;
    TRY(deflate(&size, work, &packed, sizeof work->frame, level));
    keep_if_smaller(c, work->frame, size, true);
    if (planes && size < c->leader.bytes)
        c->leader = (candidate){c->staged, cut, size};
    return CSPARSE_OK;
}

static bool same_plan(chunk_plan a, chunk_plan b)
{
    return a.delta == b.delta && a.rows == b.rows && a.shortest_copy == b.shortest_copy &&
           a.dictionary == b.dictionary && a.floats == b.floats;
}

static csparse_status try_candidates(contest *c, chunk_plan plan)
{
    const staged_chunk *s = &c->work->staged;
    const element_order order = c->work->run.order;
    stage(c, plan);
    TRY(try_form(c, CUT_BY_MEANING, false, TRIAL_LEVEL));
    const bool nearly_all_copies = s->literals < s->residuals / 8;
    if (s->flags & HAS_COPIES && (order == ORDER_NONE || nearly_all_copies))
        TRY(try_form(c, CUT_BY_MEANING, true, TRIAL_LEVEL));
    if (s->flags & HAS_COPIES) {
        /* zstd stores short matches in fewer bits. */
        plan.shortest_copy = order == ORDER_NONE ? LONG_VALUE_COPY : LONG_INDEX_COPY;
        plan.dictionary &= order == ORDER_NONE;
        stage(c, plan);
    }
    TRY(try_form(c, CUT_BY_MEANING, true, TRIAL_LEVEL));
    /* Floats that share their upper bytes are matched only where those lie side by side. */
    if (order == ORDER_NONE && !(s->flags & HAS_DECIMAL) && type_size(s->type) > 1 &&
        s->words.count > s->literals / 16) {
        plan.floats = false;
        if (s->flags & HAS_CORRECTIONS)
            stage(c, plan);
        TRY(try_form(c, CUT_NOT, true, TRIAL_LEVEL));
    }
    /* Where rows repeat, the sample cannot tell whether zstd will do better with them or without.
     */
    if (order == ORDER_ROWS && c->work->may_use_second && c->best->bytes < c->work->count / 4) {
        stage(c, (chunk_plan){
                     .delta = plan.rows, .rows = !plan.rows, .shortest_copy = LONG_INDEX_COPY});
        TRY(try_form(c, CUT_BY_MEANING, true, TRIAL_LEVEL));
    }
    return CSPARSE_OK;
}

csparse_status encode_small(encoding *best, encoder *work)
{
    if (!work->zstd && !(work->zstd = ZSTD_createCCtx()))
        return fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a zstd encoder");
    bool hopeful;
    chunk_plan plan = plan_from_sample(&hopeful, work);
    plan.thorough = true;
    plan.dictionary |= work->run.order == ORDER_NONE;
    contest c = {work, best, .leader.bytes = SIZE_MAX};
    TRY(try_candidates(&c, plan));
    if (c.leader.bytes > best->bytes + best->bytes / 8)
        return CSPARSE_OK;
    if (!same_plan(c.staged, c.leader.plan))
        stage(&c, c.leader.plan);
    return try_form(&c, c.leader.cut, true, FINAL_LEVEL);
}
