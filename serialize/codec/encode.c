/* Choosing how to store a chunk quickly. */
#include "serialize/codec/encoder.h"
#include "src/base/cpu.h"
#include "src/base/float_mode.h"

encoder *encoder_new(void)
{
    encoder *work = memory_sparse(sizeof *work);
    if (!work)
        return NULL;
    work->zstd = NULL;
    work->last_bytes = 0;
    work->staged.loops = cpu_has_avx2() ? &shrink_avx2 : &shrink_portable;
    return work;
}

void encoder_free(encoder *work)
{
    if (work)
        ZSTD_freeCCtx(work->zstd);
    free(work);
}

typedef struct trial {
    chunk_plan plan;
    size_t bytes; /* of the sample */
    uint32_t flags;
} trial;

static uint32_t sample_words(const encoder *work)
{
    return work->count > 2 * SAMPLE_WORDS ? SAMPLE_WORDS : work->count;
}

static trial try_plan(encoder *work, chunk_plan plan)
{
    staged_chunk *s = &work->staged;
    const uint32_t count = sample_words(work);
    const size_t skipped = (work->count - count) / 2 * type_size(s->type);
    stage_chunk(s, (const uint8_t *)work->run.data + skipped, count, plan);
    return (trial){plan, estimate_chunk(s), s->flags};
}

/* Copies are slow to find, so they must save a fair share. The whole chunk has more of them than
 * the sample. */
static trial without_idle_copies(encoder *work, trial with)
{
    trial without = with;
    without.plan.shortest_copy = 0;
    if (with.flags & HAS_COPIES)
        without = try_plan(work, without.plan);
    return with.bytes < without.bytes - without.bytes / 64 ? with : without;
}

chunk_plan plan_from_sample(bool *hopeful, encoder *work)
{
    const csparse_type type = work->staged.type;
    const element_order order = work->run.order;
    const uint32_t count = sample_words(work);
    const size_t raw = count * type_size(type);
    *hopeful = true;
    trial best =
        try_plan(work, (chunk_plan){.delta = order != ORDER_NONE,
                                    .shortest_copy = class_of(type) == CLASS_REAL ? 2 : 4,
                                    .dictionary = order != ORDER_ROWS || !work->may_use_second,
                                    .floats = type == CSPARSE_F64 && work->may_use_second});
    if (best.bytes < count / 16) { /* under half a bit a word: nothing else comes close */
        best.plan.dictionary = true;
        return best.plan;
    }
    if (order == ORDER_ROWS && work->may_use_second) {
        const trial rows =
            try_plan(work, (chunk_plan){.rows = true, .shortest_copy = 4, .dictionary = true});
        /* Rows cost bits even where they repeat, so over a whole chunk long copies gain on them. */
        const bool regular = best.bytes < count / 4;
        best = rows.bytes * (regular ? 3 : 2) < 2 * best.bytes ? rows : best;
    }
    best = without_idle_copies(work, best);
    best.plan.dictionary = best.flags & HAS_DICTIONARY;
    /* Values may repeat at distances that no sample spans, as in a symmetric matrix. */
    if (!best.plan.dictionary && order == ORDER_NONE && best.bytes > raw / 4 &&
        count < work->count && type_size(type) >= 4) {
        stage_chunk(&work->staged, work->run.data, work->count, (chunk_plan){0});
        best.plan.dictionary = words_recur(&work->staged.dictionary, work->staged.words,
                                           best.plan.floats ? BUT_FOR_SIGN | BUT_FOR_LAST_BITS : 0);
    }
    *hopeful = best.plan.dictionary || worth_decoding(best.bytes, raw);
    return best.plan;
}

static size_t pack_by_plan(encoder *work, chunk_plan plan)
{
    stage_chunk(&work->staged, work->run.data, work->count, plan);
    return compose(work->composed, &work->staged, CUT_BY_MEANING, false).size;
}

/* Planning takes a good part of the time, so a plan is kept while it gives about the same size. */
static void encode_fast(encoding *best, encoder *work)
{
    const size_t last = work->run.follows ? work->last_bytes : 0;
    size_t bytes = last ? pack_by_plan(work, work->last_plan) : SIZE_MAX;
    if (bytes > last + last / 4 + FEWEST_PACKED_BYTES) {
        bool hopeful;
        work->last_plan = plan_from_sample(&hopeful, work);
        bytes = hopeful ? pack_by_plan(work, work->last_plan) : best->bytes;
    }
    work->last_bytes = worth_decoding(bytes, best->bytes) ? bytes : 0;
    if (work->last_bytes)
        *best = (encoding){codec_for(work->staged.flags, false),
                           memcpy(best->out, work->composed, bytes), bytes};
}

static csparse_status encoder_start(encoder **work, element_run run, int version)
{
    if (!*work && !(*work = encoder_new()))
        return CSPARSE_OUT_OF_MEMORY;
    (*work)->run = run;
    (*work)->count = (uint32_t)run.count * (class_of(run.type) == CLASS_COMPLEX ? 2 : 1);
    (*work)->may_use_second = version >= 2;
    (*work)->staged.type = component_type(run.type);
    return CSPARSE_OK;
}

csparse_status chunk_encode(codec_id *codec, void *out, size_t *bytes, encoder **work,
                            element_run run, csparse_compression mode, int version)
{
    encoding best = {CODEC_RAW, out, (size_t)run.count * type_size(run.type)};
    csparse_status status = CSPARSE_OK;
    if (best.bytes >= FEWEST_PACKED_BYTES) {
        TRY(encoder_start(work, run, version));
        const fenv_t callers = float_mode_enter();
        if (mode == CSPARSE_COMPRESS_FAST)
            encode_fast(&best, *work);
        else
            status = encode_small(&best, *work);
        status = float_mode_leave(&callers, status);
    }
    *codec = best.codec;
    *bytes = best.bytes;
    return status;
}
