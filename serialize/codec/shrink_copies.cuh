/* Finding copies on the device. The whole block gives every word an earlier place that starts
 * alike, and then each warp goes greedily through its own stretch of the words. */
#ifndef CSPARSE_CODEC_SHRINK_COPIES_CUH
#define CSPARSE_CODEC_SHRINK_COPIES_CUH

#include "serialize/codec/shrink_block.cuh"

namespace
{

struct copy {
    uint16_t start, length, distance, unused;
};

/* The table has the distances that are on offer, and then each warp's copies. */
__device__ copy *own_copies(workspace &room)
{
    return (copy *)(room.table + WORDS) + warp_number() * (WORDS / 2 / WARPS);
}

/* Words enter the table a tile of THREADS at a time. A slot keeps the first word of the latest tile
 * that has one, so nothing depends on the order of the threads. `shortest` is 2 or 4, and the list
 * is longer. */
__device__ __noinline__ void find_distances(workspace &room, word_list list, uint32_t shortest)
{
    uint16_t *distances = (uint16_t *)room.table;
    constexpr uint32_t IN_TILE = THREADS - 1;
    uint32_t *table = shared.copies.table;
    const uint64_t *words = list.words;
    const uint32_t starts = list.count - shortest + 1;
    for_all(1 << SLOT_BITS, [&](uint32_t i) { table[i] = 0; });
    for (uint32_t first = 0; first < list.count; first += EACH * THREADS) {
        uint32_t slot[EACH], source[EACH];
        const uint32_t ahead = first + EACH * (THREADS + threadIdx.x);
        if (ahead < list.count)
            asm("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(words + ahead)));
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++) {
            const uint32_t at = min(first + k * THREADS + threadIdx.x, starts - 1);
            slot[k] = (uint32_t)(hash_of_start(words + at, shortest) >> (64 - SLOT_BITS));
        }
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++) {
            const uint32_t at = first + k * THREADS + threadIdx.x, older = table[slot[k]];
            const bool follows =
                __shfl_up_sync(ALL_LANES, slot[k], 1) == slot[k] && lane_number() > 0;
            __syncthreads();
            if (!follows)
                atomicMax(&table[slot[k]], at ^ IN_TILE);
            __syncthreads();
            const uint32_t newest = table[slot[k]] ^ IN_TILE;
            source[k] = follows ? at - 1 : newest < at ? newest : older ^ IN_TILE;
        }
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++) {
            const uint32_t at = first + k * THREADS + threadIdx.x;
            const bool found = at < starts && source[k] < at &&
                               starts_alike(words + at, words + source[k], shortest);
            source[k] = found ? at - source[k] : 0;
        }
#pragma unroll
        for (uint32_t k = 0; k < EACH; k++)
            distances[first + k * THREADS + threadIdx.x] = (uint16_t)source[k];
    }
    __syncthreads();
}

/* Where the words from `first` on, short of `end`, stop repeating those `distance` before them. */
__device__ uint32_t end_of_match(const uint64_t *words, uint32_t first, uint32_t end,
                                 uint32_t distance)
{
    constexpr uint32_t ROUNDS = 2 * EACH;
    for (;; first += ROUNDS * WARP) {
        uint32_t stop = UINT32_MAX;
#pragma unroll
        for (uint32_t k = ROUNDS; k-- > 0;) {
            const uint32_t i = min(first + k * WARP + lane_number(), end);
            const uint32_t inside = min(i, end - 1);
            stop = (i == end) | (words[inside] != words[inside - distance]) ? i : stop;
        }
        if (__any_sync(ALL_LANES, stop != UINT32_MAX))
            return ~join_lanes(~stop, larger());
    }
}

__device__ void mark_covered(uint32_t first, uint32_t end)
{
    for (uint32_t at = (first / 32 + lane_number()) * 32; at < end; at += 32 * WARP)
        shared.copies.covered[at / 32] |=
            low_mask(min(end - at, 32U)) & ~low_mask(first > at ? first - at : 0);
    __syncwarp();
}

/* Finds up to `most` copies among words [first, end), and returns how far it came. The last
 * distance is tried too: a regular mesh keeps repeating it. One load of a window of words, from a
 * little before the match, settles most. */
__device__ uint32_t walk_stretch(copy *found, const uint16_t *distances, const uint64_t *words,
                                 uint32_t first, uint32_t end, uint32_t shortest, uint32_t most)
{
    constexpr uint32_t BEHIND = 6;
    const uint32_t lane = lane_number();
    uint32_t count = 0, done = first, last_distance = 1;
    for (uint32_t at = first; at + shortest <= end && count < most;) {
        const uint32_t offered = at + lane + shortest <= end ? distances[at + lane] : 0;
        const uint32_t lanes = __ballot_sync(ALL_LANES, offered != 0);
        at += lanes ? __ffs((int)lanes) - 1 : WARP;
        if (lanes == 0)
            continue;
        const uint32_t distance = __shfl_sync(ALL_LANES, offered, __ffs((int)lanes) - 1);
        const uint32_t i = at + lane - BEHIND;
        const bool inside = i >= done && i < end;
        const uint64_t word = words[inside ? i : at];
        const auto same_as = [&](uint32_t back) {
            const bool has_source = inside && i >= back;
            return has_source & (word == words[has_source ? i - back : at]);
        };
        const bool as_last = same_as(last_distance), as_offered = same_as(distance);
        const uint32_t usual = __ballot_sync(ALL_LANES, as_last),
                       other = __ballot_sync(ALL_LANES, as_offered);
        const auto reach = [&](uint32_t same, uint32_t back) {
            const uint32_t stop = at + __ffs((int)~(same >> BEHIND)) - 1;
            return stop < at + WARP - BEHIND ? stop : end_of_match(words, stop, end, back);
        };
        const uint32_t usual_end = reach(usual, last_distance);
        const uint32_t other_end =
            distance == last_distance || usual_end == end ? 0 : reach(other, distance);
        const bool again = usual_end >= at + shortest && usual_end + 1 >= other_end;
        const uint32_t start = at - __clz((int)~((again ? usual : other) << (WARP - BEHIND)));
        done = at = again ? usual_end : other_end;
        last_distance = again ? last_distance : distance;
        if (lane == 0)
            found[count] = {(uint16_t)start, (uint16_t)(done - start), (uint16_t)last_distance, 0};
        count++;
        mark_covered(start, done);
    }
    if (lane == 0) {
        shared.copies.count[warp_number()] = count;
        shared.copies.end[warp_number()] = count ? done : 0;
    }
    return count < most ? end : done;
}

struct copy_totals {
    uint32_t count, covered, walked;
};

/* Each warp goes through its stretch until it has `most` copies. */
__device__ __noinline__ copy_totals walk_words(workspace &room, word_list list, uint32_t shortest,
                                               uint32_t most)
{
    const stretch own(list.count);
    const uint32_t *covered = shared.copies.covered;
    for_all(WORDS / 32, [&](uint32_t i) { shared.copies.covered[i] = 0; });
    const uint32_t end = walk_stretch(own_copies(room), (const uint16_t *)room.table, list.words,
                                      own.first, own.end, shortest, most);
    __syncthreads();
    return {join_lanes(shared.copies.count[lane_number()], add()),
            (uint32_t)join_threads(
                __popc(covered[threadIdx.x]) + __popc(covered[THREADS + threadIdx.x]), add()),
            join_threads(lane_number() ? 0 : end - own.first, add())};
}

struct found_copies {
    uint32_t count;
    uint32_t *runs, *lengths, *distances;
    word_list literals;
};

/* `shortest` is 2 or 4. Finds none unless the first few in each stretch show that they pay against
 * literals, of which literal_bits() estimates the cost. */
template <typename Estimate>
__device__ found_copies find_copies(workspace &room, word_list list, uint32_t shortest,
                                    Estimate literal_bits)
{
    constexpr uint32_t FIRST_FEW = 24, COPY_BITS = 28, LONG_COPY = 64;
    found_copies all = {0, room.one, room.one + WORDS / 2, room.other, list};
    const copy *own = own_copies(room);
    const uint32_t lane = lane_number(), *covered = shared.copies.covered;
    find_distances(room, list, shortest);
    const copy_totals sample = walk_words(room, list, shortest, FIRST_FEW);
    const float saved = sample.covered - sample.walked / 32.F;
    if (saved <= 0 ||
        (saved < sample.count * LONG_COPY && saved * literal_bits() <= sample.count * COPY_BITS))
        return all;
    if (sample.walked < list.count)
        walk_words(room, list, shortest, WORDS);

    const bool earlier = lane < warp_number();
    const uint32_t first = join_lanes(earlier ? shared.copies.count[lane] : 0, add());
    const uint32_t end = join_lanes(earlier ? shared.copies.end[lane] : 0, larger());
    all.count = join_lanes(shared.copies.count[lane], add());
    for (uint32_t i = lane; i < shared.copies.count[warp_number()]; i += WARP) {
        all.runs[first + i] = own[i].start - (i ? own[i - 1].start + own[i - 1].length : end);
        all.lengths[first + i] = own[i].length;
        all.distances[first + i] = own[i].distance;
    }
    /* The table has served, so it holds where the literals of each 32 words go. */
    uint32_t *literal_at = shared.copies.table;
    uint64_t *literals = spare_list(room, list);
    const auto open = [&](uint32_t i) {
        return ~covered[i] & low_mask(min(list.count - 32 * i, 32U));
    };
    all.literals = {literals,
                    scan_all((list.count + 31) / 32,
                             [&](uint32_t i) { return (uint32_t)__popc(open(i)); },
                             [&](uint32_t i, uint32_t at, uint32_t) { literal_at[i] = at; })};
    map_all(
        list.count, [&](uint32_t i) { return covered[i / 32] >> i % 32 & 1 ? 0 : list.words[i]; },
        [&](uint32_t i, uint64_t word) {
            if (!(covered[i / 32] >> i % 32 & 1))
                literals[literal_at[i / 32] + __popc(~covered[i / 32] & low_mask(i % 32))] = word;
        });
    return all;
}

} // namespace

#endif
