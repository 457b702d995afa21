/* A sparse product whose rows each fit a hash table in shared memory. A warp takes a row. It goes
 * through the left operand's entries in order, with its lanes across the right operand's row. Those
 * columns differ, so the sums need no atomics, and their order is fixed. A first pass only counts.
 */
#include "src/ops/combine/spgemm_short_rows.cuh"

#include "src/ops/common/row_matrix.cuh"
#include "src/ops/structure/gather_device.cuh"

namespace
{

/* The most entries in a row of the result, and in one of the left operand. */
constexpr int LONGEST_ROW = 768;
constexpr int MOST_SLOTS = 1024;
constexpr int WARPS = 4;
constexpr size_t SHARED_BYTES = 48 << 10; /* what a block may have without asking */
constexpr uint32_t FREE = UINT32_MAX;

/* A warp may overshoot LONGEST_ROW by its lanes before it notices. */
static_assert(LONGEST_ROW + WARP_LANES < MOST_SLOTS);

__host__ __device__ int slots_for(int64_t columns)
{
    int slots = 2 * WARP_LANES;
    while (slots < MOST_SLOTS && slots < 2 * columns)
        slots *= 2;
    return slots;
}

struct column_table {
    uint32_t *columns;
    int slots;

    __device__ void clear(int lane) const
    {
        for (int slot = lane; slot < slots; slot += WARP_LANES)
            columns[slot] = FREE;
        __syncwarp();
    }

    __device__ int insert(bool *is_new, uint32_t column) const
    {
        for (int slot = (int)__umulhi(column * 0x9e3779b1U, slots);;
             slot = (slot + 1) & (slots - 1)) {
            const uint32_t found = atomicCAS(&columns[slot], FREE, column);
            *is_new = found == FREE;
            if (*is_new || found == column)
                return slot;
        }
    }
};

/* Calls visit(left entry, right entry or -1) in all lanes for each run of a row's terms, until it
 * returns false. */
template <typename Visit>
__device__ void for_each_term(const row_matrix &left, const row_matrix &right, int64_t row,
                              int lane, Visit visit)
{
    const int64_t end = left.start(row + 1);
    for (int64_t first = left.start(row); first < end; first += WARP_LANES) {
        const int count = (int)min_i64(WARP_LANES, end - first);
        const int64_t inner = left.column(first + min(lane, count - 1)), start = right.start(inner);
        const int length = (int)(right.start(inner + 1) - start);
        for (int i = 0; i < count; i++) {
            const int64_t its_start = shuffle(start, i);
            const int its_length = shuffle(length, i);
            for (int done = 0; done < its_length; done += WARP_LANES)
                if (!visit(first + i, done + lane < its_length ? its_start + done + lane : -1))
                    return;
        }
    }
}

/* Sets lengths[row], and raises *longest to it. Once that passes LONGEST_ROW, all warps give up. */
__global__ void count_kernel(row_matrix left, row_matrix right, int64_t *lengths, int *longest)
{
    __shared__ uint32_t columns[WARPS][MOST_SLOTS];
    const int lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES;
    int own_longest = 0;
    if (shuffle(*(volatile int *)longest, 0) > LONGEST_ROW)
        return;
    for (int64_t row = (int64_t)blockIdx.x * WARPS + warp;
         row < left.rows && own_longest <= LONGEST_ROW; row += (int64_t)gridDim.x * WARPS) {
        const int64_t first = left.start(row), end = left.start(row + 1);
        int length = LONGEST_ROW + 1;
        if (end - first <= LONGEST_ROW) {
            int64_t terms = 0;
            for (int64_t k = first + lane; k < end; k += WARP_LANES)
                terms += right.start(left.column(k) + 1) - right.start(left.column(k));
            int bound = (int)min_i64(terms, MOST_SLOTS);
            for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
                bound += shuffle(bound, lane ^ distance);
            const column_table table = {columns[warp], slots_for(bound)};
            table.clear(lane);
            length = 0;
            for_each_term(left, right, row, lane, [&](int64_t, int64_t k) {
                bool is_new = false;
                if (k >= 0)
                    table.insert(&is_new, (uint32_t)right.column(k));
                length += __popc(__ballot_sync(~0U, is_new));
                return length <= LONGEST_ROW;
            });
            __syncwarp();
        }
        if (lane == 0)
            lengths[row] = length;
        own_longest = max(own_longest, length);
    }
    if (lane == 0 && own_longest > *(volatile int *)longest)
        atomicMax(longest, own_longest);
}

/* Moves the table's entries to its first slots. */
template <typename T>
__device__ void pack_table(const column_table &table, T *sums, int lane)
{
    for (int slot = lane, packed = 0; slot < table.slots; slot += WARP_LANES) {
        const uint32_t column = table.columns[slot];
        const T sum = column == FREE ? T{} : sums[slot];
        const unsigned used = __ballot_sync(~0U, column != FREE);
        table.columns[slot] = FREE;
        __syncwarp();
        if (column != FREE) {
            const int to = packed + __popc(used & ((1U << lane) - 1));
            table.columns[to] = column;
            sums[to] = sum;
        }
        packed += __popc(used);
    }
    __syncwarp();
}

template <typename T>
__global__ void multiply_kernel(row_matrix left, row_matrix right, const int64_t *starts,
                                csparse_matrix to, int most_slots)
{
    extern __shared__ uint4 shared[];
    const int lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES;
    const int warps = blockDim.x / WARP_LANES;
    uint32_t *columns = (uint32_t *)shared + warp * most_slots;
    T *sums = (T *)((uint32_t *)shared + warps * most_slots) + warp * most_slots;
    for (int64_t row = (int64_t)blockIdx.x * warps + warp; row < left.rows;
         row += (int64_t)gridDim.x * warps) {
        const int64_t start = starts[row];
        const int length = (int)(starts[row + 1] - start);
        const column_table table = {columns, slots_for(length)};
        table.clear(lane);
        for_each_term(left, right, row, lane, [&](int64_t i, int64_t k) {
            if (k >= 0) {
                const T term =
                    rounded_product(((const T *)left.values)[i], ((const T *)right.values)[k]);
                bool is_new;
                T &sum = sums[table.insert(&is_new, (uint32_t)right.column(k))];
                sum = is_new ? term : sum + term;
            }
            __syncwarp();
            return true;
        });
        pack_table(table, sums, lane);
        /* An entry's place in the row is the count of lower columns. A free slot is never lower. */
        for (int i = lane; i < length; i += WARP_LANES) {
            const uint32_t column = columns[i];
            int lower = 0;
            for (int other = 0; other < length; other += 4) {
                const uint4 four = *(const uint4 *)&columns[other];
                lower +=
                    (four.x < column) + (four.y < column) + (four.z < column) + (four.w < column);
            }
            index_set(to.indices, to.index_type, start + lower, (int64_t)column + to.base);
            ((T *)to.values)[start + lower] = sums[i];
        }
        __syncwarp();
    }
}

int64_t blocks_for(int64_t rows, int warps)
{
    return min_i64(divide_up(rows, warps), 1 << 16);
}

} // namespace

csparse_status multiply_short_rows(csparse_matrix **out, const combination &c)
{
    void *stream = c.place.stream;
    const row_matrix left = lines_of(c.left), right = lines_of(c.right);
    if (right.cols > INT32_MAX - WARP_LANES)
        return CSPARSE_OK;
    /* The longest row's length lies after the starts, to save an allocation. */
    device_array<int64_t> lengths;
    TRY(lengths.allocate_zeroed(left.rows + 2, stream));
    int64_t nnz, *starts = lengths.data;
    int longest, *found = (int *)(starts + left.rows + 1);
    TRY(launch_blocks(count_kernel, blocks_for(left.rows, WARPS), WARPS * WARP_LANES, 0, stream,
                      left, right, starts, found));
    TRY(device_read(&longest, found, stream));
    if (longest > LONGEST_ROW)
        return CSPARSE_OK;
    TRY(sum_those_before(lengths, stream));
    TRY(device_read(&nnz, starts + left.rows, stream));

    matrix_draft draft;
    TRY(draft.allocate(c.result, nnz, c.place));
    const csparse_matrix to = *draft.matrix;
    TRY(for_each(left.rows + 1, stream, [=] __device__(int64_t row) {
        index_set(to.offsets, to.offset_type, row, starts[row] + to.base);
    }));
    const int slots = slots_for(longest);
    const size_t table_bytes = slots * (sizeof(uint32_t) + type_size(to.value_type));
    const int warps = (int)min_size(WARPS, SHARED_BYTES / table_bytes);
    TRY(with_number(to.value_type, [&](auto zero) {
        return launch_blocks(multiply_kernel<decltype(zero)>, blocks_for(left.rows, warps),
                             warps * WARP_LANES, warps * table_bytes, stream, left, right,
                             (const int64_t *)starts, to, slots);
    }));
    return draft.finish(out, stream);
}
