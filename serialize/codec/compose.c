#include "serialize/codec/compose.h"

static void put(composition *c, uint64_t number, size_t bytes)
{
    memcpy(c->to + c->size, &number, bytes);
    c->size += bytes;
}

static void end_piece(composition *c, size_t end)
{
    if (c->piece_count < MAX_PIECES)
        c->piece_ends[c->piece_count++] = end;
}

static void put_stream(composition *c, const staged_chunk *s, const uint32_t *integers,
                       uint32_t count)
{
    const size_t body = c->size + 2 * sizeof(uint32_t);
    c->size += s->loops->pack(c->to + c->size, integers, count, c->planes);
    for (size_t end = body + count; c->planes && end < c->size; end += count)
        end_piece(c, end);
    end_piece(c, c->size);
}

static void put_corrections(composition *c, const staged_chunk *s, const corrections *by,
                            uint32_t count)
{
    put_stream(c, s, by->low, count);
    put(c, by->shift, 1);
    put_stream(c, s, by->high, count);
}

static void put_words(composition *c, staged_chunk *s, word_cut cut)
{
    const size_t size = type_size(s->type);
    const word_list list = s->words;
    if (cut == CUT_NOT) {
        for (uint32_t i = 0; i < list.count; i++) /* what spills is overwritten, or in the slack */
            memcpy(c->to + c->size + i * size, &list.words[i], sizeof *list.words);
        c->size += list.count * size;
        return;
    }
    term_list terms = {.base = list.count ? list.words[0] : 0};
    terms_by_meaning(&terms, s->loops->survey(list.words, list.count), terms.base, s->type);
    put(c, terms.base, size);
    put(c, (uint64_t)terms.count, 1);
    for (const word_field *field = terms.fields; field < terms.fields + terms.count; field++) {
        put(c, term_byte(*field), 1);
        s->loops->extract(s->integers, list.words, list.count, *field);
        put_stream(c, s, s->integers, list.count);
    }
}

composition compose(uint8_t *to, staged_chunk *s, word_cut cut, bool planes)
{
    composition c = {.planes = planes};
    c.to = to;
    const size_t size = type_size(s->type);
    put(&c, s->flags | (planes ? HAS_PLANES : 0U) | (cut == CUT_NOT ? HAS_VERBATIM : 0U), 1);
    if (s->flags & HAS_DELTA)
        put(&c, s->start, size);
    if (s->flags & HAS_ROWS) {
        put(&c, s->rows.anchor, size);
        put(&c, s->rows.anchor_is_last, 1);
        put(&c, s->rows.count, 4);
        put(&c, s->residuals, 4);
        put_stream(&c, s, s->rows.kinds, s->rows.count);
        put_stream(&c, s, s->rows.steps, s->rows.count);
    }
    if (s->flags & HAS_COPIES) {
        put(&c, s->copies.count, 4);
        put(&c, s->literals, 4);
        put_stream(&c, s, s->copies.runs, s->copies.count);
        put_stream(&c, s, s->copies.lengths, s->copies.count);
        put_stream(&c, s, s->copies.distances, s->copies.count);
    }
    if (s->flags & HAS_CORRECTIONS)
        put_corrections(&c, s, &s->of_literals, s->literals);
    if (s->flags & HAS_DICTIONARY) {
        put(&c, s->words.count, 4);
        put(&c, s->dictionary.known, 4);
        put_stream(&c, s, s->dictionary.codes, s->literals);
    }
    if (s->flags & HAS_DECIMAL)
        put_corrections(&c, s, &s->of_decimals, s->words.count);
    put_words(&c, s, cut);
    return c;
}
