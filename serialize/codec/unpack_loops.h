/* The body of unpack.h's functions. `size` is the bytes of a word. */
#ifndef CSPARSE_CODEC_UNPACK_LOOPS_H
#define CSPARSE_CODEC_UNPACK_LOOPS_H

#include "serialize/codec/decimal.h"
#include "serialize/codec/stream_reader.h"
#include "serialize/codec/unpack.h"
#include "serialize/codec/unpack_rows.h"
#include "src/base/scalar.h"

#include <stdlib.h>

/* add_term, with the sign out of the loop and in no more bits than the words have. */
SPECIALIZED void add_terms(void *restrict words, const uint32_t *restrict integers, int64_t count,
                           uint32_t shift, bool negated, size_t size)
{
    for (int64_t i = 0; i < count; i++) {
        const uint64_t term = size <= 4 ? integers[i] << shift : (uint64_t)integers[i] << shift;
        const uint64_t word = unsigned_at(words, size, i);
        unsigned_set(words, size, i, negated ? word - term : word + term);
    }
}

SPECIALIZED void unpack_block(void *out, const packed_chunk *chunk, stream_reader *readers,
                              uint32_t count, size_t size)
{
    const uint64_t base = chunk->base;
    for (int64_t i = 0; i < count; i++)
        unsigned_set(out, size, i, base);
    for (uint32_t t = 0; t < chunk->term_count; t++) {
        uint32_t integers[BLOCK];
        stream_next(integers, &readers[t], count);
        const uint32_t shift = chunk->terms[t].shift;
        if (shift & TERM_NEGATED)
            add_terms(out, integers, count, shift & 63, true, size);
        else
            add_terms(out, integers, count, shift, false, size);
    }
}

SPECIALIZED void unpack_terms(uint8_t *out, const packed_chunk *chunk, const uint8_t *stored,
                              size_t size)
{
    const uint32_t total = chunk->distinct;
    if (chunk->flags & HAS_VERBATIM) {
        memcpy(out, stored + chunk->verbatim_at, total * size);
        return;
    }
    stream_reader readers[MAX_TERMS];
    for (uint32_t t = 0; t < chunk->term_count; t++)
        readers[t] = stream_open(chunk, stored, chunk->terms[t].stream, total);
    for (uint32_t block = 0; block < total / BLOCK; block++, out += BLOCK * size)
        unpack_block(out, chunk, readers, BLOCK, size);
    if (total % BLOCK != 0)
        unpack_block(out, chunk, readers, total % BLOCK, size);
}

SPECIALIZED void unpack_delta(void *words, int64_t count, uint64_t sum, size_t size)
{
    int64_t i = size == 4 ? bits_running_sum(words, count, (uint32_t)sum) : 0;
    for (sum = i ? unsigned_at(words, size, i - 1) : sum; i < count; i++) {
        sum += unsigned_at(words, size, i);
        unsigned_set(words, size, i, sum);
    }
}

SPECIALIZED bool unpack_dictionary(void *out, const void *entries, const packed_chunk *chunk,
                                   const uint8_t *stored, size_t size)
{
    const uint32_t total = chunk->literals, distinct = chunk->distinct;
    stream_reader reader = stream_open(chunk, stored, chunk->codes, total);
    int64_t used = chunk->known;
    for (uint32_t first = 0; first < total; first += BLOCK) {
        uint32_t codes[BLOCK];
        const uint32_t count = block_count(total, first);
        stream_next(codes, &reader, count);
#pragma GCC unroll 8
        for (int64_t i = 0; i < count; i++) {
            const int64_t entry = used - codes[i];
            if ((uint64_t)entry >= distinct)
                return false;
            unsigned_set(out, size, (int64_t)first + i, unsigned_at(entries, size, entry));
            used += codes[i] == 0;
        }
    }
    return used == distinct;
}

/* Copies front to back, so that a source which runs into the copy repeats. */
static inline void copy_back(uint8_t *to, size_t distance, size_t bytes)
{
    const uint8_t *from = to - distance;
    for (; bytes > distance; distance *= 2) {
        memcpy(to, from, distance);
        to += distance;
        bytes -= distance;
    }
    memcpy(to, from, bytes);
}

SPECIALIZED bool unpack_copies(uint8_t *out, const uint8_t *literals, const packed_chunk *chunk,
                               const uint8_t *stored, size_t size)
{
    enum {
        SHORT = 64 /* up to this many bytes move as one piece, where the excess does no harm */
    };
    const uint32_t total = chunk->copies;
    stream_reader run_reader = stream_open(chunk, stored, chunk->runs, total);
    stream_reader length_reader = stream_open(chunk, stored, chunk->lengths, total);
    stream_reader distance_reader = stream_open(chunk, stored, chunk->distances, total);
    size_t at = 0, to_take = chunk->literals * size, to_copy = chunk->residuals * size - to_take;
    for (uint32_t first = 0; first < total; first += BLOCK) {
        uint32_t runs[BLOCK], lengths[BLOCK], distances[BLOCK];
        const uint32_t count = block_count(total, first);
        stream_next(runs, &run_reader, count);
        stream_next(lengths, &length_reader, count);
        stream_next(distances, &distance_reader, count);
        for (uint32_t i = 0; i < count; i++) {
            const size_t run = runs[i] * size, length = lengths[i] * size;
            const size_t distance = distances[i] * size;
            if (run > to_take || length > to_copy || distance == 0 || distance > at + run)
                return false;
            if (run <= SHORT && to_take >= SHORT)
                memcpy(out + at, literals, SHORT);
            else
                memcpy(out + at, literals, run);
            literals += run;
            to_take -= run;
            at += run;
            if (length <= SHORT && distance >= length && to_copy >= SHORT) {
                uint8_t piece[SHORT];
                memcpy(out + at, memcpy(piece, out + at - distance, SHORT), SHORT);
            } else {
                copy_back(out + at, distance, length);
            }
            to_copy -= length;
            at += length;
        }
    }
    memcpy(out + at, literals, to_take);
    return to_copy == 0;
}

/* from_decimal, in two loops so that the second is vectorized. */
static inline void floats_from_decimals(uint64_t *words, uint32_t count,
                                        const uint64_t powers[EXPONENTS])
{
    uint64_t own[BLOCK];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        own[i] = powers[exponent_of(words[i]) - LEAST_EXPONENT];
    for (size_t i = 0; i < count; i++) {
        const uint64_t if_down = (words[i] >> DIGIT_BITS & (EXPONENTS - 1)) / -LEAST_EXPONENT - 1;
        const uint64_t swap = (own[i] ^ bits_of(1)) & if_down;
        const double digits = float_of_digits(words[i] & DIGIT_MASK);
        words[i] = bits_of(digits * float_of(own[i] ^ swap) / float_of(bits_of(1) ^ swap)) |
                   (words[i] & SIGN_BIT);
    }
}

static inline void unpack_corrections(uint64_t *words, uint32_t total, const packed_chunk *chunk,
                                      const uint8_t *stored, packed_corrections by, bool decimal)
{
    stream_reader low_reader = stream_open(chunk, stored, by.low, total);
    stream_reader high_reader = stream_open(chunk, stored, by.high, total);
    uint64_t powers[EXPONENTS];
    for (int i = 0; decimal && i < EXPONENTS; i++)
        powers[i] = bits_of(power_of_ten(abs(i + LEAST_EXPONENT)));
    for (uint32_t first = 0; first < total; first += BLOCK, words += BLOCK) {
        uint32_t integers[BLOCK];
        const uint32_t count = block_count(total, first);
        if (decimal)
            floats_from_decimals(words, count, powers);
        if (by.low.bytes || by.low.base) {
            stream_next(integers, &low_reader, count);
            for (size_t i = 0; i < count; i++)
                words[i] = add_correction(words[i], integers[i], 0, 0);
        }
        if (by.high.bytes || by.high.base) {
            stream_next(integers, &high_reader, count);
            add_terms(words, integers, count, by.shift, false, sizeof *words);
        }
    }
}

/* Each stage that cannot work in place writes to the list that the one before it did not. */
SPECIALIZED packed_fault unpack_words(void *out, const packed_chunk *chunk, const uint8_t *stored,
                                      uint8_t *scratch, size_t size)
{
    const uint32_t flags = chunk->flags;
    uint8_t *one = scratch + CODEC_SLACK, *other = one + SCRATCH_LIST_BYTES;
    uint8_t *residuals = flags & HAS_ROWS ? one : out;
    uint8_t *literals = !(flags & HAS_COPIES) ? residuals : residuals == one ? other : one;
    uint8_t *entries = !(flags & HAS_DICTIONARY) ? literals : literals == one ? other : one;
    unpack_terms(entries, chunk, stored, size);
    if (size == 8 && flags & HAS_DECIMAL)
        unpack_corrections((uint64_t *)entries, chunk->distinct, chunk, stored, chunk->of_decimals,
                           true);
    if (flags & HAS_DICTIONARY && !unpack_dictionary(literals, entries, chunk, stored, size))
        return FAULT_DICTIONARY;
    if (size == 8 && flags & HAS_CORRECTIONS)
        unpack_corrections((uint64_t *)literals, chunk->literals, chunk, stored, chunk->of_literals,
                           false);
    if (flags & HAS_COPIES && !unpack_copies(residuals, literals, chunk, stored, size))
        return FAULT_COPIES;
    if (size >= 4 && flags & HAS_ROWS) {
        unsigned_set(residuals, size, -1, 0);
        unpack_delta(residuals, chunk->residuals, 0, size);
        if (!unpack_rows(out, residuals - size, chunk, stored, size))
            return FAULT_ROWS;
    }
    if (flags & HAS_DELTA)
        unpack_delta(out, chunk->words, chunk->start, size);
    return FAULT_NONE;
}

static inline packed_fault unpack_chunk(void *out, const packed_chunk *chunk, const uint8_t *stored,
                                        uint8_t *scratch)
{
    switch (chunk->word_bytes) {
    case 8:
        return unpack_words(out, chunk, stored, scratch, 8);
    case 4:
        return unpack_words(out, chunk, stored, scratch, 4);
    case 2:
        return unpack_words(out, chunk, stored, scratch, 2);
    default:
        return unpack_words(out, chunk, stored, scratch, 1);
    }
}

#endif
