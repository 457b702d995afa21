/* The stages of the device encoder. Each writes its part of the packed data if it pays, and returns
 * the words that are left for the next. */
#ifndef CSPARSE_CODEC_SHRINK_STAGES_CUH
#define CSPARSE_CODEC_SHRINK_STAGES_CUH

#include "serialize/codec/row_kind.h"
#include "serialize/codec/shrink_copies.cuh"
#include "serialize/codec/shrink_streams.cuh"

namespace
{

/* One chunk's words as they lie in the matrix. */
struct chunk_words {
    const void *data;
    uint32_t count, size;
    csparse_type type;
};

__device__ __forceinline__ void widen_sized(uint64_t *to, chunk_words from, uint32_t size,
                                            bool delta)
{
    const uint32_t unused = 64 - 8 * size;
    const bool is_signed = delta || class_of(from.type) == CLASS_SIGNED;
    map_all(
        from.count,
        [&](uint32_t i) {
            const uint64_t before = unsigned_at(from.data, size, i ? i - 1 : 0);
            return unsigned_at(from.data, size, i) - (delta ? before : 0);
        },
        [&](uint32_t i, uint64_t word) {
            to[i] = is_signed ? (uint64_t)((int64_t)(word << unused) >> unused) : word;
        });
}

__device__ __noinline__ word_list widen(workspace &room, chunk_words from, bool delta)
{
    if (from.size == sizeof(uint64_t) && !delta)
        return {(const uint64_t *)from.data, from.count};
    if (from.size == 4)
        widen_sized(room.lists[0], from, 4, delta);
    else
        widen_sized(room.lists[0], from, from.size, delta);
    return {room.lists[0], from.count};
}

/* Gives a NULL list, and writes nothing, if a step does not fit a stream. */
template <size_t size>
__device__ __noinline__ word_list stage_rows(draft &out, workspace &room, chunk_words from)
{
    constexpr uint32_t LONGEST_COMPARED = 512; /* one thread compares a row with the one above */
    const void *words = from.data;
    uint32_t *row_of = room.table, *starts = room.table + WORDS;
    uint32_t *kinds = room.one, *steps = room.other, *residual_at = (uint32_t *)room.lists[1];
    const uint32_t rows = scan_all(
        from.count,
        [&](uint32_t i) {
            return unsigned_at(words, size, i) <= unsigned_at(words, size, i ? i - 1 : 0);
        },
        [&](uint32_t i, uint32_t before, uint32_t is_start) {
            row_of[i] = before + is_start - 1;
            if (is_start)
                starts[before] = i;
            if (i + 1 == from.count)
                starts[before + is_start] = from.count;
        });
    const uint32_t judged = 1 + threadIdx.x * (1 + rows / THREADS);
    const bool last =
        join_threads(judged < rows ? last_anchor_gain(words, size, starts[judged - 1],
                                                      starts[judged], starts[judged + 1])
                                   : 0,
                     add()) > 0;
    const auto anchor_of = [&](uint32_t row) { return last ? starts[row + 1] - 1 : starts[row]; };
    bool too_far = false;
    for (uint32_t row = threadIdx.x; row < rows; row += THREADS) {
        const uint32_t start = starts[row], length = starts[row + 1] - start;
        const uint64_t step = step_code(words, size, anchor_of(row ? row - 1 : 0), anchor_of(row));
        too_far |= step > UINT32_MAX;
        steps[row] = (uint32_t)step;
        kinds[row] = row > 0 && length == start - starts[row - 1] && length <= LONGEST_COMPARED
                         ? row_kind(words, size, start, length)
                         : ROW_OF_GAPS + length - 1;
    }
    if (__syncthreads_or(too_far))
        return {nullptr, 0};
    const uint32_t residuals = scan_all(
        rows,
        [&](uint32_t row) {
            return kinds[row] == ROW_SHIFTED ? 0 : starts[row + 1] - starts[row] - 1;
        },
        [&](uint32_t row, uint32_t before, uint32_t) { residual_at[row] = before; });
    struct residual {
        uint64_t code;
        uint32_t at;
    };
    map_all(
        from.count,
        [&](uint32_t i) -> residual {
            const uint32_t row = row_of[i], start = starts[row], end = starts[row + 1];
            const uint32_t kind = kinds[row], at = residual_at[row] + i - start, own = i + !last;
            if (kind == ROW_SHIFTED || i + 1 == end)
                return {0, WORDS};
            return {kind == ROW_STEPPED ? step_code(words, size, own - (end - start), own)
                                        : gap_code(words, size, i),
                    at};
        },
        [&](uint32_t, residual made) {
            if (made.at < WORDS)
                room.lists[0][made.at] = made.code;
        });
    out.flags |= HAS_ROWS;
    out.put(unsigned_at(words, size, anchor_of(0)), from.size);
    out.put(last, 1);
    out.put((uint64_t)residuals << 32 | rows, 8);
    put_stream(out, kinds, rows);
    put_stream(out, steps, rows);
    return {room.lists[0], residuals};
}

/* About the bits of a word's code in a dictionary, from how often two words are the same. */
__device__ float code_bits(word_list list)
{
    uint32_t same = 0;
#pragma unroll
    for (uint32_t k = 0; k < EACH; k++) {
        const uint64_t places =
            (FIRST_FACTOR * (k * THREADS + threadIdx.x + 1) >> 7) * SECOND_FACTOR;
        same += list.words[(places >> 48) * list.count / WORDS] ==
                list.words[(places >> 32) % WORDS * list.count / WORDS];
    }
    return 1.5F + __log2f(EACH * THREADS / (join_threads(same, add()) + 0.25F));
}

__device__ __noinline__ word_list stage_copies(draft &out, workspace &room, word_list list,
                                               csparse_type type, bool before_dictionary)
{
    const found_copies found = find_copies(room, list, class_of(type) == CLASS_REAL ? 2 : 4, [&] {
        return before_dictionary ? code_bits(list)
                                 : 1 + 8.F * estimate_terms(list, type) / list.count;
    });
    if (found.count == 0)
        return list;
    out.flags |= HAS_COPIES;
    out.put((uint64_t)found.literals.count << 32 | found.count, 8);
    put_stream(out, found.runs, found.count);
    put_stream(out, found.lengths, found.count);
    put_stream(out, found.distances, found.count);
    return found.literals;
}

/* Links each word to the first that equals it, through a table that is small enough for shared
 * memory. In each round a slot goes to one hash, and the words that lost theirs try again. */
__device__ void link_words(uint32_t *links, uint32_t *hashes, word_list list)
{
    constexpr uint32_t MOST_ROUNDS = 16, GROUPS = WORDS / THREADS / 4;
    map_all(
        list.count, [&](uint32_t i) { return list.words[i]; },
        [&](uint32_t i, uint64_t word) {
            hashes[i] = (uint32_t)((word ^ word >> 32) * FIRST_FACTOR >> 32);
            links[i] = i;
        });
    /* A thread has groups of four words, and a bit for each word that has no link yet. */
    const auto first_of = [&](uint32_t group) { return 4 * (group * THREADS + threadIdx.x); };
    uint64_t open = 0;
    for (uint32_t group = 0; group < GROUPS && first_of(group) < list.count; group++)
        open |= (uint64_t)low_mask(min(list.count - first_of(group), 4U)) << 4 * group;
    for (uint32_t round = 0; round < MOST_ROUNDS && __syncthreads_or(open != 0); round++) {
        const auto for_open = [&](auto body) {
            for (uint32_t start = 0; start < GROUPS && open >> 4 * start; start += EACH) {
                uint4 fours[EACH];
#pragma unroll
                for (uint32_t k = 0; k < EACH; k++)
                    if (open >> 4 * (start + k) & 15)
                        fours[k] = *(const uint4 *)(hashes + first_of(start + k));
#pragma unroll
                for (uint32_t k = 0; k < 4 * EACH; k++) {
                    const uint32_t bit = 4 * start + k, i = first_of(bit / 4) + k % 4;
                    const uint32_t hash =
                        (&fours[k / 4].x)[k % 4] * (0x9e3779b1 + 0x632be5ac * round);
                    if (open >> bit & 1)
                        body(bit, &shared.firsts[hash >> (32 - SLOT_BITS)],
                             hash << SLOT_BITS >> 16 << 16 | i);
                }
            }
            __syncthreads();
        };
        for_all(1 << SLOT_BITS, [&](uint32_t i) { shared.firsts[i] = UINT32_MAX; });
        for_open([&](uint32_t, uint32_t *slot, uint32_t claim) {
            if (*(volatile uint32_t *)slot > claim)
                atomicMin(slot, claim);
        });
        for_open([&](uint32_t bit, const uint32_t *slot, uint32_t claim) {
            if ((*slot ^ claim) >= WORDS)
                return;
            open &= ~((uint64_t)1 << bit);
            if (*slot != claim)
                links[claim % WORDS] = *slot % WORDS;
        });
    }
    map_all(
        list.count, [&](uint32_t i) { return list.words[links[i]] != list.words[i]; },
        [&](uint32_t i, bool differs) {
            if (differs)
                links[i] = i;
        });
}

/* With all entries known from the start and the commonest last, common words get small codes. Gives
 * those codes, and the entries' new places. */
__device__ void rank_entries(uint32_t *codes, uint32_t *places, const uint32_t *entry_of,
                             uint32_t count, uint32_t distinct)
{
    uint32_t *uses = shared.uses;
    const uint32_t stride = count > 32 * distinct && count > 8192 ? 5 : 1;
    for_all(distinct, [&](uint32_t entry) { uses[entry] = entry; });
    for_all(count / stride,
            [&](uint32_t i) { atomicAdd(&uses[entry_of[i * stride]], MOST_RANKED); });
    for_all(distinct, [&](uint32_t entry) {
        uint32_t rarer = 0;
        for (uint32_t other = 0; other < distinct; other++)
            rarer += uses[other] < uses[entry];
        places[entry] = rarer;
    });
    map_all(
        count, [&](uint32_t i) { return distinct - places[entry_of[i]]; },
        [&](uint32_t i, uint32_t code) { codes[i] = code; });
}

__device__ __noinline__ word_list stage_dictionary(draft &out, workspace &room, word_list list,
                                                   csparse_type type)
{
    uint32_t *links = room.one, *used = room.other;
    link_words(links, used, list);
    const uint32_t distinct = scan_all(
        list.count, [&](uint32_t i) { return links[i] == i; },
        [&](uint32_t i, uint32_t before, uint32_t) { used[i] = before; });
    if (distinct > list.count - list.count / 32)
        return list;
    uint64_t *entries = spare_list(room, list);
    uint32_t *entry_of = room.table, *codes = room.table + WORDS, known = 0;
    struct use {
        uint64_t word;
        uint32_t entry, used;
    };
    map_all(
        list.count,
        [&](uint32_t i) -> use {
            return {list.words[i], used[links[i]], used[i]};
        },
        [&](uint32_t i, use found) {
            entry_of[i] = found.entry;
            codes[i] = found.used - found.entry;
            if (found.used == found.entry)
                entries[found.entry] = found.word;
        });
    uint32_t code_bytes = estimate_stream<const uint32_t *>(codes, list.count);
    if (distinct <= MOST_RANKED && distinct <= list.count / 8) {
        uint32_t *ranked = room.one, *places = room.other;
        rank_entries(ranked, places, entry_of, list.count, distinct);
        const uint32_t ranked_bytes = estimate_stream<const uint32_t *>(ranked, list.count);
        if (ranked_bytes < code_bytes) {
            for_all(distinct, [&](uint32_t i) { entries[distinct + places[i]] = entries[i]; });
            for_all(distinct, [&](uint32_t i) { entries[i] = entries[distinct + i]; });
            code_bytes = ranked_bytes;
            codes = ranked;
            known = distinct;
        }
    }
    if (!stage_pays(code_bytes + estimate_terms({entries, distinct}, type),
                    estimate_terms(list, type)))
        return list;
    out.flags |= HAS_DICTIONARY;
    out.put((uint64_t)known << 32 | distinct, 8);
    put_stream(out, codes, list.count);
    return {entries, distinct};
}

__device__ __noinline__ word_list stage_decimal(draft &out, workspace &room, word_list list)
{
    const uint32_t probes = min(list.count, (uint32_t)PROBED_WORDS);
    for_all(probes, [&](uint32_t i) {
        shared.forms[i] = shortest_form(list.words[i * list.count / probes]);
    });
    const decimal_form form = common_form(shared.forms, (int)probes);
    if (__syncthreads_or(form.digits == 0))
        return list;
    uint64_t *decimals = spare_list(room, list);
    map_all(
        list.count, [&](uint32_t i) { return list.words[i]; },
        [&](uint32_t i, uint64_t word) {
            const uint64_t difference = word - from_decimal(decimals[i] = to_decimal(word, form));
            room.one[i] = correction_low(difference);
            room.other[i] = correction_high(difference);
        });
    const uint32_t *low = room.one, *high = room.other;
    if (!stage_pays(estimate_terms({decimals, list.count}, CSPARSE_F64) +
                        estimate_stream(low, list.count) + estimate_stream(high, list.count),
                    estimate_terms(list, CSPARSE_F64)))
        return list;
    out.flags |= HAS_DECIMAL;
    put_stream(out, low, list.count);
    out.put(32, 1);
    put_stream(out, high, list.count);
    return {decimals, list.count};
}

} // namespace

#endif
