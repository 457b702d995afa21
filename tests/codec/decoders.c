/* The portable, AVX2 and CUDA decoders, on packed data that the library's encoder did not write.
 * Each check takes the place whose decoder it tries, beside both of the host's. */
#include "tests/codec/unpackers.h"
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <stdio.h>

TEST_SUITE(decoders);
TEST_SUITE(gpu_codecs);

static const csparse_type types[] = {CSPARSE_U8,  CSPARSE_F16, CSPARSE_I32,
                                     CSPARSE_F64, CSPARSE_C64, CSPARSE_C128};

/* Loads to the host and to `place`, which must give the same matrix or the same failure. */
static csparse_status load_both_ways(blob message, csparse_place place, transport way,
                                     csparse_read_options options, const reference *expected)
{
    csparse_matrix *on_host, *in_place;
    char said[1024];
    const csparse_status status = read_message(&on_host, message, way, &options);
    snprintf(said, sizeof said, "%s", csparse_last_error());
    options.place = place;
    assert_fails(read_message(&in_place, message, way, &options), status, said);
    if (status == CSPARSE_OK) {
        reference found = reference_of(on_host);
        assert_same(&found, expected ? expected : &found);
        assert_matches(in_place, &found);
        reference_free(&found);
    } else {
        assert_equal(strlen(csparse_last_error()), strlen(said));
    }
    csparse_destroy(on_host);
    csparse_destroy(in_place);
    return status;
}

/* One row, whose values are invented chunk by chunk. */
typedef struct specimen {
    reference r;
    stored_chunk *chunks;
    int count;
    forgery how;
} specimen;

/* `vary` changes the invention for chunk i, and returns false for a raw one. */
typedef bool variation(invention *how, int i);

static specimen specimen_of(invention how, int count, variation *vary)
{
    const size_t size = (size_t)how.count * csparse_type_size(how.type);
    const int64_t nnz = (int64_t)how.count * count;
    specimen s = {reference_literal((recipe){.rows = 1, .cols = 1, .value_type = how.type},
                                    (int64_t[]){0, nnz}, NULL, NULL),
                  test_new((size_t)count, sizeof *s.chunks),
                  count,
                  {.chunk = how.count, .chunks_per_segment = count}};
    free(s.r.indices);
    free(s.r.values);
    s.r.info.nnz = nnz;
    s.r.indices = test_new((size_t)nnz, sizeof(int32_t));
    s.r.values = test_new((size_t)count, size);
    s.how.stored[2] = s.chunks;
    set_invention_case(how);
    for (int i = 0; i < count; i++) {
        invention own = how;
        own.seed = how.seed * 1000 + (uint64_t)i;
        const bool raw = vary && !vary(&own, i);
        uint8_t *elements = (uint8_t *)s.r.values + (size_t)i * size;
        s.chunks[i] = invent(elements, own);
        if (!own.zstd && !own.flaw)
            assert_ok(unpack_both_ways(s.chunks[i].bytes, own, elements));
        if (raw || s.chunks[i].bytes.size > size)
            s.chunks[i].codec = NULL;
    }
    return s;
}

static csparse_status specimen_load(const specimen *s, csparse_place place, transport way,
                                    const reference *expected)
{
    const blob message = forge(&s->r, s->how);
    const csparse_status status =
        load_both_ways(message, place, way, reading_into(csparse_host(NULL)), expected);
    free(message.data);
    return status;
}

static void specimen_free(specimen *s)
{
    for (int i = 0; i < s->count; i++)
        free(s->chunks[i].bytes.data);
    free(s->chunks);
    reference_free(&s->r);
}

static transport way_number(uint64_t number)
{
    return (transport)(BY_ODD_MEMORY + number % 3);
}

static void check_sound(invention how, int count, variation *vary, csparse_place place)
{
    specimen s = specimen_of(how, count, vary);
    int compressed = 0;
    for (int i = 0; i < count; i++)
        compressed += s.chunks[i].codec != NULL;
    assert_true(2 * compressed >= count);
    assert_ok(specimen_load(&s, place, way_number(how.seed), &s.r));
    specimen_free(&s);
}

/* Over the seeds, every set of the second version's stages meets every set of the first's. */
static int second_flags(const invention *how, int i)
{
    return (int)((how->seed / 1000 + (uint64_t)(i + i / PACKED_FORMS)) % SECOND_FORMS) * WITH_ROWS;
}

static bool every_packed_form(invention *how, int i)
{
    how->flags = i % PACKED_FORMS | second_flags(how, i);
    how->style = (copy_style)((how->seed / 1000 + (uint64_t)i / PACKED_FORMS) % COPY_STYLES);
    return true;
}

static bool every_copy_style(invention *how, int i)
{
    how->style = (copy_style)(i % COPY_STYLES);
    return true;
}

static bool every_codec(invention *how, int i)
{
    how->zstd = i % 5 == 3;
    how->flags = i / 5 % (how->zstd ? ALL_FORMS : PACKED_FORMS) | second_flags(how, i);
    return every_copy_style(how, i) && i % 5 != 2;
}

static void check_sound_data(csparse_place place)
{
    static const int32_t counts[] = {127, 128, 129, 511, 1024, 1025, 4099, 16385};
    const size_t step = (size_t)case_step();
    uint64_t seed = 0;
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (size_t i = t % step; i < COUNT_OF(counts); i += step)
            check_sound((invention){types[t], counts[i], .seed = seed++},
                        PACKED_FORMS * COPY_STYLES, every_packed_form, place);
        /* Far more chunks than one launch takes. */
        check_sound((invention){types[t], 700, .seed = seed++}, 300, every_packed_form, place);
        check_sound((invention){types[t], 1501, .seed = seed++}, 5 * ALL_FORMS, every_codec, place);
    }
}

static void check_largest_chunks(csparse_place place)
{
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        invention how = {types[t], types[t] >= CSPARSE_C64 ? 65536 : 131072, .seed = t};
        check_sound(how, PACKED_FORMS, every_packed_form, place);
        how.flags = WITH_COPIES;
        check_sound(how, COPY_STYLES, every_copy_style, place);
        how.flags = WITH_ROWS;
        if (types[t] == CSPARSE_F64 || types[t] == CSPARSE_I32)
            check_sound(how, COPY_STYLES, every_copy_style, place);
        /* Together these dictionaries pass the room that one launch has for them. */
        how.flags = WITH_DICTIONARY;
        how.many_entries = true;
        if (types[t] == CSPARSE_F64 || types[t] == CSPARSE_I32)
            check_sound(how, 12, NULL, place);
    }
}

static bool flaw_in_the_second(invention *how, int i)
{
    how->flaw = i == 1 ? how->flaw : NO_FLAW;
    return true;
}

static void check_flaw(invention how, csparse_place place)
{
    const bool in_rows = how.flaw >= NO_ROW_ABOVE, in_copies = how.flaw >= DISTANCE_ZERO;
    how.flags |= in_rows ? WITH_ROWS : in_copies ? WITH_COPIES : WITH_DICTIONARY;
    how.type = in_rows && how.type == CSPARSE_F16 ? CSPARSE_I32 : how.type;
    specimen s = specimen_of(how, 3, flaw_in_the_second);
    char words[96];
    snprintf(words, sizeof words, "values[%d]: the %s", how.count,
             in_rows     ? "rows"
             : in_copies ? "copies"
                         : "codes");
    assert_fails(unpack_both_ways(s.chunks[1].bytes, how, NULL), CSPARSE_CORRUPT,
                 strchr(words, ':') + 2);
    assert_fails(specimen_load(&s, place, way_number(how.seed), NULL), CSPARSE_CORRUPT, words);
    specimen_free(&s);
}

static void check_flaws(csparse_place place)
{
    uint64_t seed = 0;
    for (flaw which = CODE_BEFORE_THE_FIRST; which < FLAW_COUNT; which++)
        for (int i = 0; i < PACKED_FORMS * COPY_STYLES; i += case_step(), seed++)
            check_flaw((invention){types[1 + seed % 5], i % 7 ? 2000 : 20000, i % PACKED_FORMS,
                                   .style = (copy_style)(i / PACKED_FORMS), .flaw = which,
                                   .seed = seed},
                       place);
}

/* Changes a few bytes, most often near the start where the counts are, or the length. */
static void mutate(blob *bytes, uint64_t *state)
{
    static const uint8_t edges[] = {0, 1, 16, 17, 32, 33, 127, 128, 129, 255};
    for (int64_t left = 1 + random_below(state, 2); left > 0; left--) {
        const int64_t size = (int64_t)bytes->size, kind = random_below(state, 16);
        uint8_t *byte = bytes->data + random_below(state, kind % 4 == 1 && size > 48 ? 48 : size);
        if (kind == 0)
            bytes->size = (size_t)(byte - bytes->data) + 1;
        else if (kind < 6)
            *byte = edges[random_below(state, COUNT_OF(edges))];
        else
            *byte ^= (uint8_t)(1 << random_below(state, 8));
    }
}

static void check_mutations(csparse_place place, int rounds)
{
    int refused = 0;
    for (int round = 0; round < rounds; round++) {
        uint64_t state = (uint64_t)round;
        const invention how = {.type = types[random_below(&state, COUNT_OF(types))],
                               .count = 300 + (int32_t)random_below(&state, round % 8 ? 400 : 9000),
                               .flags = (int)random_below(&state, PACKED_FORMS) +
                                        (round / 2 % 2) * (round / 4 % SECOND_FORMS) * WITH_ROWS,
                               .zstd = random_below(&state, 16) == 0,
                               .style = (copy_style)random_below(&state, COPY_STYLES),
                               .seed = (uint64_t)round};
        specimen s = specimen_of(how, 2, NULL);
        mutate(&s.chunks[round % 2].bytes, &state);
        unpack_both_ways(s.chunks[round % 2].bytes, how, NULL);
        const csparse_status status = specimen_load(&s, place, way_number(how.seed), NULL);
        assert_true(status == CSPARSE_OK || status == CSPARSE_CORRUPT);
        refused += status != CSPARSE_OK;
        specimen_free(&s);
    }
    assert_true(refused > rounds / 5 && refused < rounds - rounds / 5);
}

/* Sound packed data whose words are no offsets or indices. */
static void check_structure_is_validated(csparse_place place)
{
    reference r = reference_random((recipe){.rows = 999, .cols = 9, .nnz = 1000});
    int32_t words[1000];
    for (int i = 0; i < 2 * PACKED_FORMS; i++) {
        const invention how = {CSPARSE_I32, COUNT_OF(words), i / 2, .seed = (uint64_t)i};
        set_invention_case(how);
        const stored_chunk chunk = invent(words, how);
        specimen s = {.r = r};
        s.how.stored[i % 2] = &chunk;
        assert_fails(specimen_load(&s, place, way_number(how.seed), NULL), CSPARSE_CORRUPT,
                     i % 2 ? "ind" : "offsets");
        free(chunk.bytes.data);
    }
    reference_free(&r);
}

Test(decoders, sound_data_of_every_form_gives_the_words_that_the_specification_says)
{
    check_sound_data(csparse_host(NULL));
    check_largest_chunks(csparse_host(NULL));
}

Test(decoders, each_broken_rule_is_refused_with_the_place_of_its_chunk)
{
    check_flaws(csparse_host(NULL));
    check_structure_is_validated(csparse_host(NULL));
}

Test(decoders, mutated_data_gets_one_answer)
{
    check_mutations(csparse_host(NULL), 4000 / case_step());
}

Test(gpu_codecs, sound_data_of_every_form_gives_the_words_that_the_specification_says)
{
    check_sound_data(require_gpu());
    check_largest_chunks(require_gpu());
}

Test(gpu_codecs, damaged_data_gets_the_answer_of_the_host)
{
    const csparse_place gpu = require_gpu();
    check_flaws(gpu);
    check_structure_is_validated(gpu);
    check_mutations(gpu, 1200);
}

/* Small enough for compute-sanitizer's memcheck and racecheck. */
Test(gpu_codecs, every_stage_once)
{
    const csparse_place gpu = require_gpu();
    const int all = WITH_DELTA | WITH_COPIES | WITH_DICTIONARY;
    for (size_t t = 0; t < 4; t++)
        check_sound((invention){types[t], 4500, .seed = t}, PACKED_FORMS, every_packed_form, gpu);
    for (flaw which = CODE_BEFORE_THE_FIRST; which < FLAW_COUNT; which++)
        check_flaw((invention){CSPARSE_I32, 2500, all, .style = COPIES_CHAINED, .flaw = which},
                   gpu);
}
