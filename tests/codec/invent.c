#include "tests/codec/invent.h"

#include <stdio.h>
#include <zstd.h>

typedef struct inventor {
    invention how;
    size_t word_bytes;
    int widest; /* the bits of a term's integers */
    uint64_t state;
} inventor;

static uint32_t below(inventor *v, uint64_t limit)
{
    return (uint32_t)random_below(&v->state, (int64_t)limit);
}

static uint32_t least(uint64_t a, uint64_t b)
{
    return (uint32_t)(a < b ? a : b);
}

static uint32_t random_of_width(inventor *v, uint32_t width)
{
    return below(v, (uint64_t)1 << width);
}

static uint32_t width_of(uint32_t integer)
{
    return integer ? 32 - (uint32_t)__builtin_clz(integer) : 0;
}

static void put_number(blob *to, uint64_t number, size_t size)
{
    blob_append(to, &number, size);
}

static void put_bit_list(inventor *v, blob *to, const uint32_t *items, uint32_t count,
                         uint32_t width)
{
    uint8_t bytes[128 * 4];
    size_t size = 0;
    uint64_t pending = 0;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < count; i++) {
        pending |= (items[i] & (((uint64_t)1 << width) - 1)) << filled;
        for (filled += width; filled >= 8; filled -= 8, pending >>= 8)
            bytes[size++] = (uint8_t)pending;
    }
    if (filled) /* padding means nothing */
        bytes[size++] = (uint8_t)(pending | next_random(&v->state) << filled);
    blob_append(to, bytes, size);
}

static void put_block(inventor *v, uint8_t header[3], blob *to, const uint32_t *integers,
                      uint32_t count)
{
    uint32_t all = 0;
    for (uint32_t i = 0; i < count; i++)
        all |= integers[i];
    const uint32_t longest = least(32, width_of(all) + (below(v, 8) == 0));
    const uint32_t width = below(v, 4) ? below(v, longest + 1) : longest;
    const uint32_t needless = below(v, 2 * count); /* an exception whose high bits may be zero */
    uint32_t high[128], exceptions = 0;
    uint8_t places[128], bitmap[16] = {0};
    for (uint32_t i = 0; i < count && width < longest; i++)
        if (integers[i] >> width || i == needless) {
            bitmap[i / 8] |= (uint8_t)(1 << i % 8);
            places[exceptions] = (uint8_t)i;
            high[exceptions++] = integers[i] >> width;
        }
    header[0] = (uint8_t)width;
    header[1] = (uint8_t)exceptions;
    header[2] = (uint8_t)(exceptions ? longest - width : 0);
    put_bit_list(v, to, integers, count, width);
    if (exceptions == 0)
        return;
    blob_append(to, exceptions <= 16 ? places : bitmap, least(exceptions, 16));
    put_bit_list(v, to, high, exceptions, header[2]);
}

static void put_stream(inventor *v, blob *to, const uint32_t *integers, uint32_t count)
{
    uint32_t base = UINT32_MAX, all = 0;
    for (uint32_t i = 0; i < count; i++)
        base = least(base, integers[i]);
    base -= below(v, 4) == 0; /* which may wrap */
    uint32_t *rest = test_new(count, sizeof *rest);
    for (uint32_t i = 0; i < count; i++)
        all |= rest[i] = integers[i] - base;

    const bool planes = v->how.flags & WITH_PLANES;
    const size_t head_size = !all     ? 0
                             : planes ? (size_t)count * ((width_of(all) + 7) / 8)
                                      : (size_t)(count + 127) / 128 * 3;
    uint8_t *head = test_new(head_size, 1);
    blob data = {0};
    for (size_t i = 0; planes && i < head_size; i++)
        head[i] = (uint8_t)(rest[i % count] >> i / count * 8);
    for (size_t block = 0; !planes && block < head_size / 3; block++)
        put_block(v, head + 3 * block, &data, rest + 128 * block, least(128, count - 128 * block));
    put_number(to, base, 4);
    put_number(to, head_size + data.size, 4);
    blob_append(to, head, head_size);
    if (data.size)
        blob_append(to, data.data, data.size);
    free(data.data);
    free(head);
    free(rest);
}

/* Each block has a narrow width and a wide one, and none, few, many or all of it is wide. */
static void random_integers(inventor *v, uint32_t *out, uint32_t count, uint32_t widest)
{
    static const uint32_t wide_in_128[] = {0, 2, 16, 18, 70, 128};
    const uint32_t base = below(v, 2) ? 0 : random_of_width(v, 31);
    for (uint32_t first = 0; first < count; first += 128) {
        const uint32_t wide = below(v, 3) ? below(v, widest + 1) : widest;
        const uint32_t narrow = below(v, wide / 2 + 1);
        const uint32_t share = wide_in_128[below(v, COUNT_OF(wide_in_128))];
        for (uint32_t i = first; i < least(count, first + 128); i++)
            out[i] = base + random_of_width(v, below(v, 128) < share ? wide : narrow);
    }
}

/* Each stage appends its part and those after it, and returns its `count` words. Their bits above a
 * word's mean nothing. */
static uint64_t *invent_terms(inventor *v, blob *to, uint32_t count)
{
    uint64_t *words = test_new(count, sizeof *words);
    const uint64_t base = next_random(&v->state);
    for (uint32_t i = 0; i < count; i++)
        words[i] = base;
    if (v->how.flags & WITH_VERBATIM) {
        uint8_t *bytes = test_new(count, v->word_bytes);
        for (uint32_t i = 0; i < count; i++) {
            words[i] *= random_of_width(v, (uint32_t)v->widest);
            memcpy(bytes + i * v->word_bytes, &words[i], v->word_bytes);
        }
        blob_append(to, bytes, count * v->word_bytes);
        free(bytes);
        return words;
    }
    const uint32_t terms = below(v, 4) ? 1 + below(v, 2) : below(v, 9);
    put_number(to, base, v->word_bytes);
    put_number(to, terms, 1);
    uint32_t *integers = test_new(count, sizeof *integers);
    for (uint32_t term = 0; term < terms; term++) {
        const uint32_t shift = term ? below(v, 8 * v->word_bytes) : below(v, 3);
        const uint32_t negated = below(v, 2);
        random_integers(v, integers, count, below(v, 8) ? (uint32_t)v->widest : 0);
        put_number(to, shift | negated << 7, 1);
        put_stream(v, to, integers, count);
        for (uint32_t i = 0; i < count; i++)
            words[i] += (negated ? 0 - (uint64_t)integers[i] : integers[i]) << shift;
    }
    free(integers);
    return words;
}

static uint64_t signed_from(uint64_t code)
{
    return code % 2 ? 0 - code / 2 - 1 : code / 2;
}

/* Appends corrections, and returns what they add to each word. */
static uint64_t *invent_amounts(inventor *v, blob *to, uint32_t count)
{
    uint64_t *amounts = test_new(count, sizeof *amounts);
    uint32_t *integers = test_new(count, sizeof *integers);
    random_integers(v, integers, count, below(v, 4) ? (uint32_t)v->widest : 0);
    put_stream(v, to, integers, count);
    for (uint32_t i = 0; i < count; i++)
        amounts[i] = signed_from(integers[i]);
    const uint32_t shift = below(v, 64);
    put_number(to, shift, 1);
    random_integers(v, integers, count, below(v, 4) ? (uint32_t)v->widest : 0);
    put_stream(v, to, integers, count);
    for (uint32_t i = 0; i < count; i++)
        amounts[i] += (uint64_t)integers[i] << shift;
    free(integers);
    return amounts;
}

static uint64_t float_from_decimal(uint64_t word)
{
    static double powers[65];
    const int exponent = (int)(word >> 52 & 127) - 64;
    double *power = &powers[abs(exponent)];
    if (*power == 0) {
        char text[16];
        snprintf(text, sizeof text, "1e%d", abs(exponent));
        *power = strtod(text, NULL);
    }
    const double digits = (double)(word << 12 >> 12);
    const double magnitude = exponent < 0 ? digits / *power : digits * *power;
    const double number = word >> 63 ? -magnitude : magnitude;
    memcpy(&word, &number, sizeof word);
    return word;
}

static uint64_t *invent_decimal(inventor *v, blob *to, uint32_t count)
{
    if (!(v->how.flags & WITH_DECIMAL))
        return invent_terms(v, to, count);
    uint64_t *amounts = invent_amounts(v, to, count), *words = invent_terms(v, to, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = float_from_decimal(words[i]) + amounts[i];
    free(amounts);
    return words;
}

static uint64_t *invent_dictionary(inventor *v, blob *to, uint32_t count)
{
    if (!(v->how.flags & WITH_DICTIONARY))
        return invent_decimal(v, to, count);
    const uint32_t new_in_64 = v->how.many_entries ? 63 : below(v, 40);
    const uint32_t known = below(v, 2) ? 0 : below(v, count / 2 + 1);
    const uint32_t reach = 1U << least(18, (uint64_t)v->widest), most = count - !!v->how.flaw;
    uint32_t *codes = test_new(count, sizeof *codes), *picks = test_new(count, sizeof *picks);
    uint32_t used = known, spoiled = below(v, count);
    for (uint32_t i = 0; i < count; i++) {
        const bool is_new = used == 0 || (used < most && below(v, 64) < new_in_64);
        codes[i] = is_new ? 0 : 1 + below(v, least(used, reach));
        picks[i] = used - codes[i];
        if (i == spoiled && v->how.flaw == CODE_BEFORE_THE_FIRST)
            codes[i] = used + 1;
        if (i == spoiled && v->how.flaw == CODE_HUGE)
            codes[i] = UINT32_MAX;
        used += is_new;
    }
    const uint32_t distinct = used + (v->how.flaw == ENTRY_UNUSED) - (v->how.flaw == ENTRY_MISSING);
    if (v->how.flaw == ENTRY_MISSING && known > distinct)
        codes[spoiled] = 0;
    put_number(to, distinct, 4);
    put_number(to, least(known, distinct), 4);
    put_stream(v, to, codes, count);
    uint64_t *entries = invent_decimal(v, to, distinct), *words = test_new(count, sizeof *words);
    for (uint32_t i = 0; i < count && !v->how.flaw; i++)
        words[i] = entries[picks[i]];
    free(entries);
    free(picks);
    free(codes);
    return words;
}

static uint64_t *invent_corrections(inventor *v, blob *to, uint32_t count)
{
    if (!(v->how.flags & WITH_CORRECTIONS))
        return invent_dictionary(v, to, count);
    uint64_t *amounts = invent_amounts(v, to, count), *words = invent_dictionary(v, to, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] += amounts[i];
    free(amounts);
    return words;
}

typedef struct copy_list {
    uint32_t count, literals;
    uint32_t *runs, *lengths, *distances;
} copy_list;

static void choose_copies(inventor *v, copy_list *c, uint32_t words)
{
    const copy_style style = v->how.style;
    const uint32_t end = words - (below(v, 2) ? 0 : below(v, words / 4 + 1));
    const uint32_t stretch = v->widest < 4 ? 4 : 1; /* fewer copies, when room is short */
    c->literals = words;
    for (uint32_t at = 0; at < end && c->count < words; c->count++) {
        uint32_t run = random_of_width(v, below(v, 8)), length = random_of_width(v, below(v, 9));
        uint32_t reach = 1U << below(v, 18);
        if (style == COPIES_CHAINED) {
            run = at < 7 ? 7 : below(v, 64) == 0;
            length = 1 + below(v, 6);
            reach = 7;
        } else if (style == COPIES_LONG) {
            length = below(v, words / 3 + 2);
        } else if (style == COPIES_EMPTY) {
            run *= below(v, 4) == 0;
            length *= below(v, 4) == 0;
        }
        at += c->runs[c->count] = least(run + (at == 0), end - at);
        c->distances[c->count] = below(v, 16) || reach == 7 ? 1 + below(v, least(at, reach)) : at;
        at += c->lengths[c->count] = least((uint64_t)length * stretch, end - at);
        c->literals -= c->lengths[c->count];
    }
}

static void spoil_copies(inventor *v, copy_list *c)
{
    const uint32_t i = below(v, c->count), next = (i + 1) % c->count;
    uint32_t before = c->runs[i], taken = 0, longest = 0;
    for (uint32_t k = 0; k < c->count; k++) {
        before += k < i ? c->runs[k] + c->lengths[k] : 0;
        taken += c->runs[k];
        longest = c->lengths[k] > c->lengths[longest] ? k : longest;
    }
    const flaw which = v->how.flaw;
    if (which >= DISTANCE_ZERO && which <= DISTANCE_HUGE)
        c->distances[i] = which == DISTANCE_ZERO   ? 0
                          : which == DISTANCE_HUGE ? UINT32_MAX
                                                   : before + 1;
    c->runs[i] += which == RUNS_TOO_LONG ? c->literals - taken + 1 : 0;
    c->lengths[i] += which == LENGTHS_TOO_LONG;
    c->lengths[longest] -= which == LENGTHS_TOO_SHORT;
    if (which == RUNS_WRAP || which == LENGTHS_WRAP) {
        uint32_t *list = which == RUNS_WRAP ? c->runs : c->lengths;
        list[i] += 1U << 31;
        list[next] += next == i ? 0 : 1U << 31;
    }
}

static uint64_t *invent_copies(inventor *v, blob *to, uint32_t count)
{
    if (!(v->how.flags & WITH_COPIES))
        return invent_corrections(v, to, count);
    uint32_t *lists = test_new(count, 3 * sizeof *lists);
    copy_list c = {0, 0, lists, lists + count, lists + 2 * (size_t)count};
    choose_copies(v, &c, count);
    if (v->how.flaw && c.count)
        spoil_copies(v, &c);
    put_number(to, c.count, 4);
    put_number(to, c.literals, 4);
    put_stream(v, to, c.runs, c.count);
    put_stream(v, to, c.lengths, c.count);
    put_stream(v, to, c.distances, c.count);
    uint64_t *literals = invent_corrections(v, to, c.literals);
    uint64_t *words = test_new(count, sizeof *words);
    size_t at = 0, taken = 0;
    for (uint32_t i = 0; i < c.count && !v->how.flaw; i++) {
        for (uint32_t k = 0; k < c.runs[i]; k++)
            words[at++] = literals[taken++];
        for (uint32_t k = 0; k < c.lengths[i]; k++, at++)
            words[at] = words[at - c.distances[i]];
    }
    while (taken < c.literals)
        words[at++] = literals[taken++];
    free(literals);
    free(lists);
    return words;
}

typedef struct row_list {
    uint32_t count, residuals;
    uint32_t *kinds, *steps;
} row_list;

static void choose_rows(inventor *v, row_list *r, uint32_t words)
{
    const copy_style style = v->how.style;
    const uint32_t new_length_in = style == COPIES_CHAINED ? 900 : 3;
    for (uint32_t at = 0, length = 0; at < words; at += length) {
        uint32_t kind = below(v, 2);
        if (at == 0 || length > words - at || below(v, new_length_in) == 0) {
            const uint32_t gaps = style == COPIES_CHAINED ? 1 + below(v, 9)
                                  : style == COPIES_LONG  ? below(v, words / 4 + 1)
                                  : style == COPIES_EMPTY ? below(v, 4) == 0
                                                          : random_of_width(v, below(v, 7));
            length = least(gaps + 1, words - at);
            kind = length + 1;
        }
        r->kinds[r->count++] = kind;
        r->residuals += kind ? length - 1 : 0;
    }
    random_integers(v, r->steps, r->count, (uint32_t)v->widest);
}

static void spoil_rows(row_list *r, flaw which)
{
    if (which == NO_ROW_ABOVE)
        r->kinds[0] = 1;
    if (which == ROWS_TOO_LONG)
        r->kinds[r->count - 1] = 1 << 17;
    if (which == ROWS_WRAP) {
        r->kinds[r->count++] = (1U << 31) + 2;
        r->kinds[r->count++] = (1U << 31) + 2;
    }
    if (which >= RESIDUAL_UNUSED) { /* the second of these takes no residual */
        r->kinds[r->count++] = 3;
        r->kinds[r->count++] = 0;
        r->residuals += which == RESIDUAL_UNUSED ? 2 : 0;
    }
}

static uint64_t *invent_rows(inventor *v, blob *to, uint32_t count)
{
    if (!(v->how.flags & WITH_ROWS))
        return invent_copies(v, to, count);
    uint32_t *lists = test_new(count, 2 * sizeof *lists);
    row_list r = {0, 0, lists, lists + count};
    const flaw which = v->how.flaw;
    const uint32_t left_for_flaw = which >= RESIDUAL_UNUSED ? 4 : which >= ROWS_TOO_SHORT ? 2 : 0;
    choose_rows(v, &r, count - left_for_flaw);
    spoil_rows(&r, which);
    uint64_t anchor = next_random(&v->state);
    const uint32_t last = below(v, 2);
    put_number(to, anchor, v->word_bytes);
    put_number(to, last, 1);
    put_number(to, r.count, 4);
    put_number(to, r.residuals, 4);
    put_stream(v, to, r.kinds, r.count);
    put_stream(v, to, r.steps, r.count);
    uint64_t *residuals = invent_copies(v, to, r.residuals),
             *words = test_new(count, sizeof *words);
    const uint64_t *next = residuals, all_bits = UINT64_MAX >> (64 - 8 * v->word_bytes);
    uint64_t *row = words;
    for (uint32_t i = 0, length = 0; i < r.count && !which; i++, row += length) {
        const uint32_t kind = r.kinds[i];
        const uint64_t *above = row - length;
        length = kind >= 2 ? kind - 1 : length;
        const uint32_t anchor_at = last ? length - 1 : 0;
        anchor += signed_from(r.steps[i]);
        for (uint32_t k = 0; k < length; k++)
            if (kind >= 2)
                row[k] = k ? row[k - 1] + 1 + *next++ : 0;
            else if (k != anchor_at)
                row[k] = above[k] + signed_from(kind ? *next++ & all_bits : r.steps[i]);
        const uint64_t lift = anchor - row[anchor_at];
        for (uint32_t k = 0; k < length; k++)
            row[k] += kind >= 2 || k == anchor_at ? lift : 0;
    }
    free(residuals);
    free(lists);
    return words;
}

static blob invent_packed(inventor *v, uint8_t *elements, uint32_t count)
{
    blob packed = {0};
    const bool delta = v->how.flags & WITH_DELTA;
    uint64_t sum = next_random(&v->state);
    put_number(&packed, (uint64_t)v->how.flags, 1);
    if (delta)
        put_number(&packed, sum, v->word_bytes);
    uint64_t *words = invent_rows(v, &packed, count);
    for (uint32_t i = 0; i < count; i++) {
        sum = words[i] + (delta ? sum : 0);
        memcpy(elements + i * v->word_bytes, &sum, v->word_bytes);
    }
    free(words);
    return packed;
}

static blob zstd_frame(blob packed)
{
    const size_t room = ZSTD_compressBound(packed.size);
    blob frame = {test_new(room, 1), 0};
    frame.size = ZSTD_compress(frame.data, room, packed.data, packed.size, 1);
    assert_true(!ZSTD_isError(frame.size));
    free(packed.data);
    return frame;
}

stored_chunk invent(void *elements, invention how)
{
    const size_t parts = how.type == CSPARSE_C64 || how.type == CSPARSE_C128 ? 2 : 1;
    const size_t size = csparse_type_size(how.type), room = size * (size_t)how.count;
    how.flags &= size / parts == 8 ? ~0 : size / parts == 4 ? 2 * WITH_ROWS - 1 : WITH_ROWS - 1;
    const bool second = how.flags >= WITH_ROWS || how.seed % 8 == 7;
    const char *const names[2][2] = {{"packed", "packed2"}, {"zstd", "zstd2"}};
    inventor v = {how, size / parts, how.many_entries ? 4 : 32, how.seed};
    for (;; v.widest /= 2) {
        blob bytes = invent_packed(&v, elements, (uint32_t)(room / v.word_bytes));
        const bool inflates = bytes.size <= (size_t)2 << 20;
        bytes = how.zstd ? zstd_frame(bytes) : bytes;
        if ((bytes.size <= room && inflates) || v.widest == 0)
            return (stored_chunk){names[how.zstd][second], bytes};
        free(bytes.data);
    }
}

void set_invention_case(invention how)
{
    set_case("%d of %s, flags %d, zstd %d, style %d, flaw %d, seed %" PRIu64, how.count,
             csparse_type_name(how.type), how.flags, how.zstd, how.style, how.flaw, how.seed);
}
