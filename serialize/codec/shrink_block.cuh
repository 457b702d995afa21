/* What the stages of the device encoder share. One thread block encodes one chunk: all its threads
 * call every function, with the same arguments, and get the same result. What a function has
 * written is visible to all when it returns. */
#ifndef CSPARSE_CODEC_SHRINK_BLOCK_CUH
#define CSPARSE_CODEC_SHRINK_BLOCK_CUH

#include "serialize/codec/digits.h"
#include "serialize/codec/shrink_device.h"
#include "serialize/codec/terms.h"
#include "serialize/codec/word_hash.h"

namespace
{

constexpr uint32_t WARP = 32, WARPS = 32, THREADS = WARP * WARPS, ALL_LANES = 0xffffffff;
constexpr uint32_t WORDS = DEVICE_CHUNK_WORDS;
constexpr uint32_t EACH = 4; /* the loads that a thread has in flight */
constexpr uint32_t SLOT_BITS = 13, MOST_RANKED = 2048;

struct alignas(16) workspace {
    uint8_t draft[WORDS * sizeof(uint64_t) + CODEC_SLACK];
    uint64_t lists[2][WORDS];
    uint32_t one[WORDS], other[WORDS]; /* streams on their way out */
    uint32_t table[2 * WORDS + 4];
};

struct shared_memory {
    uint64_t of_warp[WARPS];
    union {
        struct {
            uint32_t at[WORDS / BLOCK];
            block_shape shape[WORDS / BLOCK];
            uint32_t bits[WARPS][BLOCK + 2];
        } stream;
        struct {
            uint32_t table[1 << SLOT_BITS];
            uint32_t covered[WORDS / 32];
            uint32_t count[WARPS], end[WARPS];
        } copies;
        uint32_t firsts[1 << SLOT_BITS];
        uint32_t uses[MOST_RANKED];
        decimal_form forms[PROBED_WORDS];
    };
};

__shared__ shared_memory shared;

struct word_list {
    const uint64_t *words;
    uint32_t count;
};

/* A list that `in_use` is not. */
__device__ uint64_t *spare_list(workspace &room, word_list in_use)
{
    return room.lists[in_use.words == room.lists[0]];
}

__device__ uint32_t lane_number()
{
    return threadIdx.x % WARP;
}

__device__ uint32_t warp_number()
{
    return threadIdx.x / WARP;
}

template <typename T, typename Join>
__device__ T join_lanes(T x, Join join)
{
#pragma unroll
    for (int step = WARP / 2; step > 0; step /= 2)
        x = join(x, __shfl_xor_sync(ALL_LANES, x, step));
    return x;
}

template <typename T, typename Join>
__device__ T join_threads(T x, Join join)
{
    x = join_lanes(x, join);
    __syncthreads();
    if (lane_number() == 0)
        shared.of_warp[warp_number()] = (uint64_t)x;
    __syncthreads();
    return join_lanes((T)shared.of_warp[lane_number()], join);
}

struct add {
    template <typename T>
    __device__ T operator()(T a, T b) const
    {
        return a + b;
    }
};

struct either {
    template <typename T>
    __device__ T operator()(T a, T b) const
    {
        return a | b;
    }
};

struct larger {
    template <typename T>
    __device__ T operator()(T a, T b) const
    {
        return a > b ? a : b;
    }
};

/* body(i) for each i of [0, count). */
template <typename Body>
__device__ void for_all(uint32_t count, Body body)
{
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < count; i += THREADS)
        body(i);
    __syncthreads();
}

/* store(i, load(i)) for each. The compiler would not start a load before an earlier store. */
template <typename Load, typename Store>
__device__ void map_all(uint32_t count, Load load, Store store)
{
    for (uint32_t first = threadIdx.x; first < count; first += EACH * THREADS) {
        decltype(load(0)) loaded[EACH];
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++)
            loaded[k] = load(min(first + k * THREADS, count - 1));
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++)
            if (first + k * THREADS < count)
                store(first + k * THREADS, loaded[k]);
    }
    __syncthreads();
}

/* A warp's share of `count` items, in whole rounds of its lanes. */
struct stretch {
    uint32_t first, end;

    __device__ explicit stretch(uint32_t count)
    {
        const uint32_t each = (count + THREADS - 1) / THREADS * WARP;
        first = min(warp_number() * each, count);
        end = min(first + each, count);
    }
};

/* The sum over this lane and those below it. */
__device__ uint32_t sum_through_lane(uint32_t x)
{
#pragma unroll
    for (uint32_t step = 1; step < WARP; step *= 2) {
        const uint32_t lower = __shfl_up_sync(ALL_LANES, x, step);
        x += lane_number() >= step ? lower : 0;
    }
    return x;
}

__device__ uint32_t sum_through_lane(bool x)
{
    return __popc(__ballot_sync(ALL_LANES, x) << (WARP - 1 - lane_number()));
}

/* Calls emit(i, the sum of size(k) for k < i, size(i)), and returns the sum of all. */
template <typename Size, typename Emit>
__device__ uint32_t scan_all(uint32_t count, Size size, Emit emit)
{
    const stretch own(count);
    const uint32_t lane = lane_number();
    uint32_t sum = 0;
#pragma unroll 4
    for (uint32_t i = own.first + lane; i < own.end; i += WARP)
        sum += size(i);
    const uint32_t total = join_threads(sum, add());
    uint32_t before = join_lanes(lane < warp_number() ? (uint32_t)shared.of_warp[lane] : 0, add());
    for (uint32_t first = own.first; first < own.end; first += EACH * WARP) {
        uint32_t sizes[EACH];
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++)
            sizes[k] = size(min(first + k * WARP + lane, own.end - 1));
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++) {
            const uint32_t i = first + k * WARP + lane, mine = i < own.end ? sizes[k] : 0;
            const uint32_t through = sum_through_lane((decltype(size(0)))mine);
            if (i < own.end)
                emit(i, before + through - mine, mine);
            before += __shfl_sync(ALL_LANES, through, WARP - 1);
        }
    }
    __syncthreads();
    return total;
}

} // namespace

#endif
