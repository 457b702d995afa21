/* One thread block unpacks one chunk, stage by stage, in the chunk's final place. The host has
 * parsed the chunk, so only the integers themselves can be wrong. Every early return is taken by
 * the whole block. */
#include "serialize/codec/decimal.h"
#include "serialize/codec/unpack_rows.cuh"

#include "src/device/launch.cuh"

namespace
{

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
        const stream_view a(shared, shared.first, work.stored, terms[0].stream, chunk.distinct);
        const stream_view b(shared, shared.second, work.stored, terms[1].stream, chunk.distinct);
        const stream_view c(shared, shared.most.third, work.stored, terms[2].stream,
                            chunk.distinct);
        const uint64_t base = chunk.base;
#pragma unroll 2
        for (uint32_t i = threadIdx.x; i < a.count; i += THREADS) {
            const uint64_t word = add_term(first ? out[i] : base, a[i], terms[0].shift);
            out[i] = (Word)add_term(add_term(word, b[i], terms[1].shift), c[i], terms[2].shift);
        }
    }
    __syncthreads();
}

__device__ __noinline__ void unpack_corrections(shared_memory &shared, uint64_t *words,
                                                uint32_t count, const uint8_t *stored,
                                                const packed_corrections &by, bool decimal)
{
    const stream_view low(shared, shared.first, stored, by.low, count);
    const stream_view high(shared, shared.second, stored, by.high, count);
    const uint32_t shift = by.shift;
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < count; i += THREADS)
        words[i] =
            add_correction(decimal ? from_decimal(words[i]) : words[i], low[i], high[i], shift);
    __syncthreads();
}

template <typename Word>
__device__ bool unpack_dictionary(shared_memory &shared, Word *out, const Word *entries,
                                  const unpacking &work)
{
    const uint32_t count = work.chunk.literals, distinct = work.chunk.distinct;
    const stream_view stream(shared, shared.first, work.stored, work.chunk.codes, count);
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
__device__ uint32_t find_source(const copy_tables &tile, uint32_t copies, uint32_t at,
                                uint32_t settled_below)
{
    const uint32_t copy = last_start(tile.run_at, copies, at);
    const uint32_t start = tile.copy_at[copy], distance = tile.distance[copy];
    if (at < start)
        return (tile.literal_at[copy] + (at - tile.run_at[copy])) | SETTLED;
    const uint32_t source = start - distance + (at - start) % distance;
    return source < settled_below ? source | SETTLED : source;
}

/* Makes words [first, first + TILE), short of `end`. A copy of a copy inside the tile is followed
 * back by pointer jumping, which halves every steps in each round. */
template <typename Word>
__device__ void copy_tile(copy_tables &tile, Word *out, uint32_t copies, uint32_t first,
                          uint32_t end)
{
    uint32_t source[EACH], all = SETTLED;
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        const uint32_t at = first + k * THREADS + threadIdx.x;
        source[k] = at < end ? find_source(tile, copies, at, first) : SETTLED;
        all &= source[k];
    }
    while (__syncthreads_or(!all)) {
#pragma unroll
        for (int k = 0; k < EACH; k++)
            tile.source[k * THREADS + threadIdx.x] = source[k];
        __syncthreads();
        all = SETTLED;
#pragma unroll
        for (int k = 0; k < EACH; k++) {
            if (!(source[k] & SETTLED))
                source[k] = tile.source[source[k] - first];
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
    const uint32_t to_copy = chunk.residuals - literals;
    copy_tables &tile = shared.most.copies;
    const stream_view runs(shared, shared.first, work.stored, chunk.runs, count);
    const stream_view lengths(shared, shared.second, work.stored, chunk.lengths, count);
    const stream_view distances(shared, shared.most.third, work.stored, chunk.distances, count);
    uint32_t taken = 0, copied = 0;
    for (uint32_t done = 0; done < count; done += THREADS) {
        const uint32_t i = done + threadIdx.x;
        /* Clamped so that the two sums share one scan; a clamped one still fails the checks. */
        const uint32_t run = i < count ? min(runs[i], 2U * MAX_WORDS) : 0;
        const uint32_t length = i < count ? min(lengths[i], 2U * MAX_WORDS) : 0;
        const uint32_t distance = i < count ? distances[i] : 0;
        uint64_t total;
        const uint64_t before = sum_before(shared, (uint64_t)length << 32 | run, &total);
        const uint32_t first = taken + copied;
        const uint32_t run_at = first + (uint32_t)before + (uint32_t)(before >> 32);
        tile.run_at[threadIdx.x] = run_at;
        tile.copy_at[threadIdx.x] = run_at + run;
        tile.literal_at[threadIdx.x] = to_copy + taken + (uint32_t)before;
        tile.distance[threadIdx.x] = distance;
        taken += (uint32_t)total;
        copied += (uint32_t)(total >> 32);
        if (__syncthreads_or(i < count && (distance == 0 || distance > run_at + run)) ||
            taken > literals || copied > to_copy)
            return false;
        for (uint32_t at = first; at < taken + copied; at += TILE)
            copy_tile(tile, out, min(count - done, (uint32_t)THREADS), at, taken + copied);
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
    Word *residuals = out + (chunk.words - chunk.residuals);
    unpack_terms(shared, entries, work);
    if constexpr (sizeof(Word) == 8)
        if (chunk.flags & HAS_DECIMAL)
            unpack_corrections(shared, entries, chunk.distinct, work.stored, chunk.of_decimals,
                               true);
    if (chunk.flags & HAS_DICTIONARY && !unpack_dictionary(shared, literals, entries, work))
        return FAULT_DICTIONARY;
    if constexpr (sizeof(Word) == 8)
        if (chunk.flags & HAS_CORRECTIONS)
            unpack_corrections(shared, literals, chunk.literals, work.stored, chunk.of_literals,
                               false);
    if (chunk.flags & HAS_COPIES && !unpack_copies(shared, residuals, work))
        return FAULT_COPIES;
    if constexpr (sizeof(Word) >= 4)
        if (chunk.flags & HAS_ROWS) {
            unpack_delta(shared, residuals, chunk.residuals, 0);
            if (!unpack_rows(shared, out, work))
                return FAULT_ROWS;
        }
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
