/* The rows stage of the device decoder. The running sums of the residuals wait at the chunk's end.
 * Every row has a word more than it has residuals, so a sum lies at or after the word that it
 * makes.
 */
#ifndef CSPARSE_CODEC_UNPACK_ROWS_CUH
#define CSPARSE_CODEC_UNPACK_ROWS_CUH

#include "serialize/codec/unpack_block.cuh"

namespace
{

constexpr uint16_t NONE_ABOVE = UINT16_MAX;

template <typename Word>
struct row_sums {
    const Word *out;
    uint32_t at; /* where they start in it */

    /* The sum of the residuals before number `residual`, while the words from `first` on are
     * unmade.
     */
    __device__ Word before(const row_tables &tile, uint32_t residual, uint32_t first) const
    {
        const uint32_t place = at + residual - 1;
        return residual == 0 ? 0 : place < first ? (Word)tile.overwritten : out[place];
    }
};

/* Makes words [first, first + TILE), short of `end`. A word whose row above is inside the tile adds
 * up the steps by pointer jumping. */
template <typename Word>
__device__ void row_tile(row_tables &tile, Word *out, row_sums<Word> sums, bool anchor_is_last,
                         uint32_t rows, uint32_t first, uint32_t end)
{
    Word word[EACH], overwritten = 0;
    uint16_t above[EACH], all = NONE_ABOVE;
#pragma unroll
    for (int i = 0; i < EACH; i++) {
        const uint32_t at = first + i * THREADS + threadIdx.x;
        above[i] = NONE_ABOVE;
        word[i] = 0;
        if (at >= end)
            continue;
        const uint32_t row = last_start(tile.start, rows, at), kind = tile.kind[row];
        const uint32_t k = at - tile.start[row], length = tile.start[row + 1] - tile.start[row];
        const uint32_t residual = tile.residual_at[row] + k;
        word[i] = (Word)tile.origin[row];
        if (kind == ROW_OF_GAPS) {
            word[i] += sums.before(tile, residual, first) + k;
        } else if (k != (anchor_is_last ? length - 1 : 0)) {
            const uint32_t own = residual - !anchor_is_last;
            word[i] = (Word)unzigzag(
                kind == ROW_SHIFTED
                    ? tile.step[row]
                    : (Word)(sums.before(tile, own + 1, first) - sums.before(tile, own, first)));
            if (at - length < first)
                word[i] += out[at - length];
            else
                all &= above[i] = (uint16_t)(at - length - first);
        }
        if (at == first + TILE - 1)
            overwritten = out[at];
    }
    while (__syncthreads_or(all != NONE_ABOVE)) {
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            tile.above[i * THREADS + threadIdx.x] = above[i];
            tile.word[i * THREADS + threadIdx.x] = word[i];
        }
        __syncthreads();
        all = NONE_ABOVE;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            if (above[i] != NONE_ABOVE) {
                word[i] += (Word)tile.word[above[i]];
                all &= above[i] = tile.above[above[i]];
            }
    }
#pragma unroll
    for (int i = 0; i < EACH; i++)
        if (first + i * THREADS + threadIdx.x < end)
            out[first + i * THREADS + threadIdx.x] = word[i];
    if (threadIdx.x == THREADS - 1)
        tile.overwritten = overwritten;
    __syncthreads();
}

/* Each thread's length, or if that is 0 the nearest one below it, or else *last, which is updated.
 */
__device__ uint32_t inherit_length(shared_memory &shared, uint32_t length, uint32_t *last)
{
    uint64_t nearest, of_all;
    __syncthreads();
    block_scan(shared.scan)
        .InclusiveScan(
            length ? (uint64_t)(threadIdx.x + 1) << 32 | length : *last, nearest,
            [](uint64_t a, uint64_t b) { return max(a, b); }, of_all);
    *last = (uint32_t)of_all;
    return (uint32_t)nearest;
}

template <typename Word>
__device__ __noinline__ bool unpack_rows(shared_memory &shared, Word *out, const unpacking &work)
{
    const packed_chunk &chunk = work.chunk;
    const uint32_t count = chunk.rows, words = chunk.words, residuals = chunk.residuals;
    const bool anchor_is_last = chunk.anchor_is_last;
    const stream_view kinds(shared, shared.first, work.stored, chunk.kinds, count);
    const stream_view steps(shared, shared.second, work.stored, chunk.steps, count);
    const row_sums<Word> sums = {out, words - residuals};
    row_tables &tile = shared.rows;
    uint32_t made = 0, taken = 0, last_length = 0;
    uint64_t last_anchor = chunk.anchor;
    for (uint32_t done = 0; done < count; done += THREADS) {
        const uint32_t i = done + threadIdx.x, rows = min(count - done, (uint32_t)THREADS);
        /* Clamped so that the two sums share one scan; a clamped one still fails the checks. */
        const uint32_t kind = i < count ? min(kinds[i], 2U * MAX_WORDS) : 0;
        const uint32_t step = i < count ? steps[i] : 0;
        const uint32_t length =
            inherit_length(shared, kind >= ROW_OF_GAPS ? kind - ROW_OF_GAPS + 1 : 0, &last_length) *
            (i < count);
        uint64_t total, all_steps;
        const uint64_t before = sum_before(
            shared, (uint64_t)length << 32 | (kind == ROW_SHIFTED || !length ? 0 : length - 1),
            &total);
        uint64_t origin =
            last_anchor + sum_before(shared, unzigzag(step), &all_steps) + unzigzag(step);
        const uint32_t first = made, residual_at = taken + (uint32_t)before;
        made += (uint32_t)(total >> 32);
        taken += (uint32_t)total;
        last_anchor += all_steps;
        if (__syncthreads_or(i < count && length == 0) || made > words || taken > residuals)
            return false;
        if (kind >= ROW_OF_GAPS) {
            const uint32_t anchor_at = anchor_is_last ? length - 1 : 0;
            origin -= (uint64_t)sums.before(tile, residual_at + anchor_at, 0) + anchor_at;
        }
        tile.start[threadIdx.x] = first + (uint32_t)(before >> 32);
        tile.residual_at[threadIdx.x] = residual_at;
        tile.step[threadIdx.x] = step;
        tile.kind[threadIdx.x] = (uint8_t)min(kind, (uint32_t)ROW_OF_GAPS);
        tile.origin[threadIdx.x] = origin;
        if (threadIdx.x == 0)
            tile.start[THREADS] = made;
        __syncthreads();
        for (uint32_t at = first; at < made; at += TILE)
            row_tile(tile, out, sums, anchor_is_last, rows, at, made);
    }
    return made == words && taken == residuals;
}

} // namespace

#endif
