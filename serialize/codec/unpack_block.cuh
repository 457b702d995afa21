/* What the stages of the device decoder share: a thread block's memory, sums and streams. */
#ifndef CSPARSE_CODEC_UNPACK_BLOCK_CUH
#define CSPARSE_CODEC_UNPACK_BLOCK_CUH

#include "serialize/codec/unpack_device.h"

#include <cub/block/block_scan.cuh>

namespace
{

constexpr int THREADS = 512;
constexpr int EACH = 4; /* the integers or words that a thread takes at a time */
constexpr int TILE = THREADS * EACH;

/* Marks a word's source as one that is in memory already. */
constexpr uint32_t SETTLED = 1U << 31;

using block_scan = cub::BlockScan<uint64_t, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;

/* Where each block of a stream starts, and its shape. */
struct block_table {
    uint32_t at[MAX_BLOCKS];
    block_shape shape[MAX_BLOCKS];
};

/* Of a tile of copies: where each one's run, copy and first literal start, and its distance. */
struct copy_tables {
    uint32_t run_at[THREADS], copy_at[THREADS], literal_at[THREADS], distance[THREADS];
    uint32_t source[TILE];
};

/* Of a tile of rows: where each one's words and residuals start, and what is added to them. */
struct row_tables {
    uint32_t start[THREADS + 1], residual_at[THREADS], step[THREADS];
    uint8_t kind[THREADS];
    uint64_t origin[THREADS]; /* the anchor, or for a row of gaps what its sums count from */
    uint64_t overwritten;     /* the sum that lay where the latest word now is */
    uint16_t above[TILE];
    uint64_t word[TILE];
};

struct shared_memory {
    block_scan::TempStorage scan;
    block_table first, second;
    union {
        struct {
            block_table third;
            copy_tables copies;
        } most;
        row_tables rows;
    };
};

/* The sum over lower threads; *total is that over all. */
__device__ uint64_t sum_before(shared_memory &shared, uint64_t x, uint64_t *total)
{
    uint64_t before;
    __syncthreads();
    block_scan(shared.scan).ExclusiveSum(x, before, *total);
    return before;
}

/* 32 bits from any bit of memory, by two aligned loads. */
__device__ uint32_t bits_at(const uint8_t *bytes, uint32_t bit)
{
    const uintptr_t address = (uintptr_t)bytes + bit / 8;
    const uint32_t *words = (const uint32_t *)(address & ~(uintptr_t)3);
    return __funnelshift_r(__ldg(words), __ldg(words + 1), address % 4 * 8 + bit % 8);
}

/* Which exception of its block the integer at `place` is, or -1. */
__device__ int exception_rank(const uint8_t *marks, uint32_t exceptions, uint32_t place)
{
    if (exceptions <= MARK_BYTES) {
        uint32_t rank = 0;
        while (rank < exceptions && __ldg(marks + rank) < place)
            rank++;
        return rank < exceptions && __ldg(marks + rank) == place ? (int)rank : -1;
    }
    const uint32_t own = bits_at(marks, place / 32 * 32);
    if ((own >> place % 32 & 1) == 0)
        return -1;
    int rank = __popc(own & low_mask(place % 32));
    for (uint32_t word = 0; word < place / 32; word++)
        rank += __popc(bits_at(marks, 32 * word));
    return rank;
}

/* A stream that any thread can read at any place. The whole block constructs it. */
struct stream_view {
    const uint8_t *body;
    const block_table *table; /* NULL for a constant stream */
    uint32_t base, count;

    __device__ stream_view(shared_memory &shared, block_table &room, const uint8_t *stored,
                           packed_stream stream, uint32_t integers)
        : body(stored + stream.at), table(stream.bytes ? &room : nullptr), base(stream.base),
          count(integers)
    {
        const uint32_t blocks = table ? blocks_for(count) : 0;
        uint64_t at = blocks * BLOCK_HEADER_BYTES, total;
        for (uint32_t first = 0; first < blocks; first += THREADS, at += total) {
            const uint32_t block = first + threadIdx.x;
            const block_shape shape =
                block < blocks ? ((const block_shape *)body)[block] : block_shape{};
            const uint32_t bytes = block_bytes(shape, block_count(count, block * BLOCK));
            const uint64_t before = sum_before(shared, bytes, &total);
            if (block < blocks) {
                room.at[block] = (uint32_t)(at + before);
                room.shape[block] = shape;
            }
        }
        __syncthreads();
    }

    __device__ uint32_t operator[](uint32_t i) const
    {
        if (!table)
            return base;
        const uint32_t block = i / BLOCK, place = i % BLOCK;
        const block_shape shape = table->shape[block];
        const uint8_t *data = body + table->at[block];
        uint32_t integer = bits_at(data, place * shape.width) & low_mask(shape.width);
        if (shape.exceptions) {
            const uint8_t *marks =
                data + bits_to_bytes(block_count(count, block * BLOCK), shape.width);
            const int rank = exception_rank(marks, shape.exceptions, place);
            if (rank >= 0)
                integer |= (bits_at(marks + mark_bytes(shape.exceptions), rank * shape.extra) &
                            low_mask(shape.extra))
                           << shape.width;
        }
        return integer + base;
    }
};

/* The last of `count` ascending starts that is not past `at`. */
__device__ uint32_t last_start(const uint32_t *starts, uint32_t count, uint32_t at)
{
    uint32_t found = 0;
    for (uint32_t step = THREADS / 2; step > 0; step /= 2)
        if (found + step < count && starts[found + step] <= at)
            found += step;
    return found;
}

} // namespace

#endif
