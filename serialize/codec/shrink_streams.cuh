/* Writing and measuring the streams and terms of packed data on the device. A warp takes a block.
 */
#ifndef CSPARSE_CODEC_SHRINK_STREAMS_CUH
#define CSPARSE_CODEC_SHRINK_STREAMS_CUH

#include "serialize/codec/shrink_block.cuh"

namespace
{

/* Packed data on its way. Once `size` has passed `room`, nothing more is written. */
struct draft {
    uint8_t *to;
    uint32_t size, room, flags;

    __device__ void put(uint64_t number, uint32_t bytes)
    {
        if (threadIdx.x < bytes && size + bytes <= room)
            to[size + threadIdx.x] = (uint8_t)(number >> 8 * threadIdx.x);
        size += bytes;
    }
};

/* One field of each word, as the integers of a stream. */
struct field_view {
    const uint64_t *words;
    word_field field;

    __device__ uint32_t operator[](uint32_t i) const
    {
        return (uint32_t)(field_bits(words[i], field.source) >> field.shift) &
               low_mask(field.width);
    }
};

/* One block, less the base. Item k of a lane is the block's integer 32 k + lane. */
struct block_in_lanes {
    static_assert(EACH * WARP == BLOCK);
    uint32_t items[EACH], count;

    template <typename Integers>
    __device__ block_in_lanes(Integers from, uint32_t total, uint32_t block, uint32_t base)
        : count(block * BLOCK < total ? block_count(total, block * BLOCK) : 0)
    {
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++) {
            const uint32_t place = k * WARP + lane_number();
            items[k] = place < count ? from[block * BLOCK + place] - base : 0;
        }
    }

    /* Lane w counts the exceptions that a width of w leaves, by comparing lengths bit by bit. */
    __device__ block_shape choose() const
    {
        const uint32_t width = lane_number();
        uint32_t exceptions = 0;
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++) {
            const uint32_t length = 32 - __clz((int)items[k]);
            uint32_t longer = 0;
#pragma unroll
            for (uint32_t bit = 1; bit <= 32; bit *= 2) {
                const uint32_t set = __ballot_sync(ALL_LANES, length & bit);
                longer = width & bit ? longer & set : longer | set;
            }
            exceptions += __popc(longer);
        }
        const uint32_t longest = __popc(__ballot_sync(ALL_LANES, exceptions > 0));
        const block_shape own = {(uint8_t)width, (uint8_t)exceptions,
                                 (uint8_t)(exceptions ? longest - width : 0)};
        /* Each exception also costs the decoder time, so it must save a little more. */
        const uint32_t cost = block_bytes(own, count) + exceptions / 16;
        const uint32_t best = ~join_lanes(~(cost << 16 | width << 8 | exceptions), larger());
        if (best >> 16 >= bits_to_bytes(count, longest))
            return {(uint8_t)longest, 0, 0};
        return {(uint8_t)(best >> 8), (uint8_t)best, (uint8_t)(longest - (uint8_t)(best >> 8))};
    }

    __device__ static void put_bits(uint32_t *bits, uint32_t at, uint32_t integer)
    {
        const uint64_t shifted = (uint64_t)integer << at % 32;
        if ((uint32_t)shifted)
            atomicOr(bits + at / 32, (uint32_t)shifted);
        if (shifted >> 32)
            atomicOr(bits + at / 32 + 1, (uint32_t)(shifted >> 32));
    }

    /* The bytes gather in shared memory, at the same place in a 4-byte word as they will have. */
    __device__ void write(uint8_t *to, block_shape shape) const
    {
        uint32_t *bits = shared.stream.bits[warp_number()];
        const uint32_t lane = lane_number(), first = (uintptr_t)to % 4;
        const uint32_t end = first + block_bytes(shape, count);
        const uint32_t marks_at = 8 * (first + bits_to_bytes(count, shape.width));
        const uint32_t high_at = marks_at + 8 * mark_bytes(shape.exceptions);
        for (uint32_t i = lane; 4 * i < end; i += WARP)
            bits[i] = 0;
        __syncwarp();
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++)
            put_bits(bits, 8 * first + (k * WARP + lane) * shape.width,
                     items[k] & low_mask(shape.width));
#pragma unroll
        for (uint32_t k = 0, found = 0; k < EACH && shape.exceptions; k++) {
            const uint32_t high = items[k] >> shape.width;
            const uint32_t marks = __ballot_sync(ALL_LANES, high != 0);
            const uint32_t rank = found + __popc(marks & low_mask(lane));
            if (shape.exceptions > MARK_BYTES)
                put_bits(bits, marks_at + k * WARP, lane == 0 ? marks : 0);
            else
                put_bits(bits, marks_at + 8 * rank, high ? k * WARP + lane : 0);
            put_bits(bits, high_at + rank * shape.extra, high);
            found += __popc(marks);
        }
        __syncwarp();
        to -= first;
        for (uint32_t i = 1 + lane; i < end / 4; i += WARP)
            ((uint32_t *)to)[i] = bits[i];
        const uint32_t edge = lane < 4 ? lane : max(end / 4, 1U) * 4 + lane - 4;
        if (edge >= first && edge < end)
            to[edge] = ((const uint8_t *)bits)[edge];
        __syncwarp();
    }
};

/* body(block's number, block) for this warp's share of a stream. Each is loaded a turn ahead. */
template <typename Body>
__device__ void for_blocks(const uint32_t *integers, uint32_t count, uint32_t base, Body body)
{
    block_in_lanes next(integers, count, warp_number(), base);
    for (uint32_t block = warp_number(); next.count > 0; block += WARPS) {
        const block_in_lanes present = next;
        next = block_in_lanes(integers, count, block + WARPS, base);
        body(block, present);
    }
    __syncthreads();
}

__device__ __noinline__ void put_stream(draft &out, const uint32_t *integers, uint32_t count)
{
    uint32_t lowest = UINT32_MAX, highest = 0;
    for_all(count, [&](uint32_t i) {
        lowest = min(lowest, integers[i]);
        highest = max(highest, integers[i]);
    });
    lowest = ~join_threads(~lowest, larger());
    if (!__syncthreads_or(highest > lowest))
        return out.put(lowest, 8);
    block_shape *shapes = shared.stream.shape;
    for_blocks(integers, count, lowest, [&](uint32_t number, const block_in_lanes &block) {
        const block_shape shape = block.choose();
        if (lane_number() == 0)
            shapes[number] = shape;
    });
    const uint32_t headers = blocks_for(count) * BLOCK_HEADER_BYTES;
    const uint32_t bytes =
        headers + scan_all(
                      blocks_for(count),
                      [&](uint32_t number) {
                          return block_bytes(shapes[number], block_count(count, number * BLOCK));
                      },
                      [&](uint32_t number, uint32_t at, uint32_t) {
                          shared.stream.at[number] = headers + at;
                      });
    out.put((uint64_t)bytes << 32 | lowest, 8);
    uint8_t *const body = out.to + out.size;
    out.size += bytes;
    if (out.size > out.room)
        return;
    for_all(headers, [&](uint32_t i) { body[i] = ((const uint8_t *)shapes)[i]; });
    for_blocks(integers, count, lowest, [&](uint32_t number, const block_in_lanes &block) {
        block.write(body + shared.stream.at[number], shapes[number]);
    });
}

/* The block that this warp judges. They are evenly spread. */
__device__ uint32_t judged_block(uint32_t count)
{
    return warp_number() * blocks_for(count) / WARPS;
}

/* About the bytes of the stream. */
template <typename Integers>
__device__ __noinline__ uint32_t estimate_stream(Integers from, uint32_t count)
{
    block_in_lanes block(from, count, judged_block(count), 0);
    uint32_t lowest = UINT32_MAX;
    for (uint32_t k = 0; k < EACH; k++)
        lowest = k * WARP + lane_number() < block.count ? min(lowest, block.items[k]) : lowest;
    lowest = ~join_threads(~lowest, larger());
    for (uint32_t k = 0; k < EACH; k++)
        block.items[k] -= k * WARP + lane_number() < block.count ? lowest : 0;
    const uint32_t bytes = block_bytes(block.choose(), block.count) + BLOCK_HEADER_BYTES;
    return 8 + join_threads(lane_number() ? 0 : bytes, add()) * blocks_for(count) / WARPS;
}

/* Of all the words, or of the judged blocks. */
__device__ __noinline__ word_survey survey_words(word_list list, bool all)
{
    word_survey seen = {};
    if (list.count == 0)
        return seen;
    const uint64_t first = list.words[0];
    const uint32_t start = all ? 0 : judged_block(list.count) * BLOCK;
    const uint32_t end = all ? list.count : min(start + BLOCK, list.count);
#pragma unroll 4
    for (uint32_t i = start + (all ? threadIdx.x : lane_number()); i < end;
         i += all ? THREADS : WARP) {
        const uint64_t word = list.words[i];
        seen.changing |= word ^ first;
        seen.positive |= field_bits(word, FROM_POSITIVE);
        seen.negative |= field_bits(word, FROM_NEGATIVE);
    }
    return {join_threads(seen.changing, either()), join_threads(seen.positive, either()),
            join_threads(seen.negative, either())};
}

__device__ __noinline__ void choose_terms(term_list *terms, word_list list, csparse_type type,
                                          bool all)
{
    terms_by_meaning(terms, survey_words(list, all), list.count ? list.words[0] : 0, type);
}

__device__ __noinline__ uint32_t estimate_terms(word_list list, csparse_type type)
{
    term_list terms;
    choose_terms(&terms, list, type, false);
    uint32_t bytes = 0;
    for (int i = 0; i < terms.count; i++)
        bytes += estimate_stream(field_view{list.words, terms.fields[i]}, list.count);
    return bytes;
}

__device__ void put_terms(draft &out, workspace &room, word_list list, csparse_type type)
{
    term_list terms;
    choose_terms(&terms, list, type, true);
    out.put(terms.base, (uint32_t)type_size(type));
    out.put(terms.count, 1);
    for (int i = 0; i < terms.count && out.size <= out.room; i++) {
        out.put(term_byte(terms.fields[i]), 1);
        const field_view field = {list.words, terms.fields[i]};
        map_all(
            list.count, [&](uint32_t k) { return field[k]; },
            [&](uint32_t k, uint32_t integer) { room.one[k] = integer; });
        put_stream(out, room.one, list.count);
    }
}

} // namespace

#endif
