/* The bodies of shrink.h's loops. */
#ifndef CSPARSE_CODEC_SHRINK_LOOPS_H
#define CSPARSE_CODEC_SHRINK_LOOPS_H

#include "serialize/codec/copy_loops.h"
#include "serialize/codec/decimal_loops.h"
#include "serialize/codec/row_loops.h"
#include "src/base/scalar.h"

SPECIALIZED uint64_t extended(uint64_t word, size_t size, bool is_signed)
{
    if (!is_signed || size == 8)
        return word;
    return (uint64_t)(int64_t)(size == 4   ? (int32_t)word
                               : size == 2 ? (int16_t)word
                                           : (int8_t)word);
}

SPECIALIZED void widen_sized(uint64_t *restrict to, const void *restrict from, int64_t count,
                             size_t size, bool is_signed, bool delta)
{
    to[0] = 0;
    for (int64_t i = 1; delta && i < count; i++)
        to[i] = extended(unsigned_at(from, size, i) - unsigned_at(from, size, i - 1), size, true);
    for (int64_t i = 0; !delta && i < count; i++)
        to[i] = extended(unsigned_at(from, size, i), size, is_signed);
}

static inline void widen_words(uint64_t *to, const void *from, uint32_t count, size_t size,
                               bool is_signed, bool delta)
{
    if (size == 8)
        widen_sized(to, from, count, 8, is_signed, delta);
    else if (size == 4)
        widen_sized(to, from, count, 4, is_signed, delta);
    else
        widen_sized(to, from, count, size, is_signed, delta);
}

static inline word_survey survey_words(const uint64_t *words, uint32_t count)
{
    uint64_t changing = 0, positive = 0, negative = 0;
    for (size_t i = 0; i < count; i++) {
        changing |= words[i] ^ words[0];
        positive |= field_bits(words[i], FROM_POSITIVE);
        negative |= field_bits(words[i], FROM_NEGATIVE);
    }
    return (word_survey){changing, positive, negative};
}

SPECIALIZED void extract_from(uint32_t *restrict to, const uint64_t *restrict words, size_t count,
                              word_field field, field_source source)
{
    const uint32_t mask = low_mask(field.width);
    for (size_t i = 0; i < count; i++)
        to[i] = (uint32_t)(field_bits(words[i], source) >> field.shift) & mask;
}

static inline void extract_field(uint32_t *to, const uint64_t *words, uint32_t count,
                                 word_field field)
{
    if (field.source == FROM_WORD)
        extract_from(to, words, count, field, FROM_WORD);
    else if (field.source == FROM_INVERSE)
        extract_from(to, words, count, field, FROM_INVERSE);
    else if (field.source == FROM_POSITIVE)
        extract_from(to, words, count, field, FROM_POSITIVE);
    else
        extract_from(to, words, count, field, FROM_NEGATIVE);
}

static inline uint32_t count_longer(const uint8_t lengths[BLOCK], uint32_t width)
{
    return (uint32_t)(__builtin_popcountll(bits_longer(lengths, width)) +
                      __builtin_popcountll(bits_longer(lengths + 64, width)));
}

/* A small shape for a block whose integers have these lengths. */
static inline block_shape block_choose(const uint8_t lengths[BLOCK], uint32_t count)
{
    uint8_t longest = 0;
    for (int i = 0; i < BLOCK; i++)
        longest = lengths[i] > longest ? lengths[i] : longest;
    const uint32_t nonzero = count_longer(lengths, 0);
    if (nonzero <= count / 8) /* a sparse block, such as the falls between lines */
        return (block_shape){0, (uint8_t)nonzero, longest};
    block_shape best = {longest, 0, 0};
    uint32_t least = block_bytes(best, count);
    for (uint32_t width = longest; width-- > 0;) {
        const uint32_t exceptions = count_longer(lengths, width);
        /* Exceptions only grow in number from here, and each takes `longest` bits in all. */
        if (exceptions * longest / 8 + mark_bytes(exceptions) + exceptions / 16 >= least)
            break;
        const block_shape shape = {(uint8_t)width, (uint8_t)exceptions, (uint8_t)(longest - width)};
        /* Each exception also costs the decoder time, so it must save a little more. */
        const uint32_t cost = block_bytes(shape, count) + exceptions / 16;
        if (cost < least) {
            least = cost;
            best = shape;
        }
    }
    return best;
}

static inline void block_pack(uint8_t *to, block_shape shape, const uint32_t integers[BLOCK],
                              const uint8_t lengths[BLOCK], uint32_t count)
{
    to = bits_pack(to, integers, count, shape.width);
    if (shape.exceptions == 0)
        return;
    const uint64_t bitmap[2] = {bits_longer(lengths, shape.width),
                                bits_longer(lengths + 64, shape.width)};
    uint32_t high[BLOCK + 32], found = 0;
    if (shape.exceptions > MARK_BYTES) {
        memcpy(to, bitmap, MARK_BYTES);
        bits_gather(high, integers, (const uint8_t *)bitmap, shape.width);
    }
    for (int half = 0; half < 2 && shape.exceptions <= MARK_BYTES; half++) {
        for (uint64_t rest = bitmap[half]; rest; rest &= rest - 1) {
            const int place = 64 * half + __builtin_ctzll(rest);
            to[found] = (uint8_t)place;
            high[found++] = integers[place] >> shape.width;
        }
    }
    memset(high + shape.exceptions, 0, 32 * sizeof *high);
    bits_pack(to + mark_bytes(shape.exceptions), high, shape.exceptions, shape.extra);
}

static inline uint32_t pack_blocks(uint8_t *to, const uint32_t *integers, uint32_t total,
                                   uint32_t base)
{
    uint32_t at = blocks_for(total) * BLOCK_HEADER_BYTES;
    for (uint32_t first = 0; first < total; first += BLOCK) {
        const uint32_t count = block_count(total, first);
        uint32_t block[BLOCK];
        uint8_t lengths[BLOCK];
        for (size_t i = 0; count == BLOCK && i < BLOCK; i++)
            block[i] = integers[first + i] - base;
        for (size_t i = 0; count < BLOCK && i < BLOCK; i++)
            block[i] = i < count ? integers[first + i] - base : 0;
        bits_lengths(lengths, block);
        const block_shape shape = block_choose(lengths, count);
        if (to) {
            ((block_shape *)to)[first / BLOCK] = shape;
            block_pack(to + at, shape, block, lengths, count);
        }
        at += block_bytes(shape, count);
    }
    return at;
}

static inline uint32_t pack_planes(uint8_t *restrict to, const uint32_t *restrict integers,
                                   uint32_t count, uint32_t highest)
{
    uint32_t at = 0;
    for (uint32_t shift = 0; shift < 32 && highest >> shift; shift += 8, at += count)
        for (size_t i = 0; to && i < count; i++)
            to[at + i] = (uint8_t)(integers[i] >> shift);
    return at;
}

static inline size_t pack_stream(uint8_t *to, const uint32_t *integers, uint32_t count, bool planes)
{
    uint32_t lowest = count ? UINT32_MAX : 0, highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = integers[i] < lowest ? integers[i] : lowest;
        highest = integers[i] > highest ? integers[i] : highest;
    }
    uint32_t header[2] = {lowest, 0};
    uint8_t *body = to ? to + sizeof header : NULL;
    if (lowest != highest && planes) {
        header[0] = 0; /* subtracting would carry the noise of low bytes into the high ones */
        header[1] = pack_planes(body, integers, count, highest);
    } else if (lowest != highest) {
        header[1] = pack_blocks(body, integers, count, lowest);
    }
    if (to)
        memcpy(to, header, sizeof header);
    return sizeof header + header[1];
}

#endif
