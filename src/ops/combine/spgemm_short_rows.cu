/* A sparse product whose rows each fit a hash table in shared memory. A team of lanes takes a row.
 * It goes through the left operand's entries in order, with its lanes across the right operand's
 * row. Those columns differ, so the sums need no atomics, and their order is fixed. A first pass
 * only counts. */
#include "src/ops/combine/spgemm_short_rows.cuh"

#include "src/ops/common/row_matrix.cuh"
#include "src/ops/structure/gather_device.cuh"

namespace
{

constexpr int THREADS = 128, SMALL_TEAM = 8;
constexpr size_t SHARED_BYTES = 48 << 10; /* what a block may have without asking */
constexpr uint32_t FREE = UINT32_MAX;

/* For each lane of a team: the most slots, and the most entries in a row of the result or of the
 * left operand. A team may pass that by one for each lane before it notices. */
constexpr int SLOTS_PER_LANE = 32, ENTRIES_PER_LANE = 24;

__host__ __device__ int slots_for(int columns, int lanes)
{
    int slots = 2 * lanes;
    while (slots < SLOTS_PER_LANE * lanes && slots < 2 * columns)
        slots *= 2;
    return slots;
}

__device__ bool in_any_lane(bool holds)
{
    return __any_sync(~0U, holds);
}

/* The teams of a warp keep in step, since they would otherwise run one after another. So all its
 * lanes make every call, except to insert; and past the last row, a team has an empty one. */
template <int LANES>
struct row_table {
    uint32_t *const columns;
    const int lane = threadIdx.x % LANES;
    int slots = 0;

    __device__ unsigned ballot(bool holds) const
    {
        return __ballot_sync(~0U, holds) >> (threadIdx.x % WARP_LANES - lane) &
               ~0U >> (WARP_LANES - LANES);
    }

    __device__ void clear(int expected)
    {
        slots = slots_for(expected, LANES);
        __syncwarp();
        for (int slot = lane; slot < slots; slot += LANES)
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

    /* Calls visit(left entry, right entry or -1) for each run of the terms of the left operand's
     * entries [first, end), until it returns false. */
    template <typename Visit>
    __device__ void for_each_term(const row_matrix &left, const row_matrix &right, int64_t first,
                                  int64_t end, Visit visit) const
    {
        for (; in_any_lane(first < end); first += LANES) {
            int64_t start = 0;
            int length = 0;
            if (first + lane < end) {
                const int64_t inner = left.column(first + lane);
                start = right.start(inner);
                length = (int)(right.start(inner + 1) - start);
            }
            for (int i = 0; i < LANES && in_any_lane(first + i < end); i++) {
                const int64_t its_start = __shfl_sync(~0U, start, i, LANES);
                const int its_length = __shfl_sync(~0U, length, i, LANES);
                for (int k = lane; in_any_lane(k < its_length); k += LANES)
                    if (!visit(first + i, k < its_length ? its_start + k : -1))
                        return;
            }
        }
    }

    /* The row's length, unless that of some team of the warp is past the limit. */
    __device__ int count(const row_matrix &left, const row_matrix &right, int64_t first,
                         int64_t end)
    {
        constexpr int LONGEST = ENTRIES_PER_LANE * LANES;
        if (in_any_lane(end - first > LONGEST))
            return LONGEST + 1;
        int64_t terms = 0;
        for (int64_t k = first + lane; k < end; k += LANES)
            terms += right.start(left.column(k) + 1) - right.start(left.column(k));
        int bound = (int)min_i64(terms, LONGEST), length = 0;
        for (int distance = LANES / 2; distance > 0; distance /= 2)
            bound += __shfl_xor_sync(~0U, bound, distance);
        clear(bound);
        for_each_term(left, right, first, end, [&](int64_t, int64_t k) {
            bool is_new = false;
            if (k >= 0)
                insert(&is_new, (uint32_t)right.column(k));
            length += __popc(ballot(is_new));
            return !in_any_lane(length > LONGEST);
        });
        return length;
    }

    /* Moves the entries to the first slots. */
    template <typename T>
    __device__ void pack(T *sums) const
    {
        for (int slot = lane, packed = 0; in_any_lane(slot < slots); slot += LANES) {
            const uint32_t column = slot < slots ? columns[slot] : FREE;
            const T sum = column == FREE ? T{} : sums[slot];
            const unsigned used = ballot(column != FREE);
            if (column != FREE)
                columns[slot] = FREE;
            __syncwarp();
            if (column != FREE) {
                const int to = packed + __popc(used & ((1U << lane) - 1));
                columns[to] = column;
                sums[to] = sum;
            }
            packed += __popc(used);
        }
        __syncwarp();
    }
};

/* Sets lengths[row], and raises *longest to it. Once that passes the limit, all teams give up. */
template <int LANES>
__global__ void count_kernel(row_matrix left, row_matrix right, int64_t *lengths, int *longest)
{
    constexpr int TEAMS = THREADS / LANES;
    __shared__ uint32_t columns[TEAMS][SLOTS_PER_LANE * LANES];
    const int team = threadIdx.x / LANES;
    row_table<LANES> table = {columns[team]};
    const int known = *(volatile int *)longest;
    int own_longest = known;
    for (int64_t row = (int64_t)blockIdx.x * TEAMS + team;
         in_any_lane(row < left.rows) && !in_any_lane(own_longest > ENTRIES_PER_LANE * LANES);
         row += (int64_t)gridDim.x * TEAMS) {
        const int length = table.count(left, right, left.start(min_i64(row, left.rows)),
                                       left.start(min_i64(row + 1, left.rows)));
        if (table.lane == 0 && row < left.rows)
            lengths[row] = length;
        own_longest = max(own_longest, length);
    }
    if (table.lane == 0 && own_longest > known)
        atomicMax(longest, own_longest);
}

template <typename T, int LANES>
__global__ void multiply_kernel(row_matrix left, row_matrix right, const int64_t *starts,
                                csparse_matrix to, int most_slots)
{
    extern __shared__ uint4 shared[];
    const int team = threadIdx.x / LANES, teams = blockDim.x / LANES;
    uint32_t *columns = (uint32_t *)shared + team * most_slots;
    T *sums = (T *)((uint32_t *)shared + teams * most_slots) + team * most_slots;
    row_table<LANES> table = {columns};
    for (int64_t row = (int64_t)blockIdx.x * teams + team; in_any_lane(row < left.rows);
         row += (int64_t)gridDim.x * teams) {
        const int64_t own = min_i64(row, left.rows), next = min_i64(row + 1, left.rows);
        const int64_t start = starts[own];
        const int length = (int)(starts[next] - start);
        table.clear(length);
        table.for_each_term(
            left, right, left.start(own), left.start(next), [&](int64_t i, int64_t k) {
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
        table.pack(sums);
        /* An entry's place in the row is the count of lower columns. A free slot is never lower. */
        for (int i = table.lane; i < length; i += LANES) {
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
    }
}

int64_t blocks_for(int64_t rows, int teams)
{
    return min_i64(divide_up(rows, teams), 1 << 16);
}

csparse_status set_offsets(const csparse_matrix &to, const int64_t *starts, void *stream)
{
    return for_each(matrix_lines(&to) + 1, stream, [=] __device__(int64_t row) {
        index_set(to.offsets, to.offset_type, row, starts[row] + to.base);
    });
}

/* The longest row's length lies after the other `lengths` and their sum, to save an allocation. */
template <int LANES>
csparse_status multiply(csparse_matrix **out, const combination &c, device_array<int64_t> &lengths)
{
    void *stream = c.place.stream;
    const row_matrix left = lines_of(c.left), right = lines_of(c.right);
    int64_t nnz, *starts = lengths.data;
    int longest, *found = (int *)(starts + left.rows + 1);
    TRY(lengths.clear(stream));
    TRY(launch_blocks(count_kernel<LANES>, blocks_for(left.rows, THREADS / LANES), THREADS, 0,
                      stream, left, right, starts, found));
    TRY(device_read(&longest, found, stream));
    if (longest > ENTRIES_PER_LANE * LANES)
        return CSPARSE_OK;
    TRY(sum_those_before(lengths, stream));
    TRY(device_read(&nnz, starts + left.rows, stream));

    matrix_draft draft;
    TRY(draft.allocate(c.result, nnz, c.place));
    const csparse_matrix to = *draft.matrix;
    TRY(set_offsets(to, starts, stream));
    const int slots = slots_for(longest, LANES);
    const size_t table_bytes = slots * (sizeof(uint32_t) + type_size(to.value_type));
    int teams = THREADS / LANES;
    while (teams * table_bytes > SHARED_BYTES)
        teams /= 2;
    TRY(with_number(to.value_type, [&](auto zero) {
        return launch_blocks(multiply_kernel<decltype(zero), LANES>, blocks_for(left.rows, teams),
                             teams * LANES, teams * table_bytes, stream, left, right,
                             (const int64_t *)starts, to, slots);
    }));
    return draft.finish(out, stream);
}

} // namespace

csparse_status multiply_short_rows(csparse_matrix **out, const combination &c)
{
    const row_matrix right = lines_of(c.right);
    if (right.cols > INT32_MAX - WARP_LANES)
        return CSPARSE_OK;
    device_array<int64_t> lengths;
    TRY(lengths.allocate(matrix_lines(c.left) + 2));
    if (right.nnz / (2 * SMALL_TEAM) < right.rows)
        TRY(multiply<SMALL_TEAM>(out, c, lengths));
    return *out ? CSPARSE_OK : multiply<WARP_LANES>(out, c, lengths);
}
