#include "serialize/codec/compose.h"

#include "src/base/scalar.h"

#include <string.h>

typedef struct term_list {
    uint64_t base;
    int count;
    word_field fields[MAX_TERMS];
} term_list;

static void put(composer *c, uint64_t number, size_t bytes)
{
    if (c->to)
        memcpy(c->to + c->size, &number, bytes);
    c->size += bytes;
}

static void end_piece(composer *c, size_t end)
{
    if (c->to && c->piece_count < MAX_PIECES)
        c->piece_ends[c->piece_count++] = end;
}

static void put_stream(composer *c, const uint32_t *integers, uint32_t count, bool planes)
{
    const size_t body = c->size + 2 * sizeof(uint32_t);
    c->size += c->loops->pack(c->to ? c->to + c->size : NULL, integers, count, planes);
    for (size_t end = body + count; planes && end < c->size; end += count)
        end_piece(c, end);
    end_piece(c, c->size);
}

/* Covers the set bits of `bits` with fields, and moves what those cover out of the base. */
static void add_fields(term_list *terms, field_source source, uint64_t bits)
{
    while (bits) {
        const uint32_t shift = (uint32_t)__builtin_ctzll(bits);
        const uint32_t width = 32 - (uint32_t)__builtin_clz((uint32_t)(bits >> shift));
        const uint64_t covered = (uint64_t)low_mask(width) << shift;
        terms->fields[terms->count++] = (word_field){source, shift, width};
        terms->base = source == FROM_INVERSE ? terms->base | covered : terms->base & ~covered;
        bits &= ~covered;
    }
}

static term_list choose_terms(const composer *c, word_list list, word_cut cut)
{
    const word_survey seen = c->loops->survey(list.words, list.count);
    const size_t word_bytes = min_size(element_size(c->type), sizeof(uint64_t));
    const uint64_t sign = (uint64_t)1 << (8 * word_bytes - 1), all = 2 * sign - 1;
    term_list terms = {.base = list.count ? list.words[0] : 0};
    if (cut == CUT_IN_HALVES) {
        const uint64_t low = seen.changing & all & UINT32_MAX, high = (seen.changing & all) >> 32;
        add_fields(&terms, FROM_WORD, low ? low | 1 : 0);
        add_fields(&terms, FROM_WORD, high ? (high | 1) << 32 : 0);
    } else if (class_of(c->type) == CLASS_REAL) {
        const int fraction_bits = c->type == CSPARSE_F64   ? 52
                                  : c->type == CSPARSE_F32 ? 23
                                                           : half_fraction_bits(c->type);
        const uint64_t fraction = ((uint64_t)1 << fraction_bits) - 1;
        add_fields(&terms, FROM_WORD, seen.changing & fraction);
        /* Magnitudes crowd below the largest, so the exponent counts down from it. */
        add_fields(&terms, FROM_INVERSE, seen.changing & (sign - 1 - fraction));
        add_fields(&terms, FROM_WORD, seen.changing & sign);
    } else if (seen.changing) {
        /* Indices rise along a line and fall only between lines, so the two are kept apart. */
        terms.base = 0;
        add_fields(&terms, FROM_POSITIVE, seen.positive);
        add_fields(&terms, FROM_NEGATIVE, seen.negative);
    }
    return terms;
}

static void put_words(composer *c, word_list list, chunk_plan plan)
{
    const size_t size = type_size(c->type);
    if (plan.cut == CUT_NOT) {
        for (uint32_t i = 0; i < list.count; i++)
            put(c, list.words[i], size);
        return;
    }
    const term_list terms = choose_terms(c, list, plan.cut);
    put(c, terms.base, size);
    put(c, (uint64_t)terms.count, 1);
    for (const word_field *field = terms.fields; field < terms.fields + terms.count; field++) {
        const bool negated = field->source == FROM_INVERSE || field->source == FROM_NEGATIVE;
        put(c, field->shift | (negated ? TERM_NEGATED : 0), 1);
        c->loops->extract(c->integers, list.words, list.count, *field);
        put_stream(c, c->integers, list.count, plan.planes);
    }
}

static void put_dictionary(composer *c, word_list entries, uint32_t codes, chunk_plan plan)
{
    put(c, entries.count, 4);
    put(c, c->found.known, 4);
    put_stream(c, c->found.codes, codes, plan.planes);
    put_words(c, entries, plan);
}

/* Judged by the packed sizes, whatever form the plan writes. */
static bool dictionary_pays(composer *c, word_list list, word_list entries)
{
    if (entries.count > list.count - list.count / 32)
        return false;
    uint8_t *const to = c->to;
    const size_t size = c->size;
    c->to = NULL;
    c->size = 0;
    put_words(c, list, (chunk_plan){0});
    const size_t without = c->size;
    c->size = 0;
    put_dictionary(c, entries, list.count, (chunk_plan){0});
    const bool pays = c->size < without - without / 32;
    c->to = to;
    c->size = size;
    return pays;
}

size_t compose(composer *c, uint8_t *to, word_list list, uint64_t start, chunk_plan plan)
{
    c->to = to;
    c->size = 1;
    c->piece_count = 0;
    c->flags = (plan.planes ? HAS_PLANES : 0U) | (plan.cut == CUT_NOT ? HAS_VERBATIM : 0U);
    if (plan.delta) {
        c->flags |= HAS_DELTA;
        put(c, start, type_size(c->type));
    }
    repeats *found = &c->found;
    const word_list literals =
        plan.shortest_copy ? find_copies(found, c->loops, list, plan.shortest_copy) : list;
    if (literals.count < list.count) {
        c->flags |= HAS_COPIES;
        put(c, found->copies, 4);
        put(c, literals.count, 4);
        put_stream(c, found->runs, found->copies, plan.planes);
        put_stream(c, found->lengths, found->copies, plan.planes);
        put_stream(c, found->distances, found->copies, plan.planes);
    }
    const word_list entries =
        plan.dictionary ? find_dictionary(found, c->loops, literals, c->integers) : literals;
    if (plan.dictionary && dictionary_pays(c, literals, entries)) {
        c->flags |= HAS_DICTIONARY;
        put_dictionary(c, entries, literals.count, plan);
    } else {
        put_words(c, literals, plan);
    }
    if (to)
        to[0] = (uint8_t)c->flags;
    return c->size;
}
