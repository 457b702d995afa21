/* Choosing how to store a chunk. No choice here is part of the format. */
#include "serialize/codec/compose.h"
#include "src/base/cpu.h"
#include "src/base/scalar.h"

#include <string.h>
#include <zstd.h>

enum {
    FEWEST_BYTES = 256, /* below these, headers eat what packing saves */
    SAMPLE_WORDS = 4096,
    TRIAL_LEVEL = 3,
    FINAL_LEVEL = 12,
    FEWEST_PIECE_BYTES = 512 /* a shorter piece does not pay for zstd tables of its own */
};

struct encoder {
    ZSTD_CCtx *zstd;
    element_run run;
    uint32_t count; /* its words */
    int widened;    /* what `words` holds: 0 the words, 1 their differences, -1 neither */
    uint64_t words[MAX_WORDS];
    uint8_t composed[MAX_COMPOSED_BYTES + CODEC_SLACK];
    uint8_t frame[MAX_CHUNK_BYTES];
    composer composer;
};

void encoder_free(encoder *work)
{
    if (work)
        ZSTD_freeCCtx(work->zstd);
    free(work);
}

static word_list words_for(encoder *work, bool delta)
{
    const csparse_type type = work->composer.type;
    if (type_size(type) == sizeof(uint64_t) && !delta)
        return (word_list){work->run.data, work->count};
    if (work->widened != delta)
        work->composer.loops->widen(work->words, work->run.data, work->count, type_size(type),
                                    class_of(type) == CLASS_SIGNED, delta);
    work->widened = delta;
    return (word_list){work->words, work->count};
}

static size_t compose_whole(encoder *work, chunk_plan plan)
{
    const uint64_t first = unsigned_at(work->run.data, type_size(work->composer.type), 0);
    return compose(&work->composer, work->composed, words_for(work, plan.delta), first, plan);
}

/* A raw chunk needs no decoding, so `fast` takes no less gain than this. */
static bool worth_decoding(size_t packed, size_t raw)
{
    return packed < raw - raw / 6;
}

/* Tries the stages on a sample from the middle of the chunk. *hopeful is false if the sample shows
 * that packing will not be worth decoding. */
static chunk_plan plan_from_sample(bool *hopeful, encoder *work)
{
    composer *c = &work->composer;
    const bool floats = class_of(c->type) == CLASS_REAL;
    const chunk_plan everything = {work->run.ascends, floats ? 2 : 4, true, CUT_BY_MEANING, false};
    const word_list whole = words_for(work, everything.delta);
    word_list sample = whole;
    if (whole.count > 2 * SAMPLE_WORDS)
        sample = (word_list){whole.words + (whole.count - SAMPLE_WORDS) / 2, SAMPLE_WORDS};
    const size_t raw = sample.count * type_size(c->type);
    *hopeful = true;

    const size_t with_copies = compose(c, NULL, sample, 0, everything);
    const bool has_copies = c->flags & HAS_COPIES, cheap_words = with_copies < raw / 2;
    if (with_copies < sample.count / 8) /* under a bit a word: nothing else comes close */
        return everything;
    chunk_plan plan = everything;
    plan.shortest_copy = 0;
    const size_t without = has_copies ? compose(c, NULL, sample, 0, plan) : with_copies;

    /* The whole chunk gives copies more to find than the sample did, so they win a near tie. */
    if (has_copies && with_copies < without + (cheap_words ? 0 : without / 16))
        return everything;
    plan.dictionary = c->flags & HAS_DICTIONARY;
    /* Values may repeat at distances that no sample spans, as in a symmetric matrix. */
    if (!work->run.ascends && !cheap_words && sample.count < whole.count &&
        words_recur(&c->found, whole))
        return everything;
    *hopeful = worth_decoding(without, raw);
    return plan;
}

/* Compresses work->composed into work->frame. *size is SIZE_MAX if it does not fit `room`. */
static csparse_status deflate(size_t *size, encoder *work, size_t bytes, size_t room, int level)
{
    const composer *c = &work->composer;
    ZSTD_CCtx_reset(work->zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_minMatch, 4);
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_hashLog, 16); /* to bound each thread's memory */
    ZSTD_CCtx_setParameter(work->zstd, ZSTD_c_chainLog, 16);
    ZSTD_CCtx_setPledgedSrcSize(work->zstd, bytes);
    ZSTD_inBuffer in = {work->composed, 0, 0};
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

/* Tries each form at a quick level, then the best two at a slow one. *bytes is the size to beat. */
static csparse_status improve_with_zstd(codec_id *codec, void *out, size_t *bytes, encoder *work,
                                        chunk_plan packed)
{
    const bool delta = work->run.ascends;
    const uint32_t copy = class_of(work->composer.type) == CLASS_REAL ? 2 : 8;
    const chunk_plan plans[] = {
        packed,
        {delta, 0, false, CUT_BY_MEANING, true},
        {delta, 0, true, CUT_BY_MEANING, true},
        {delta, copy, true, CUT_BY_MEANING, true},
        {delta, copy, true, CUT_NOT, true},
        {delta, 0, false, CUT_NOT, true},
        {false, 0, false, CUT_IN_HALVES, true},
        {false, 0, false, CUT_NOT, true},
    };
    const size_t plan_count = COUNT_OF(plans) - !delta; /* the last would be a repeat */
    if (!work->zstd && !(work->zstd = ZSTD_createCCtx()))
        return fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a zstd encoder");

    size_t sizes[COUNT_OF(plans)], best = 0, second = 1;
    for (size_t i = 0; i < plan_count; i++) {
        TRY(deflate(&sizes[i], work, compose_whole(work, plans[i]), sizeof work->frame,
                    TRIAL_LEVEL));
        if (i > 0 && sizes[i] < sizes[best]) {
            second = best;
            best = i;
        } else if (i > 1 && sizes[i] < sizes[second]) {
            second = i;
        }
    }
    const struct {
        size_t plan;
        int level;
    } finals[] = {{best, FINAL_LEVEL}, {second, FINAL_LEVEL}, {best, TRIAL_LEVEL}};
    for (size_t i = 0; i < COUNT_OF(finals); i++) {
        const size_t trial = sizes[finals[i].plan];
        if (finals[i].level == TRIAL_LEVEL ? trial >= *bytes : trial / 3 * 2 >= *bytes)
            continue;
        size_t size;
        TRY(deflate(&size, work, compose_whole(work, plans[finals[i].plan]), *bytes - 1,
                    finals[i].level));
        if (size < *bytes) {
            memcpy(out, work->frame, size);
            *codec = CODEC_ZSTD;
            *bytes = size;
        }
    }
    return CSPARSE_OK;
}

static csparse_status encoder_start(encoder **work, element_run run)
{
    if (!*work) {
        *work = memory_sparse(sizeof **work);
        if (!*work)
            return CSPARSE_OUT_OF_MEMORY;
        (*work)->zstd = NULL;
        (*work)->composer.loops = cpu_has_avx2() ? &shrink_avx2 : &shrink_portable;
    }
    (*work)->run = run;
    (*work)->count = (uint32_t)run.count * (class_of(run.type) == CLASS_COMPLEX ? 2 : 1);
    (*work)->widened = -1;
    (*work)->composer.type = component_type(run.type);
    return CSPARSE_OK;
}

csparse_status chunk_encode(codec_id *codec, void *out, size_t *bytes, encoder **work,
                            element_run run, csparse_compression mode)
{
    const size_t raw = (size_t)run.count * type_size(run.type);
    *codec = CODEC_RAW;
    *bytes = raw;
    if (raw < FEWEST_BYTES)
        return CSPARSE_OK;
    TRY(encoder_start(work, run));
    bool hopeful;
    const chunk_plan plan = plan_from_sample(&hopeful, *work);
    const bool fast = mode == CSPARSE_COMPRESS_FAST;
    const size_t packed = hopeful || !fast ? compose_whole(*work, plan) : raw;
    if (fast ? worth_decoding(packed, raw) : packed < raw) {
        memcpy(out, (*work)->composed, packed);
        *codec = CODEC_PACKED;
        *bytes = packed;
    }
    return fast ? CSPARSE_OK : improve_with_zstd(codec, out, bytes, *work, plan);
}
