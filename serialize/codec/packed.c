/* Parsing a packed chunk. Every decoder starts here, so all refuse the same bytes in the same
 * words. */
#include "serialize/codec/packed.h"

#include <string.h>

typedef struct cursor {
    const uint8_t *stored;
    size_t bytes, at;
    bool planes;
} cursor;

static csparse_status skip(cursor *c, size_t size)
{
    if (size > c->bytes - c->at)
        return fail(CSPARSE_CORRUPT, "the packed data needs more than its %zu bytes", c->bytes);
    c->at += size;
    return CSPARSE_OK;
}

/* Reads a little-endian number into a zeroed one that is at least as wide. */
static csparse_status take(void *out, cursor *c, size_t size)
{
    TRY(skip(c, size));
    memcpy(out, c->stored + c->at - size, size);
    return CSPARSE_OK;
}

static csparse_status take_count(uint32_t *out, cursor *c, size_t size, uint32_t most,
                                 const char *what)
{
    *out = 0;
    TRY(take(out, c, size));
    if (*out > most)
        return fail(CSPARSE_CORRUPT, "the packed data has %u %s, expected at most %u", *out, what,
                    most);
    return CSPARSE_OK;
}

/* This file is built for any processor, where the builtin is a slow call. */
static uint32_t count_marks(const uint64_t half[2])
{
    uint64_t sums = 0;
    for (int i = 0; i < 2; i++) {
        const uint64_t pairs = half[i] - (half[i] >> 1 & 0x5555555555555555);
        sums += (pairs & 0x3333333333333333) + (pairs >> 2 & 0x3333333333333333);
    }
    sums = (sums & 0x0f0f0f0f0f0f0f0f) + (sums >> 4 & 0x0f0f0f0f0f0f0f0f);
    return (uint32_t)(sums * 0x0101010101010101 >> 56);
}

static bool marks_are_valid(const uint8_t *marks, uint32_t exceptions, uint32_t count)
{
    if (exceptions <= MARK_BYTES) {
        bool ascends = marks[exceptions - 1] < count;
        for (uint32_t i = 1; i < exceptions; i++)
            ascends &= marks[i] > marks[i - 1];
        return ascends;
    }
    uint64_t half[2];
    memcpy(half, marks, sizeof half);
    const bool stray =
        count < 64 ? half[0] >> count || half[1] : count < BLOCK && half[1] >> (count - 64);
    return !stray && count_marks(half) == exceptions;
}

static bool blocks_are_valid(const uint8_t *stream, uint32_t bytes, uint32_t count)
{
    const block_shape *shape = (const block_shape *)stream;
    uint32_t at = blocks_for(count) * BLOCK_HEADER_BYTES;
    for (uint32_t first = 0; first < count && at <= bytes; first += BLOCK, shape++) {
        const uint32_t n = block_count(count, first);
        const uint32_t marks = at + bits_to_bytes(n, shape->width);
        at += block_bytes(*shape, n);
        if (shape->width + shape->extra > 32 || !shape->exceptions != !shape->extra || at > bytes ||
            (shape->exceptions && !marks_are_valid(stream + marks, shape->exceptions, n)))
            return false;
    }
    return at == bytes;
}

static csparse_status take_stream(packed_stream *out, cursor *c, uint32_t count)
{
    TRY(take(&out->base, c, sizeof out->base));
    TRY(take(&out->bytes, c, sizeof out->bytes));
    out->at = (uint32_t)c->at;
    TRY(skip(c, out->bytes));
    if (out->bytes == 0 ||
        (c->planes ? count > 0 && out->bytes % count == 0 && out->bytes / count <= sizeof(uint32_t)
                   : blocks_are_valid(c->stored + out->at, out->bytes, count)))
        return CSPARSE_OK;
    return fail(CSPARSE_CORRUPT,
                "the stream at byte %u of the packed data does not hold %u integers", out->at,
                count);
}

static csparse_status take_terms(packed_chunk *out, cursor *c)
{
    if (out->flags & HAS_VERBATIM) {
        out->verbatim_at = (uint32_t)c->at;
        return skip(c, (size_t)out->distinct * out->word_bytes);
    }
    TRY(take(&out->base, c, out->word_bytes));
    TRY(take_count(&out->term_count, c, 1, MAX_TERMS, "terms"));
    for (packed_term *term = out->terms; term < out->terms + out->term_count; term++) {
        TRY(take(&term->shift, c, 1));
        if ((term->shift & ~(uint32_t)TERM_NEGATED) >= 8 * out->word_bytes)
            return fail(CSPARSE_CORRUPT, "a term of the packed data is shifted out of its word");
        TRY(take_stream(&term->stream, c, out->distinct));
    }
    return CSPARSE_OK;
}

static csparse_status take_corrections(packed_corrections *out, cursor *c, uint32_t count)
{
    TRY(take_stream(&out->low, c, count));
    TRY(take_count(&out->shift, c, 1, 63, "bits of shift in its corrections"));
    return take_stream(&out->high, c, count);
}

static csparse_status take_rows(packed_chunk *out, cursor *c)
{
    TRY(take(&out->anchor, c, out->word_bytes));
    TRY(take_count(&out->anchor_is_last, c, 1, 1, "as the side of its anchors"));
    TRY(take_count(&out->rows, c, 4, out->words, "rows"));
    TRY(take_count(&out->residuals, c, 4, out->words - out->rows, "residuals"));
    TRY(take_stream(&out->kinds, c, out->rows));
    return take_stream(&out->steps, c, out->rows);
}

static csparse_status check_flags(const packed_chunk *chunk, codec_id codec)
{
    const uint32_t unknown = (codec_is_zstd(codec) ? 0U : ZSTD_FLAGS) |
                             (codec == CODEC_PACKED2 || codec == CODEC_ZSTD2 ? 0U : SECOND_FLAGS);
    if (chunk->flags & unknown)
        return fail(CSPARSE_CORRUPT, "the packed data has unknown flags: %#x", chunk->flags);
    const uint32_t unfit = (chunk->word_bytes < 8 ? HAS_DECIMAL | HAS_CORRECTIONS : 0U) |
                           (chunk->word_bytes < 4 ? HAS_ROWS : 0U);
    if (chunk->flags & unfit)
        return fail(CSPARSE_CORRUPT,
                    "the packed data's flags, %#x, need words of more than %u bytes", chunk->flags,
                    chunk->word_bytes);
    return CSPARSE_OK;
}

csparse_status packed_parse(packed_chunk *out, const uint8_t *stored, size_t bytes,
                            csparse_type type, int32_t count, codec_id codec)
{
    const size_t word_bytes = type_size(component_type(type));
    *out = (packed_chunk){.word_bytes = (uint32_t)word_bytes,
                          .words = (uint32_t)count * (class_of(type) == CLASS_COMPLEX ? 2 : 1)};
    if (out->words > MAX_WORDS)
        return fail(CSPARSE_CORRUPT, "a compressed chunk has %u words, expected at most %d",
                    out->words, MAX_WORDS);
    cursor c = {stored, bytes, 0, false};
    TRY(take(&out->flags, &c, 1));
    TRY(check_flags(out, codec));
    c.planes = out->flags & HAS_PLANES;

    if (out->flags & HAS_DELTA)
        TRY(take(&out->start, &c, word_bytes));
    out->residuals = out->words;
    if (out->flags & HAS_ROWS)
        TRY(take_rows(out, &c));
    out->literals = out->residuals;
    if (out->flags & HAS_COPIES) {
        TRY(take_count(&out->copies, &c, 4, out->residuals, "copies"));
        TRY(take_count(&out->literals, &c, 4, out->residuals, "literals"));
        TRY(take_stream(&out->runs, &c, out->copies));
        TRY(take_stream(&out->lengths, &c, out->copies));
        TRY(take_stream(&out->distances, &c, out->copies));
    }
    if (out->flags & HAS_CORRECTIONS)
        TRY(take_corrections(&out->of_literals, &c, out->literals));
    out->distinct = out->literals;
    if (out->flags & HAS_DICTIONARY) {
        TRY(take_count(&out->distinct, &c, 4, out->literals, "dictionary entries"));
        TRY(take_count(&out->known, &c, 4, out->distinct, "known entries"));
        TRY(take_stream(&out->codes, &c, out->literals));
    }
    if (out->flags & HAS_DECIMAL)
        TRY(take_corrections(&out->of_decimals, &c, out->distinct));
    TRY(take_terms(out, &c));
    if (c.at != bytes)
        return fail(CSPARSE_CORRUPT, "the packed data takes %zu of its %zu bytes", c.at, bytes);
    return CSPARSE_OK;
}

csparse_status packed_fail(packed_fault fault)
{
    if (fault == FAULT_DICTIONARY)
        return fail(CSPARSE_CORRUPT, "the codes of the packed data do not fit its dictionary");
    return fail(CSPARSE_CORRUPT, "the %s of the packed data do not fit the chunk",
                fault == FAULT_COPIES ? "copies" : "rows");
}
