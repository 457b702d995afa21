/* One thread block unpacks one chunk, stage by stage, in the chunk's final place. The host has
 * parsed the chunk, so only the integers themselves can be wrong. Every early return is taken by
 * the whole block. */
#include "serialize/codec/unpack_device.h"

#include "src/device/launch.cuh"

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

struct shared_memory {
    block_scan::TempStorage scan;
    block_table tables[3];
    /* Of a tile of copies: where each one's run, copy and first literal start, and its distance. */
    uint32_t run_at[THREADS], copy_at[THREADS], literal_at[THREADS], distance[THREADS];
    uint32_t source[TILE];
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

    __device__ stream_view(shared_memory &shared, int slot, const uint8_t *stored,
                           packed_stream stream, uint32_t integers)
        : body(stored + stream.at), table(stream.bytes ? &shared.tables[slot] : nullptr),
          base(stream.base), count(integers)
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
                shared.tables[slot].at[block] = (uint32_t)(at + before);
                shared.tables[slot].shape[block] = shape;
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

/* Three terms in each pass over the words, which is all that most chunks have. */
template <typename Word>
__device__ void unpack_terms(shared_memory &shared, Word *out, const unpacking &work)
{
    const packed_chunk &chunk = work.chunk;
    for (uint32_t first = 0; first == 0 || first < chunk.term_count; first += 3) {
        packed_term terms[3] = {};
#pragma unroll
        for (uint32_t t = 0; t < 3; t++)
            if (first + t < chunk.term_count)
                terms[t] = chunk.terms[first + t];
        const stream_view a(shared, 0, work.stored, terms[0].stream, chunk.distinct);
        const stream_view b(shared, 1, work.stored, terms[1].stream, chunk.distinct);
        const stream_view c(shared, 2, work.stored, terms[2].stream, chunk.distinct);
        const uint64_t base = chunk.base;
#pragma unroll 2
        for (uint32_t i = threadIdx.x; i < a.count; i += THREADS) {
            const uint64_t word = add_term(first ? out[i] : base, a[i], terms[0].shift);
            out[i] = (Word)add_term(add_term(word, b[i], terms[1].shift), c[i], terms[2].shift);
        }
    }
    __syncthreads();
}

template <typename Word>
__device__ bool unpack_dictionary(shared_memory &shared, Word *out, const Word *entries,
                                  const unpacking &work)
{
    const uint32_t count = work.chunk.literals, distinct = work.chunk.distinct;
    const stream_view stream(shared, 0, work.stored, work.chunk.codes, count);
    uint64_t used = work.chunk.known, fresh_in_tile;
    bool bad = false;
    for (uint32_t tile = 0; tile < count; tile += TILE, used += fresh_in_tile) {
        const uint32_t first = tile + threadIdx.x * EACH;
        uint32_t codes[EACH], fresh = 0;
#pragma unroll
        for (int k = 0; k < EACH; k++) {
            codes[k] = first + k < count ? stream[first + k] : 1;
            fresh += codes[k] == 0;
        }
        uint64_t mine = used + sum_before(shared, fresh, &fresh_in_tile);
#pragma unroll
        for (int k = 0; k < EACH; k++) {
            const uint64_t entry = mine - codes[k];
            if (first + k < count && entry < distinct)
                out[first + k] = entries[entry];
            bad |= first + k < count && entry >= distinct;
            mine += codes[k] == 0;
        }
    }
    return !__syncthreads_or(bad) && used == distinct;
}

/* Where the word at `at` comes from, given the tile of `copies` copies that covers it. */
__device__ uint32_t find_source(const shared_memory &shared, uint32_t copies, uint32_t at,
                                uint32_t settled_below)
{
    uint32_t copy = 0;
    for (uint32_t step = THREADS / 2; step > 0; step /= 2)
        if (copy + step < copies && shared.run_at[copy + step] <= at)
            copy += step;
    const uint32_t start = shared.copy_at[copy], distance = shared.distance[copy];
    if (at < start)
        return (shared.literal_at[copy] + (at - shared.run_at[copy])) | SETTLED;
    const uint32_t source = start - distance + (at - start) % distance;
    return source < settled_below ? source | SETTLED : source;
}

/* Makes words [first, first + TILE), short of `end`. A copy of a copy inside the tile is followed
 * back by pointer jumping, which halves every steps in each round. */
template <typename Word>
__device__ void copy_tile(shared_memory &shared, Word *out, uint32_t copies, uint32_t first,
                          uint32_t end)
{
    uint32_t source[EACH], all = SETTLED;
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        const uint32_t at = first + k * THREADS + threadIdx.x;
        source[k] = at < end ? find_source(shared, copies, at, first) : SETTLED;
        all &= source[k];
    }
    while (__syncthreads_or(!all)) {
#pragma unroll
        for (int k = 0; k < EACH; k++)
            shared.source[k * THREADS + threadIdx.x] = source[k];
        __syncthreads();
        all = SETTLED;
#pragma unroll
        for (int k = 0; k < EACH; k++) {
            if (!(source[k] & SETTLED))
                source[k] = shared.source[source[k] - first];
            all &= source[k];
        }
    }
    /* Literals wait at the chunk's end, at or after their places: all are read before any word of
     * the tile is written. */
    Word words[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++)
        if (first + k * THREADS + threadIdx.x < end)
            words[k] = out[source[k] & ~SETTLED];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < EACH; k++)
        if (first + k * THREADS + threadIdx.x < end)
            out[first + k * THREADS + threadIdx.x] = words[k];
    __syncthreads();
}

/* The literals are the last words of `out`, so those after the last copy are in place already. */
template <typename Word>
__device__ bool unpack_copies(shared_memory &shared, Word *out, const unpacking &work)
{
    const packed_chunk &chunk = work.chunk;
    const uint32_t count = chunk.copies, literals = chunk.literals;
    const uint32_t to_copy = chunk.words - literals;
    const stream_view runs(shared, 0, work.stored, chunk.runs, count);
    const stream_view lengths(shared, 1, work.stored, chunk.lengths, count);
    const stream_view distances(shared, 2, work.stored, chunk.distances, count);
    uint32_t taken = 0, copied = 0;
    for (uint32_t tile = 0; tile < count; tile += THREADS) {
        const uint32_t i = tile + threadIdx.x;
        /* Clamped so that the two sums share one scan; a clamped one still fails the checks. */
        const uint32_t run = i < count ? min(runs[i], 2U * MAX_WORDS) : 0;
        const uint32_t length = i < count ? min(lengths[i], 2U * MAX_WORDS) : 0;
        const uint32_t distance = i < count ? distances[i] : 0;
        uint64_t total;
        const uint64_t before = sum_before(shared, (uint64_t)length << 32 | run, &total);
        const uint32_t first = taken + copied;
        const uint32_t run_at = first + (uint32_t)before + (uint32_t)(before >> 32);
        shared.run_at[threadIdx.x] = run_at;
        shared.copy_at[threadIdx.x] = run_at + run;
        shared.literal_at[threadIdx.x] = to_copy + taken + (uint32_t)before;
        shared.distance[threadIdx.x] = distance;
        taken += (uint32_t)total;
        copied += (uint32_t)(total >> 32);
        if (__syncthreads_or(i < count && (distance == 0 || distance > run_at + run)) ||
            taken > literals || copied > to_copy)
            return false;
        for (uint32_t at = first; at < taken + copied; at += TILE)
            copy_tile(shared, out, min(count - tile, (uint32_t)THREADS), at, taken + copied);
    }
    return copied == to_copy;
}

template <typename Word>
__device__ void unpack_delta(shared_memory &shared, Word *out, uint32_t count, uint64_t sum)
{
    constexpr int RUN = 2 * EACH;
    uint64_t total;
    for (uint32_t tile = 0; tile < count; tile += THREADS * RUN, sum += total) {
        const uint32_t first = tile + threadIdx.x * RUN;
        Word words[RUN], own = 0;
#pragma unroll
        for (int k = 0; k < RUN; k++)
            words[k] = own += first + k < count ? out[first + k] : 0;
        const Word before = (Word)(sum + sum_before(shared, own, &total));
#pragma unroll
        for (int k = 0; k < RUN; k++)
            if (first + k < count)
                out[first + k] = before + words[k];
    }
}

template <typename Word>
__device__ packed_fault unpack_words(shared_memory &shared, const unpacking &work)
{
    const packed_chunk &chunk = work.chunk;
    Word *out = (Word *)work.out, *literals = out + (chunk.words - chunk.literals);
    Word *entries = chunk.flags & HAS_DICTIONARY ? (Word *)work.entries : literals;
    unpack_terms(shared, entries, work);
    if (chunk.flags & HAS_DICTIONARY && !unpack_dictionary(shared, literals, entries, work))
        return FAULT_DICTIONARY;
    if (chunk.flags & HAS_COPIES && !unpack_copies(shared, out, work))
        return FAULT_COPIES;
    if (chunk.flags & HAS_DELTA)
        unpack_delta(shared, out, chunk.words, chunk.start);
    return FAULT_NONE;
}

__global__ void __launch_bounds__(THREADS, 2)
    unpack_kernel(const unpacking *all, uint64_t *first_fault)
{
    __shared__ shared_memory shared;
    const unpacking &work = all[blockIdx.x];
    const uint32_t size = work.chunk.word_bytes;
    const packed_fault fault = size == 8   ? unpack_words<uint64_t>(shared, work)
                               : size == 4 ? unpack_words<uint32_t>(shared, work)
                               : size == 2 ? unpack_words<uint16_t>(shared, work)
                                           : unpack_words<uint8_t>(shared, work);
    if (fault && threadIdx.x == 0)
        atomicMin((unsigned long long *)first_fault, (unsigned long long)(work.tag + fault));
}

} // namespace

csparse_status unpack_on_device(const unpacking *work, int count, uint64_t *fault,
                                csparse_place place)
{
    int previous;
    TRY(device_enter(place.device, &previous));
    const csparse_status status =
        launch_blocks(unpack_kernel, count, THREADS, 0, place.stream, work, fault);
    device_leave(previous);
    return status;
}
