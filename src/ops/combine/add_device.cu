/* A sparse sum on a device. Think of each row's entries from both operands as one list, ordered by
 * column, with the left one first in a tie; and of those lists end to end. Threads take equal parts
 * of that, so the work is even for any lengths of rows. A first pass finds what is at each
 * position, and keeps two bits. Counting those bits then gives every place to read and write. */
#include "src/ops/combine/combine.h"

#include "src/ops/common/row_matrix.cuh"
#include "src/ops/structure/gather_device.cuh"

namespace
{

constexpr int WORD_BITS = WARP_LANES, WORDS_PER_WARP = 4;

/* A bit for each position, and the count of set bits before each word. */
struct counted_bits {
    uint32_t *words;
    int64_t *counts;

    __device__ void set(int64_t word, uint32_t bits) const
    {
        words[word] = bits;
        counts[word] = __popc(bits);
    }

    __device__ int64_t before(int64_t word, int bit) const
    {
        return counts[word] - counts[0] + __popc(words[word] & ((1U << bit) - 1));
    }
};

/* What is left of one operand's row. */
struct row_rest {
    const row_matrix &matrix;
    int64_t entry, end = 0, column = 0; /* INT64_MAX past the end */

    __device__ void read()
    {
        column = entry < end ? matrix.column(entry) : INT64_MAX;
    }

    __device__ void enter(int64_t row)
    {
        end = matrix.start(row + 1);
        read();
    }
};

struct merged_list {
    row_matrix left, right;
    int64_t length;
    counted_bits from_left;
    counted_bits repeats; /* the right operand's entry in a tie */

    __device__ int64_t start(int64_t row) const
    {
        return left.start(row) + right.start(row);
    }

    /* How many of the entries before a position of this row are the left operand's. */
    __device__ int64_t left_before(int64_t row, int64_t position) const
    {
        int64_t low = max_i64(left.start(row), position - right.start(row + 1));
        int64_t high = min_i64(left.start(row + 1), position - right.start(row));
        while (low < high) {
            const int64_t middle = low + (high - low) / 2;
            if (left.column(middle) <= right.column(position - middle - 1))
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    __device__ void merge(uint32_t *lefts, uint32_t *ties, int64_t first, int count) const
    {
        const auto starts = [&](int64_t row) { return start(row); };
        int64_t row = last_line_from(first, 0, left.rows - 1, starts);
        row_rest a = {left, left_before(row, first)}, b = {right, first - a.entry};
        int64_t last_left = a.entry > left.start(row) ? left.column(a.entry - 1) : -1;
        a.enter(row);
        b.enter(row);
        for (int bit = 0; bit < count; bit++) {
            if (a.entry == a.end && b.entry == b.end) {
                row = line_soon_after(first + bit, row + 1, left.rows, starts);
                a.enter(row);
                b.enter(row);
                last_left = -1;
            }
            const bool is_left = a.column <= b.column;
            *lefts |= (uint32_t)is_left << bit;
            *ties |= (uint32_t)(!is_left && b.column == last_left) << bit;
            last_left = is_left ? a.column : last_left;
            a.entry += is_left;
            b.entry += !is_left;
            if (is_left)
                a.read();
            else
                b.read();
        }
    }
};

__global__ void merge_kernel(merged_list list, int64_t words)
{
    const int64_t word = (int64_t)blockIdx.x * blockDim.x + threadIdx.x, first = word * WORD_BITS;
    if (word >= words)
        return;
    uint32_t lefts = 0, ties = 0;
    if (first < list.length)
        list.merge(&lefts, &ties, first, (int)min_i64(WORD_BITS, list.length - first));
    list.from_left.set(word, lefts);
    list.repeats.set(word, ties);
}

/* A lane takes one bit of each of a few words, and has all their loads under way at once. */
template <typename T>
__global__ void sum_kernel(merged_list list, csparse_matrix to, T alpha, T beta)
{
    const int lane = threadIdx.x % WARP_LANES;
    const int64_t first =
        ((int64_t)blockIdx.x * blockDim.x + threadIdx.x) / WARP_LANES * WORDS_PER_WARP;
    if (first * WORD_BITS >= list.length)
        return;
    struct {
        bool is_kept, has_left, has_right;
        int64_t column;
        T a, b;
    } at[WORDS_PER_WARP] = {};
#pragma unroll
    for (int w = 0; w < WORDS_PER_WARP; w++) {
        const int64_t word = first + w, position = word * WORD_BITS + lane;
        const uint32_t ties =
            __funnelshift_r(list.repeats.words[word], list.repeats.words[word + 1], lane);
        const int64_t i = list.from_left.before(word, lane), j = position - i;
        at[w].is_kept = position < list.length && !(ties & 1);
        at[w].has_left = list.from_left.words[word] >> lane & 1;
        at[w].has_right = at[w].is_kept && (!at[w].has_left || (ties & 2));
        if (at[w].has_left)
            at[w].a = ((const T *)list.left.values)[i];
        if (at[w].has_right)
            at[w].b = ((const T *)list.right.values)[j];
        if (at[w].is_kept)
            at[w].column = at[w].has_left ? list.left.column(i) : list.right.column(j);
    }
#pragma unroll
    for (int w = 0; w < WORDS_PER_WARP; w++) {
        if (!at[w].is_kept)
            continue;
        const T a = rounded_product(alpha, at[w].a), b = rounded_product(beta, at[w].b);
        const int64_t k = (first + w) * WORD_BITS + lane - list.repeats.before(first + w, lane);
        index_set(to.indices, to.index_type, k, at[w].column + to.base);
        ((T *)to.values)[k] = !at[w].has_right ? a : at[w].has_left ? a + b : b;
    }
}

} // namespace

csparse_status add_device(csparse_matrix **out, const combination *c)
{
    void *stream = c->place.stream;
    merged_list list = {
        lines_of(c->left), lines_of(c->right), c->left->nnz + c->right->nnz, {}, {}};
    /* Words of no bits fill up the last warp's, and one more follows to hold the total. */
    const int64_t warps = divide_up(list.length, WORDS_PER_WARP * WORD_BITS);
    const int64_t words = warps * WORDS_PER_WARP + 1;
    device_array<int64_t> counts;
    device_array<uint32_t> bits;
    TRY(counts.allocate(2 * words));
    TRY(bits.allocate(2 * words));
    list.repeats = {bits.data, counts.data};
    list.from_left = {bits.data + words, counts.data + words};
    TRY(launch_blocks(merge_kernel, divide_up(words, BLOCK_THREADS), BLOCK_THREADS, 0, stream, list,
                      words));
    TRY(sum_those_before(counts, stream));
    int64_t ties;
    TRY(device_read(&ties, counts.data + words - 1, stream));

    matrix_draft draft;
    TRY(draft.allocate(c->result, list.length - ties, c->place));
    const csparse_matrix to = *draft.matrix;
    TRY(for_each(list.left.rows + 1, stream, [=] __device__(int64_t row) {
        const int64_t position = list.start(row);
        const int64_t skipped =
            list.repeats.before(position / WORD_BITS, (int)(position % WORD_BITS));
        index_set(to.offsets, to.offset_type, row, position - skipped + to.base);
    }));
    TRY(with_number(to.value_type, [&](auto zero) {
        using T = decltype(zero);
        return launch_blocks(sum_kernel<T>, divide_up(warps, BLOCK_THREADS / WARP_LANES),
                             BLOCK_THREADS, 0, stream, list, to, number_at<T>(c->alpha),
                             number_at<T>(c->beta));
    }));
    return draft.finish(out, stream);
}
