/* The body of unpack.h's functions. `size` is the bytes of a word. */
#ifndef CSPARSE_CODEC_UNPACK_LOOPS_H
#define CSPARSE_CODEC_UNPACK_LOOPS_H

#include "serialize/codec/bits.h"
#include "serialize/codec/unpack.h"
#include "src/base/scalar.h"

/* Reads a stream block by block. */
typedef struct stream_reader {
    const block_shape *shape;
    const uint8_t *data;
    uint32_t base, count;
    uint32_t planes;
    bool blocks;
} stream_reader;

static inline stream_reader stream_open(const packed_chunk *chunk, const uint8_t *stored,
                                        packed_stream stream, uint32_t count)
{
    const uint8_t *start = stored + stream.at;
    if (stream.bytes == 0 || chunk->flags & HAS_PLANES)
        return (stream_reader){NULL, start, stream.base, count, count ? stream.bytes / count : 0,
                               false};
    return (stream_reader){(const block_shape *)start,
                           start + (size_t)blocks_for(count) * BLOCK_HEADER_BYTES,
                           stream.base,
                           count,
                           0,
                           true};
}

SPECIALIZED void block_unpack(uint32_t to[BLOCK], block_shape shape, const uint8_t *data,
                              uint32_t count)
{
    bits_unpack(to, data, count, shape.width);
    if (shape.exceptions == 0)
        return;
    const uint8_t *marks = data + bits_to_bytes(count, shape.width);
    uint32_t high[BLOCK + 8];
    bits_unpack(high, marks + mark_bytes(shape.exceptions), shape.exceptions, shape.extra);
    if (shape.exceptions > MARK_BYTES)
        bits_patch(to, marks, high, shape.width);
    else
        for (uint32_t i = 0; i < shape.exceptions; i++)
            to[marks[i]] |= high[i] << shape.width;
}

/* The next block, which has `count` integers. */
SPECIALIZED void stream_next(uint32_t to[restrict BLOCK], stream_reader *reader, uint32_t count)
{
    if (reader->blocks) {
        block_unpack(to, *reader->shape, reader->data, count);
        reader->data += block_bytes(*reader->shape++, count);
    } else {
        memset(to, 0, BLOCK * sizeof *to);
        for (uint32_t plane = 0; plane < reader->planes; plane++)
            for (size_t i = 0; i < count; i++)
                to[i] |= (uint32_t)reader->data[(size_t)plane * reader->count + i] << 8 * plane;
        reader->data += reader->planes ? count : 0;
    }
    const uint32_t base = reader->base;
    for (size_t i = 0; base && i < count; i++)
        to[i] += base;
}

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
        for (uint32_t i = 0; i < count; i++) {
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
        SHORT = 32 /* up to this many bytes move as one piece, where the excess does no harm */
    };
    const uint32_t total = chunk->copies;
    stream_reader run_reader = stream_open(chunk, stored, chunk->runs, total);
    stream_reader length_reader = stream_open(chunk, stored, chunk->lengths, total);
    stream_reader distance_reader = stream_open(chunk, stored, chunk->distances, total);
    size_t at = 0, to_take = chunk->literals * size, to_copy = chunk->words * size - to_take;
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
            if (length <= SHORT && distance >= SHORT && to_copy >= SHORT)
                memcpy(out + at, out + at - distance, SHORT);
            else
                copy_back(out + at, distance, length);
            to_copy -= length;
            at += length;
        }
    }
    memcpy(out + at, literals, to_take);
    return to_copy == 0;
}

SPECIALIZED packed_fault unpack_words(void *out, const packed_chunk *chunk, const uint8_t *stored,
                                      uint8_t *scratch, size_t size)
{
    uint8_t *literals = chunk->flags & HAS_COPIES ? scratch : out;
    uint8_t *entries = chunk->flags & HAS_DICTIONARY ? scratch + MAX_CHUNK_BYTES : literals;
    unpack_terms(entries, chunk, stored, size);
    if (chunk->flags & HAS_DICTIONARY && !unpack_dictionary(literals, entries, chunk, stored, size))
        return FAULT_DICTIONARY;
    if (chunk->flags & HAS_COPIES && !unpack_copies(out, literals, chunk, stored, size))
        return FAULT_COPIES;
    if (chunk->flags & HAS_DELTA)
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
