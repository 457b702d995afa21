/* Choosing how to store one row, for the host's encoder and the device's. `size` is the bytes of a
 * word: 4 or 8. */
#ifndef CSPARSE_CODEC_ROW_KIND_H
#define CSPARSE_CODEC_ROW_KIND_H

#include "serialize/codec/packed.h"
#include "src/base/scalar.h"

/* The step from one word to another, as a residual. */
SHARED uint64_t step_code(const void *words, size_t size, int64_t from, int64_t to)
{
    const uint64_t step = unsigned_at(words, size, to) - unsigned_at(words, size, from);
    return zigzag(size == 4 ? (int32_t)step : (int64_t)step);
}

/* The gap after a word that is not its row's last, as a residual. */
SHARED uint64_t gap_code(const void *words, size_t size, int64_t at)
{
    return unsigned_at(words, size, at + 1) - unsigned_at(words, size, at) - 1;
}

/* For a row that is as long as the one above it. */
SHARED uint32_t row_kind(const void *words, size_t size, int64_t start, int64_t length)
{
    enum {
        JUDGED = 12
    };
    const int64_t end = start + length, judged_end = length > JUDGED ? start + JUDGED : end;
    const uint64_t step =
        unsigned_at(words, size, start) - unsigned_at(words, size, start - length);
    uint64_t differing = 0;
    for (int64_t at = start + 1; at < end; at++) {
        const uint64_t bits =
            (unsigned_at(words, size, at) - unsigned_at(words, size, at - length)) ^ step;
        differing |= size == 4 ? (uint32_t)bits : bits;
    }
    if (differing == 0)
        return ROW_SHIFTED;
    int32_t saved_bits = 0;
    for (int64_t at = start + 1; at < judged_end; at++)
        saved_bits += (int32_t)bit_length(gap_code(words, size, at - 1) << 1 | 1) -
                      (int32_t)bit_length(step_code(words, size, at - length, at) << 1 | 1);
    return saved_bits > 1 ? (uint32_t)ROW_STEPPED : ROW_OF_GAPS + (uint32_t)length - 1;
}

/* What the steps into the row of words [start, end) cost more from first anchors than from last. */
SHARED int32_t last_anchor_gain(const void *words, size_t size, int64_t above, int64_t start,
                                int64_t end)
{
    return (int32_t)bit_length(step_code(words, size, above, start)) -
           (int32_t)bit_length(step_code(words, size, start - 1, end - 1));
}

#endif
