/* A sparse sum on a device. Think of each row's entries from both operands as one list, ordered by
 * column, with the left one first in a tie; and of those lists end to end. A thread takes one
 * position of that, so the work is even for any lengths of rows. A first pass finds what is at each
 * position, and keeps two bits. Counting those bits then gives every place to read and write. */
#include "src/ops/combine/combine.h"

#include "src/ops/common/row_matrix.cuh"
#include "src/ops/structure/gather_device.cuh"

namespace
{

struct merged_starts {
    row_matrix left, right;

    __device__ int64_t operator()(int64_t row) const
    {
        return left.start(row) + right.start(row);
    }
};

/* A bit for each position, and the count of set bits before each word. */
struct counted_bits {
    uint32_t *words;
    int64_t *counts;

    __device__ bool operator[](uint64_t position) const
    {
        return words[position / 32] >> position % 32 & 1;
    }

    __device__ int64_t before(uint64_t position) const
    {
        const uint32_t below = (1U << position % 32) - 1;
        return counts[position / 32] - counts[0] + __popc(words[position / 32] & below);
    }

    /* For a whole warp, at consecutive positions. */
    __device__ void set(uint64_t position, bool bit) const
    {
        const uint32_t word = __ballot_sync(~0U, bit);
        if (position % 32 > 0)
            return;
        words[position / 32] = word;
        counts[position / 32] = __popc(word);
    }
};

struct merged_list {
    merged_starts start;
    int64_t length;
    counted_bits from_left;
    counted_bits repeats; /* the right operand's entry in a tie */

    __device__ void operator()(int64_t row, int64_t position) const
    {
        bool is_left = false, is_repeat = false;
        if (position < length) {
            const row_matrix &left = start.left, &right = start.right;
            const int64_t first = left.start(row), end = left.start(row + 1);
            const int64_t right_first = right.start(row), right_end = right.start(row + 1);
            /* Finds how many of the entries before this position are the left operand's. */
            int64_t low = max_i64(first, position - right_end);
            for (int64_t high = min_i64(end, position - right_first); low < high;) {
                const int64_t middle = low + (high - low) / 2;
                if (left.column(middle) <= right.column(position - middle - 1))
                    low = middle + 1;
                else
                    high = middle;
            }
            const int64_t column =
                position - low < right_end ? right.column(position - low) : INT64_MAX;
            is_left = low < end && left.column(low) <= column;
            is_repeat = !is_left && low > first && left.column(low - 1) == column;
        }
        from_left.set(position, is_left);
        repeats.set(position, is_repeat);
    }
};

template <typename T>
struct write_sum {
    merged_list list;
    csparse_matrix to;
    T alpha, beta;

    __device__ void operator()(int64_t position) const
    {
        if (list.repeats[position])
            return;
        const row_matrix &left = list.start.left, &right = list.start.right;
        const bool is_left = list.from_left[position];
        const int64_t i = list.from_left.before(position), j = position - i;
        const T *a = (const T *)left.values + i, *b = (const T *)right.values + j;
        const int64_t column = is_left ? left.column(i) : right.column(j);
        T sum = rounded_product(is_left ? alpha : beta, *(is_left ? a : b));
        if (list.repeats[position + 1])
            sum = sum + rounded_product(beta, *b);
        const int64_t k = position - list.repeats.before(position);
        index_set(to.indices, to.index_type, k, column + to.base);
        ((T *)to.values)[k] = sum;
    }
};

} // namespace

csparse_status add_device(csparse_matrix **out, const combination *c)
{
    void *stream = c->place.stream;
    const row_matrix left = lines_of(c->left), right = lines_of(c->right);
    merged_list list = {{left, right}, left.nnz + right.nnz, {}, {}};
    /* The bits reach past the last position, and a word of none follows to hold the total. */
    const int64_t words = list.length / 32 + 2;
    device_array<int64_t> counts;
    device_array<uint32_t> bits;
    TRY(counts.allocate(2 * words));
    TRY(bits.allocate(2 * words));
    list.repeats = {bits.data, counts.data};
    list.from_left = {bits.data + words, counts.data + words};
    TRY(for_each_position(32 * words, left.rows, list.start, stream, list));
    TRY(sum_those_before(counts, stream));
    int64_t ties;
    TRY(device_read(&ties, counts.data + words - 1, stream));

    matrix_draft draft;
    TRY(draft.allocate(c->result, list.length - ties, c->place));
    const csparse_matrix to = *draft.matrix;
    TRY(for_each(left.rows + 1, stream, [=] __device__(int64_t row) {
        const int64_t position = list.start(row);
        index_set(to.offsets, to.offset_type, row,
                  position - list.repeats.before(position) + to.base);
    }));
    TRY(with_number(to.value_type, [&](auto zero) {
        using T = decltype(zero);
        return for_each(list.length, stream,
                        write_sum<T>{list, to, number_at<T>(c->alpha), number_at<T>(c->beta)});
    }));
    return draft.finish(out, stream);
}
