/* hash_bytes, by a whole thread block, for more than SHORT_HASH_BYTES. XXH3 adds up each KiB apart
 * from the others, and only folds those sums in one after another. */
#ifndef CSPARSE_DEVICE_HASH_CUH
#define CSPARSE_DEVICE_HASH_CUH

#include "src/base/hash.h"

struct hash_secret {
    uint8_t bytes[HASH_SECRET_BYTES];
};

template <uint32_t MOST_BYTES>
struct block_hasher {
    static constexpr uint32_t LANES = 8, STRIPE = 64, PIECE = 1024;

    uint64_t sums[MOST_BYTES / PIECE + 1][LANES]; /* in shared memory */
    uint64_t keys[HASH_SECRET_BYTES / 8];

    __device__ static uint64_t unaligned(const void *from, uint32_t at)
    {
        uint64_t word;
        memcpy(&word, (const uint8_t *)from + at, sizeof word);
        return word;
    }

    /* What one stripe adds to a lane, from the lane's word and its neighbour's. */
    __device__ static uint64_t stripe_sum(uint64_t own, uint64_t neighbour, uint64_t key)
    {
        return neighbour + (uint64_t)(uint32_t)(own ^ key) * ((own ^ key) >> 32);
    }

    /* `data` is aligned to 8 bytes. Only thread 0 gets the hash. */
    __device__ uint64_t operator()(const uint8_t *data, uint32_t bytes, const hash_secret &secret)
    {
        constexpr uint64_t PRIME = 0x9E3779B1, LONG_PRIME = 0x9E3779B185EBCA87;
        const uint32_t stripes = (bytes - 1) / STRIPE, pieces = (bytes - 1) / PIECE;
        const uint32_t lane = threadIdx.x % LANES;
        if (threadIdx.x < HASH_SECRET_BYTES)
            ((uint8_t *)keys)[threadIdx.x] = secret.bytes[threadIdx.x];
        __syncthreads();
        for (uint32_t piece = threadIdx.x / LANES; piece <= pieces; piece += blockDim.x / LANES) {
            const uint64_t *words = (const uint64_t *)(data + piece * PIECE);
            const uint32_t count = min(stripes - piece * (PIECE / STRIPE), PIECE / STRIPE);
            uint64_t sum = 0;
#pragma unroll 4
            for (uint32_t i = 0; i < count; i++, words += LANES)
                sum += stripe_sum(words[lane], words[lane ^ 1], keys[i + lane]);
            sums[piece][lane] = sum;
        }
        __syncthreads();
        if (threadIdx.x >= LANES)
            return 0;

        const uint64_t starts[] = {
            0xC2B2AE3D,         LONG_PRIME, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
            0x85EBCA77C2B2AE63, 0x85EBCA77, 0x27D4EB2F165667C5, PRIME};
        const uint64_t fold_key = keys[PIECE / STRIPE + lane];
        uint64_t state = starts[lane];
#pragma unroll 8
        for (uint32_t piece = 0; piece < pieces; piece++) {
            state += sums[piece][lane];
            state = (state ^ state >> 47 ^ fold_key) * PRIME;
        }
        const uint8_t *last = data + bytes - STRIPE;
        state += sums[pieces][lane] +
                 stripe_sum(unaligned(last, 8 * lane), unaligned(last, 8 * (lane ^ 1)),
                            unaligned(keys, HASH_SECRET_BYTES - STRIPE - 7 + 8 * lane));

        state ^= unaligned(keys, 11 + 8 * lane);
        const uint64_t partner = __shfl_xor_sync(0xff, state, 1);
        uint64_t hash = state * partner ^ __umul64hi(state, partner);
        hash += __shfl_xor_sync(0xff, hash, 2);
        hash += __shfl_xor_sync(0xff, hash, 4) + bytes * LONG_PRIME;
        hash = (hash ^ hash >> 37) * 0x165667919E3779F9;
        return hash ^ hash >> 32;
    }
};

#endif
