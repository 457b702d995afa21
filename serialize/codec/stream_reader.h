/* Reading a stream's integers on the host, block by block. */
#ifndef CSPARSE_CODEC_STREAM_READER_H
#define CSPARSE_CODEC_STREAM_READER_H

#include "serialize/codec/bits.h"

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

#endif
