/* After the knobs come a chunk's stored bytes, or its elements. Whatever elements result are
 * encoded and decoded again, so a short input can give the encoder a long and orderly chunk. */
#include "serialize/codec/compose.h"
#include "src/base/arithmetic.h"
#include "src/base/cpu.h"
#include "src/base/scalar.h"
#include "tests/codec/unpackers.h"
#include "tests/fuzz/targets.h"

#include <zstd.h>

enum {
    AS_ELEMENTS,
    AS_PACKED,
    AS_FRAME,
    AS_FRAME_CONTENT,
    FORM_COUNT,
    MOST_ELEMENTS = 65536,
    MOST_FOR_ZSTD = 1024 /* the mode `small` is slow */
};

/* As in the library, these serve one chunk after another. */
static decoder *decoding;
static encoder *encoding;

static csparse_status decode(void *out, element_run run, codec_id codec, const void *bytes,
                             size_t size)
{
    uint8_t *stored = test_new(size + CODEC_SLACK, 1);
    memcpy(stored, bytes, size);
    const csparse_status status =
        chunk_decode(out, run.type, run.count, &decoding, codec, stored, size);
    free(stored);
    return status;
}

static bool decode_input(void *out, element_run run, uint32_t form, fuzz_input in)
{
    if (form == AS_FRAME)
        return accepted(decode(out, run, CODEC_ZSTD2, in.data, in.size));
    const size_t room = ZSTD_compressBound(in.size);
    uint8_t *frame = test_new(room, 1);
    const bool sound =
        accepted(form == AS_PACKED ? decode(out, run, CODEC_PACKED2, in.data, in.size)
                                   : decode(out, run, CODEC_ZSTD2, frame,
                                            ZSTD_compress(frame, room, in.data, in.size, 1)));
    free(frame);
    const csparse_status status =
        unpack_both_ways((blob){(uint8_t *)in.data, in.size},
                         (invention){run.type, .count = run.count}, sound ? out : NULL);
    assert_true(sound == accepted(status) || (!sound && form == AS_PACKED));
    return sound;
}

static void check_round_trip(element_run run, csparse_compression mode, int version)
{
    const size_t raw = (size_t)run.count * type_size(run.type);
    uint8_t *stored = test_new(raw, 1), *back = test_new(raw, 1);
    codec_id codec;
    size_t bytes;
    assert_ok(chunk_encode(&codec, stored, &bytes, &encoding, run, mode, version));
    assert_true(bytes <= raw && (version > 1 || codec <= CODEC_ZSTD));
    if (codec != CODEC_RAW) {
        assert_ok(decode(back, run, codec, stored, bytes));
        assert_bytes(back, run.data, raw);
    }
    free(stored);
    free(back);
}

static blob compose_with(const shrink_loops *loops, element_run run, uint32_t knob)
{
    static staged_chunk s;
    static uint8_t composed[MAX_COMPOSED_BYTES + CODEC_SLACK];
    s.loops = loops;
    s.type = component_type(run.type);
    const chunk_plan plan = {run.order == ORDER_RISING,
                             run.order == ORDER_ROWS,
                             knob % 4 * 2,
                             knob & 4,
                             s.type == CSPARSE_F64 && !(knob & 128),
                             knob & 64};
    stage_chunk(&s, run.data, (uint32_t)run.count * (s.type == run.type ? 1 : 2), plan);
    return exact_copy(composed, compose(composed, &s, (word_cut)(knob / 16 % 2), knob & 8).size);
}

/* Any plan is lossless, not only the one that the encoder picks, and both encoders write alike. */
static void check_plan(element_run run, uint32_t knob)
{
    const blob one = compose_with(&shrink_portable, run, knob);
    const blob other = compose_with(cpu_has_avx2() ? &shrink_avx2 : &shrink_portable, run, knob);
    assert_equal(other.size, one.size);
    assert_bytes(other.data, one.data, one.size);
    assert_ok(unpack_both_ways(one, (invention){run.type, .count = run.count}, run.data));
    free(one.data);
    free(other.data);
}

bool fuzz_codecs(fuzz_input knobs, fuzz_input rest)
{
    const uint32_t form = take_number(&knobs, 1) % FORM_COUNT;
    element_run run = {.type = (csparse_type)(CSPARSE_BOOL + take_number(&knobs, 1) % 15)};
    const size_t size = element_size(run.type);
    const size_t most =
        min_size(MAX_CHUNK_BYTES / size, MAX_WORDS * type_size(component_type(run.type)) / size);
    const size_t count = take_number(&knobs, 3) % most + 1;
    run.count = (int32_t)(form == AS_ELEMENTS ? min_size(rest.size / size, most) : count);
    if (run.count == 0)
        return false;
    void *elements = test_new((size_t)run.count, size);
    run.data = elements;
    if (form == AS_ELEMENTS)
        memcpy(elements, rest.data, (size_t)run.count * size);
    const bool sound = form == AS_ELEMENTS || decode_input(elements, run, form, rest);

    const uint32_t task = take_number(&knobs, 1);
    if (task & 4 && (run.type == CSPARSE_I32 || run.type == CSPARSE_I64))
        run.order = task & 8 ? ORDER_RISING : ORDER_ROWS;
    run.count = (int32_t)min_i64(run.count, task % 4 == 2 ? MOST_FOR_ZSTD : MOST_ELEMENTS);
    if (sound && task % 4 == 3)
        check_plan(run, take_number(&knobs, 1));
    else if (sound && task % 4 > 0)
        check_round_trip(run, task % 4 == 2 ? CSPARSE_COMPRESS_SMALL : CSPARSE_COMPRESS_FAST,
                         task & 16 ? 1 : 2);
    free(elements);
    return sound;
}
