/* The body of shrink.h's find_rows. */
#ifndef CSPARSE_CODEC_ROW_LOOPS_H
#define CSPARSE_CODEC_ROW_LOOPS_H

#include "serialize/codec/bits.h"
#include "serialize/codec/row_kind.h"
#include "serialize/codec/shrink.h"

enum {
    JUDGED_ROWS = 256, /* for the side of the anchors */
    AT_ONCE = 8
};

SPECIALIZED uint32_t find_starts(uint32_t *starts, const void *words, uint32_t count, size_t size)
{
    uint32_t rows = 1;
    starts[0] = 0;
    uint32_t i = 1;
    for (; size == 4 && i + 64 <= count; i += 64)
        for (uint64_t falls = bits_falling((const uint32_t *)words + i); falls; falls &= falls - 1)
            starts[rows++] = i + (uint32_t)__builtin_ctzll(falls);
    for (; i < count; i++) {
        starts[rows] = i;
        rows += unsigned_at(words, size, i) <= unsigned_at(words, size, i - 1);
    }
    starts[rows] = count;
    return rows;
}

/* Whole pieces wherever the words go on far enough, so that a short row takes no branch. */
SPECIALIZED void put_gaps(uint64_t *restrict to, const void *restrict words, size_t size,
                          int64_t start, int64_t gaps, int64_t count)
{
    int64_t k = 0;
    for (; k < gaps && start + k + AT_ONCE < count; k += AT_ONCE)
#pragma GCC unroll 1 /* or it is unrolled before it can be vectorized */
        for (int64_t i = k; i < k + AT_ONCE; i++)
            to[i] = size == 4 ? (uint32_t)gap_code(words, size, start + i)
                              : gap_code(words, size, start + i);
    for (; k < gaps; k++)
        to[k] = gap_code(words, size, start + k);
}

typedef uint32_t lanes __attribute__((vector_size(4 * AT_ONCE), aligned(4)));
typedef int32_t signed_lanes __attribute__((vector_size(4 * AT_ONCE)));
typedef float float_lanes __attribute__((vector_size(4 * AT_ONCE)));

/* Like row_kind, for 4-byte words that go on for AT_ONCE past the row. Unless the row is one of
 * gaps, it leaves the codes of the steps from word `first` on at `to`. */
SPECIALIZED uint32_t try_steps(uint64_t *to, const uint32_t *row, int32_t length, bool first)
{
    const uint32_t anchor_step = row[first ? 0 : length - 1] - row[first ? -length : -1];
    signed_lanes places = {0, 1, 2, 3, 4, 5, 6, 7}, differing = {0}, saved = {0};
    for (int32_t k = 0; k < length - 1; k += AT_ONCE, places += AT_ONCE) {
        const uint32_t *own = row + first + k;
        const lanes step = *(const lanes *)own - *(const lanes *)(own - length);
        const lanes code = step << 1 ^ (0 - (step >> 31));
        const lanes gap = *(const lanes *)(row + k + 1) - *(const lanes *)(row + k);
        const signed_lanes inside = places < length - 1;
        differing |= inside & (step != anchor_step);
        /* A float's bits grow with its logarithm. */
        const signed_lanes gap_bits =
            (signed_lanes) __builtin_convertvector((signed_lanes)(gap & INT32_MAX), float_lanes);
        const signed_lanes code_bits = (signed_lanes) __builtin_convertvector(
            (signed_lanes)((code + 1) & INT32_MAX), float_lanes);
        saved += inside & (gap_bits - code_bits) >> 20;
        for (int i = 0; i < AT_ONCE; i++)
            to[k + i] = code[i];
    }
    int32_t differs = 0, eighths = 0;
    for (int i = 0; i < AT_ONCE; i++) {
        differs |= differing[i];
        eighths += saved[i];
    }
    return !differs ? ROW_SHIFTED : eighths > 8 ? ROW_STEPPED : ROW_OF_GAPS + (uint32_t)length - 1;
}

SPECIALIZED word_list find_sized(row_search *found, uint64_t *room, const void *words,
                                 uint32_t count, size_t size, uint32_t *starts)
{
    const uint32_t rows = found->count = find_starts(starts, words, count, size);
    int32_t gain = 0;
    for (uint32_t row = 1; row < rows; row += 1 + rows / JUDGED_ROWS)
        gain += last_anchor_gain(words, size, starts[row - 1], starts[row], starts[row + 1]);
    const bool last = found->anchor_is_last = gain > 0;

    uint64_t *to = room, all_steps = 0;
    int64_t anchor = last ? starts[1] - 1 : 0, above = 0;
    found->anchor = unsigned_at(words, size, anchor);
    for (uint32_t row = 0; row < rows; row++) {
        const int64_t start = starts[row], length = starts[row + 1] - start, before = anchor;
        const bool in_lanes = size == 4 && start + length + AT_ONCE <= count;
        const uint32_t kind =
            length != above ? ROW_OF_GAPS + (uint32_t)length - 1
            : in_lanes      ? try_steps(to, (const uint32_t *)words + start, (int32_t)length, !last)
                            : row_kind(words, size, start, length);
        anchor = last ? start + length - 1 : start;
        const uint64_t step = step_code(words, size, before, anchor);
        all_steps |= step;
        found->steps[row] = (uint32_t)step;
        found->kinds[row] = kind;
        above = length;
        if (kind >= ROW_OF_GAPS)
            put_gaps(to, words, size, start, length - 1, count);
        for (int64_t k = 0, at = start + !last; kind == ROW_STEPPED && !in_lanes && k < length - 1;
             k++)
            to[k] = step_code(words, size, at + k - length, at + k);
        to += kind == ROW_SHIFTED ? 0 : length - 1;
    }
    return (word_list){all_steps > UINT32_MAX ? NULL : room, (uint32_t)(to - room)};
}

static inline word_list find_rows(row_search *found, uint64_t *room, const void *words,
                                  uint32_t count, size_t size, uint32_t *spare)
{
    return size == 4 ? find_sized(found, room, words, count, 4, spare)
                     : find_sized(found, room, words, count, 8, spare);
}

#endif
