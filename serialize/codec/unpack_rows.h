/* The rows stage of the host decoder. `size` is the bytes of a word: 4 or 8. */
#ifndef CSPARSE_CODEC_UNPACK_ROWS_H
#define CSPARSE_CODEC_UNPACK_ROWS_H

#include "serialize/codec/stream_reader.h"
#include "src/base/scalar.h"

enum {
    ROW_LANES = 8
};

typedef uint32_t narrow_lanes __attribute__((vector_size(4 * ROW_LANES), aligned(4)));

typedef struct row_place {
    uint8_t *out;
    const uint8_t *sums; /* [length]: item k is the sum of all residuals before the row's k-th */
    int64_t length;
    int64_t anchor_at;
    uint64_t anchor, step;
} row_place;

SPECIALIZED void row_by_words(row_place row, uint32_t kind, size_t size)
{
    const uint64_t origin =
        row.anchor - unsigned_at(row.sums, size, row.anchor_at) - (uint64_t)row.anchor_at;
    for (int64_t k = 0; kind >= ROW_OF_GAPS && k < row.length; k++)
        unsigned_set(row.out, size, k, origin + unsigned_at(row.sums, size, k) + (uint64_t)k);
    for (int64_t k = 0; kind == ROW_SHIFTED && k < row.length; k++)
        unsigned_set(row.out, size, k, unsigned_at(row.out, size, k - row.length) + row.step);
    for (int64_t k = 0, at = row.anchor_at == 0; kind == ROW_STEPPED && k + 1 < row.length; k++) {
        const uint64_t code = unsigned_at(row.sums, size, k + 1) - unsigned_at(row.sums, size, k);
        unsigned_set(row.out, size, at + k,
                     unsigned_at(row.out, size, at + k - row.length) +
                         unzigzag(size == 4 ? (uint32_t)code : code));
    }
    unsigned_set(row.out, size, row.anchor_at, row.anchor);
}

/* The same for 4-byte words, with no branch on the length of a short row. It writes up to ROW_LANES
 * words past the row, and reads as many past its sums. */
SPECIALIZED void row_by_lanes(row_place row, uint32_t kind)
{
    uint32_t *out = (uint32_t *)row.out;
    const uint32_t *sums = (const uint32_t *)row.sums;
    int64_t k = 0;
    if (kind >= ROW_OF_GAPS) {
        narrow_lanes origin = {0, 1, 2, 3, 4, 5, 6, 7};
        origin += (uint32_t)row.anchor - sums[row.anchor_at] - (uint32_t)row.anchor_at;
        for (; k < row.length; k += ROW_LANES, origin += ROW_LANES)
            *(narrow_lanes *)(out + k) = origin + *(const narrow_lanes *)(sums + k);
    } else if (kind == ROW_SHIFTED) {
        for (; k < row.length; k += ROW_LANES)
            *(narrow_lanes *)(out + k) =
                *(narrow_lanes *)(out + k - row.length) + (uint32_t)row.step;
    } else {
        /* A first anchor gets a wrong step here, and then its own word. */
        for (sums -= row.anchor_at == 0; k < row.length; k += ROW_LANES) {
            const narrow_lanes code =
                *(const narrow_lanes *)(sums + k + 1) - *(const narrow_lanes *)(sums + k);
            *(narrow_lanes *)(out + k) =
                *(narrow_lanes *)(out + k - row.length) + (code >> 1 ^ (0 - (code & 1)));
        }
        out[row.anchor_at] = (uint32_t)row.anchor;
    }
}

/* `sums` is 0 and then the running sum of the residuals, with CODEC_SLACK / 2 bytes around it. */
SPECIALIZED bool unpack_rows(uint8_t *out, const uint8_t *sums, const packed_chunk *chunk,
                             const uint8_t *stored, size_t size)
{
    const uint32_t total = chunk->rows;
    const bool anchor_is_last = chunk->anchor_is_last;
    stream_reader kind_reader = stream_open(chunk, stored, chunk->kinds, total);
    stream_reader step_reader = stream_open(chunk, stored, chunk->steps, total);
    int64_t to_make = chunk->words, to_take = chunk->residuals;
    row_place row = {.sums = sums, .anchor = chunk->anchor};
    row.out = out;
    for (uint32_t first = 0; first < total; first += BLOCK) {
        uint32_t kinds[BLOCK], steps[BLOCK];
        const uint32_t count = block_count(total, first);
        stream_next(kinds, &kind_reader, count);
        stream_next(steps, &step_reader, count);
        if (first == 0 && kinds[0] < ROW_OF_GAPS)
            return false;
        for (uint32_t i = 0; i < count; i++) {
            row.length = kinds[i] >= ROW_OF_GAPS ? kinds[i] - ROW_OF_GAPS + 1 : row.length;
            const int64_t taken = kinds[i] == ROW_SHIFTED ? 0 : row.length - 1;
            to_make -= row.length;
            to_take -= taken;
            if ((to_make | to_take) < 0)
                return false;
            row.step = unzigzag(steps[i]);
            row.anchor += row.step;
            row.anchor_at = anchor_is_last ? row.length - 1 : 0;
            if (size == 4 && to_make >= ROW_LANES)
                row_by_lanes(row, kinds[i]);
            else
                row_by_words(row, kinds[i], size);
            row.out += (size_t)row.length * size;
            row.sums += (size_t)taken * size;
        }
    }
    return to_make == 0 && to_take == 0;
}

#endif
