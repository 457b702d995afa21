#include "serialize/codec/stages.h"

enum {
    JUDGED_WORDS = JUDGED_BLOCKS * BLOCK,
    STREAM_HEADER_BYTES = 8
};

static size_t estimate_terms(const staged_chunk *s, word_list list)
{
    uint64_t sample[JUDGED_WORDS];
    uint32_t integers[JUDGED_WORDS];
    const uint32_t taken = take_blocks(sample, list.words, list.count, sizeof *sample);
    if (taken == 0)
        return 0;
    term_list terms;
    terms_by_meaning(&terms, s->loops->survey(sample, taken), sample[0], s->type);
    size_t bytes = 0;
    for (int i = 0; i < terms.count; i++) {
        s->loops->extract(integers, sample, taken, terms.fields[i]);
        bytes += s->loops->pack(NULL, integers, taken, false);
    }
    return bytes * list.count / taken;
}

static size_t estimate_corrections(const staged_chunk *s, const corrections *by, uint32_t count)
{
    return estimate_stream(s->loops, by->low, count) + estimate_stream(s->loops, by->high, count);
}

size_t estimate_chunk(const staged_chunk *s)
{
    const shrink_loops *loops = s->loops;
    size_t bytes = estimate_terms(s, s->words);
    if (s->flags & HAS_ROWS)
        bytes += estimate_stream(loops, s->rows.kinds, s->rows.count) +
                 estimate_stream(loops, s->rows.steps, s->rows.count);
    if (s->flags & HAS_COPIES)
        bytes += estimate_stream(loops, s->copies.runs, s->copies.count) +
                 estimate_stream(loops, s->copies.lengths, s->copies.count) +
                 estimate_stream(loops, s->copies.distances, s->copies.count);
    if (s->flags & HAS_CORRECTIONS)
        bytes += estimate_corrections(s, &s->of_literals, s->literals);
    if (s->flags & HAS_DICTIONARY)
        bytes += estimate_stream(loops, s->dictionary.codes, s->literals);
    if (s->flags & HAS_DECIMAL)
        bytes += estimate_corrections(s, &s->of_decimals, s->words.count);
    return bytes;
}

/* Words that share an entry differ by a sign and by far less than 2^31. */
static void correct_literals(staged_chunk *s, word_list list)
{
    corrections *by = &s->of_literals;
    by->shift = 63;
    for (uint32_t i = 0; i < list.count; i++) {
        const uint64_t difference = list.words[i] - dictionary_entry(&s->dictionary, i);
        by->low[i] = correction_low(difference);
        by->high[i] = correction_high(difference) >> 31;
    }
}

static size_t try_dictionary(staged_chunk *s, word_list list, int differences)
{
    s->words = dictionary_make(&s->dictionary, s->loops, differences);
    if (s->words.count > list.count - list.count / 32)
        return SIZE_MAX;
    if (differences)
        correct_literals(s, list);
    return estimate_stream(s->loops, s->dictionary.codes, list.count) +
           estimate_terms(s, s->words) + STREAM_HEADER_BYTES +
           (differences ? estimate_corrections(s, &s->of_literals, list.count) : 0);
}

static void stage_dictionary(staged_chunk *s, chunk_plan plan)
{
    const word_list list = s->words;
    const int differences = dictionary_prepare(
        &s->dictionary, list, plan.floats ? BUT_FOR_SIGN | BUT_FOR_LAST_BITS : 0, plan.thorough);
    const size_t without = estimate_terms(s, list), exact = try_dictionary(s, list, 0);
    if (differences && stage_pays(try_dictionary(s, list, differences), min_size(exact, without))) {
        s->flags |= HAS_DICTIONARY | HAS_CORRECTIONS;
    } else if (stage_pays(exact, without)) {
        s->flags |= HAS_DICTIONARY;
        if (differences)
            s->words = dictionary_make(&s->dictionary, s->loops, 0);
    } else {
        s->words = list;
    }
}

static void stage_decimal(staged_chunk *s)
{
    const word_list list = s->words;
    decimal_form forms[PROBED_WORDS];
    const uint32_t probes = list.count < PROBED_WORDS ? list.count : PROBED_WORDS;
    for (uint32_t i = 0; i < probes; i++)
        forms[i] = shortest_form(list.words[i * list.count / probes]);
    const decimal_form form = common_form(forms, (int)probes);
    if (form.digits == 0)
        return;
    uint64_t *decimals =
        list.words == s->dictionary.drafts ? s->dictionary.entries : s->dictionary.drafts;
    corrections *by = &s->of_decimals;
    by->shift = 32;
    s->loops->to_decimals(decimals, by->low, by->high, list, form);
    const word_list made = {decimals, list.count};
    if (stage_pays(estimate_terms(s, made) + estimate_corrections(s, by, list.count),
                   estimate_terms(s, list))) {
        s->flags |= HAS_DECIMAL;
        s->words = made;
    }
}

static void stage_differences(staged_chunk *s, const void *words, uint32_t count, chunk_plan plan)
{
    const size_t size = type_size(s->type);
    if (plan.rows) {
        s->words = s->loops->find_rows(&s->rows, s->widened, words, count, size, s->integers);
        s->flags = s->words.words ? HAS_ROWS : HAS_DELTA;
    } else {
        s->flags = plan.delta ? HAS_DELTA : 0;
    }
    if (s->flags == HAS_ROWS)
        return;
    s->start = unsigned_at(words, size, 0);
    s->words = (word_list){size == sizeof(uint64_t) && !s->flags ? words : s->widened, count};
    if (s->words.words == s->widened)
        s->loops->widen(s->widened, words, count, size, class_of(s->type) == CLASS_SIGNED,
                        s->flags == HAS_DELTA);
}

void stage_chunk(staged_chunk *s, const void *words, uint32_t count, chunk_plan plan)
{
    stage_differences(s, words, count, plan);
    s->residuals = s->words.count;
    if (plan.shortest_copy)
        s->words = s->loops->find_copies(&s->copies, s->words, plan.shortest_copy, plan.thorough);
    s->literals = s->words.count;
    s->flags |= s->literals < s->residuals ? HAS_COPIES : 0;
    if (plan.dictionary && s->literals > 0)
        stage_dictionary(s, plan);
    if (plan.floats && s->words.count >= FEWEST_DECIMALS)
        stage_decimal(s);
}
