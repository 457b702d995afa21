#include "src/ops/product/product_rows.cuh"

#include "src/ops/product/by_rows.cuh"

namespace
{

/* The entries plus rows of a piece. */
constexpr int PIECE = 1024;

/* A row up to this long is never cut, and one thread sums it. Several lanes share a longer one. */
constexpr int SHORT_ROW = 64;

/* The columns of a thread block: a panel. It is narrow where x is a copy, or pieces are too few to
 * fill a device. */
constexpr int WIDE_PANEL = 128, NARROW_PANEL = TURNED_TOGETHER;
constexpr int64_t MANY_PIECES = 2048;

/* A launch takes as many panels as keep the copy of x and the sums of cut rows within this. */
constexpr int64_t LAUNCH_BYTES = 16 << 20;

/* A copy of x by rows pays if its rows are used this often. */
constexpr int64_t USES_TO_TURN = 8;

constexpr int PACK_BYTES = 16;

/* Neighbours in a row of x or y, which move in one instruction. */
template <typename T, int WIDTH>
struct alignas(WIDTH > 1 ? PACK_BYTES : alignof(T)) pack {
    T at[WIDTH];
};

template <typename T>
__host__ __device__ bool is_packed(const T *data, int64_t step, int64_t next)
{
    return next == 1 && (uintptr_t)data % PACK_BYTES == 0 && step * sizeof(T) % PACK_BYTES == 0;
}

/* Threads read at distances of a row's length, which is often a power of two. */
__host__ __device__ constexpr int spread(int k)
{
    return k + (k >> 5);
}

/* A thread's work is one row in one group of columns. A group is PACKS packs of WIDTH columns,
 * taken from all over the panel, so that neighbouring groups read neighbouring packs. With no packs
 * x is a vector, and the piece holds the terms of the sums. */
template <typename T, int WIDTH, int PACKS>
struct piece {
    static constexpr int MOST = PIECE + SHORT_ROW + 1, SUMS = PACKS ? PACKS : 1;
    using sums = pack<T, WIDTH>[SUMS];

    struct memory {
        T values[spread(MOST)];
        uint32_t columns[PACKS ? spread(MOST) : 1];
        uint16_t bounds[MOST + 1], long_rows[MOST / SHORT_ROW];
        int long_count;
    };

    memory &own;
    const operands<T> &v;
    cut_sums<T> cuts;
    unsigned number;
    piece_start from;
    int ending; /* the rows that end here; one more may go on */
    int packs, groups;

    /* With the types known, a thread has all of a batch's loads under way at once. */
    template <int BATCH, typename Column, typename Value>
    __device__ void load_entries(int entries, Column column_at, Value value_at) const
    {
#pragma unroll 1
        for (int first = threadIdx.x; first < entries; first += BATCH * blockDim.x) {
            decltype(column_at(0)) columns[BATCH];
            T values[BATCH];
#pragma unroll
            for (int b = 0; b < BATCH; b++) {
                const int k = min(first + b * (int)blockDim.x, entries - 1);
                columns[b] = column_at(k);
                values[b] = value_at(k);
            }
#pragma unroll
            for (int b = 0; b < BATCH && !PACKS; b++)
                values[b] = values[b] * v.x[columns[b] * v.x_step];
#pragma unroll
            for (int b = 0; b < BATCH; b++) {
                const int k = first + b * blockDim.x;
                if (k < entries)
                    own.values[spread(k)] = values[b];
                if (k < entries && PACKS)
                    own.columns[spread(k)] = (uint32_t)columns[b];
            }
        }
    }

    __device__ void load(const row_matrix &matrix, int entries, int rows) const
    {
        if (threadIdx.x == 0)
            own.long_count = 0;
        const int64_t first = from.entry;
        const auto any_column = [&](int k) { return matrix.column(first + k); };
        const auto own_value = [&](int k) { return ((const T *)matrix.values)[first + k]; };
        if (matrix.value_type != TYPE_OF<T>)
            load_entries<1>(entries, any_column, [&](int k) { return matrix.value<T>(first + k); });
        else if (matrix.index_type == CSPARSE_I64)
            load_entries<4>(entries, any_column, own_value);
        else
            load_entries<4>(
                entries,
                [&](int k) {
                    return __ldcs((const int32_t *)matrix.indices + first + k) - matrix.base;
                },
                own_value);
        for (int row = threadIdx.x; row <= rows; row += blockDim.x)
            own.bounds[row] =
                (uint16_t)max_i64(0, min_i64(matrix.start(from.row + row) - from.entry, entries));
    }

    __device__ void add_entries(sums &out, int group, int first, int end, int step) const
    {
        const T *x[SUMS];
#pragma unroll
        for (int p = 0; p < SUMS; p++)
            x[p] = v.x + min(group + p * groups, packs - 1) * WIDTH * v.x_next;
#pragma unroll 4
        for (int k = first; k < end; k += step) {
            const T value = own.values[spread(k)];
            if (!PACKS)
                out[0].at[0] = out[0].at[0] + value;
#pragma unroll
            for (int p = 0; p < PACKS; p++) {
                const auto in = *(const pack<T, WIDTH> *)(x[p] + (uint64_t)own.columns[spread(k)] *
                                                                     (uint32_t)v.x_step);
#pragma unroll
                for (int w = 0; w < WIDTH; w++)
                    out[p].at[w] = multiply_add(value, in.at[w], out[p].at[w]);
            }
        }
    }

    __device__ void store(const sums &found, int row, int group) const
    {
        const bool goes_on = row == ending, is_part = goes_on || (row == 0 && from.is_cut);
#pragma unroll
        for (int p = 0; p < SUMS; p++) {
            const int column = (group + p * groups) * WIDTH;
            if (group >= groups || column >= v.columns)
                return;
            if (is_part) {
#pragma unroll
                for (int w = 0; w < WIDTH; w++)
                    (goes_on ? cuts.tail(number, column + w) : cuts.head(number, column + w)) =
                        found[p].at[w];
                continue;
            }
            if (WIDTH == 1 || !is_packed(v.y, v.y_step, v.y_next)) {
#pragma unroll
                for (int w = 0; w < WIDTH; w++)
                    v.finish(from.row + row, found[p].at[w], column + w);
                continue;
            }
            auto *y = (pack<T, WIDTH> *)(v.y + (from.row + row) * v.y_step + column * v.y_next);
            pack<T, WIDTH> out = {};
            if (!is_zero(v.beta))
                out = *y;
#pragma unroll
            for (int w = 0; w < WIDTH; w++)
                out.at[w] = v.result(found[p].at[w], out.at[w]);
            *y = out;
        }
    }

    /* Neighbouring threads take what is side by side in x. Lists the long rows. */
    __device__ void sum_short_rows(int rows) const
    {
        const bool by_rows = v.x_next == 1;
        const unsigned across = by_rows ? groups : rows;
        for (unsigned item = threadIdx.x; item < (unsigned)(rows * groups); item += blockDim.x) {
            const int slow = PACKS ? item / across : 0, fast = item - slow * across;
            const int row = PACKS && by_rows ? slow : fast, group = PACKS && by_rows ? fast : slow;
            const int first = own.bounds[row], end = own.bounds[row + 1];
            if (end - first <= SHORT_ROW) {
                sums found = {};
                add_entries(found, group, first, end, 1);
                store(found, row, group);
            } else if (group == 0) {
                own.long_rows[atomicAdd(&own.long_count, 1)] = (uint16_t)row;
            }
        }
    }

    /* A warp takes a few groups of one row, and deals out the row's entries among its other lanes.
     * How it does must not depend on WIDTH, which follows the data's alignment. */
    __device__ void sum_long_rows() const
    {
        const int lane = threadIdx.x % WARP_LANES;
        for (int i = 0, task = threadIdx.x / WARP_LANES; i < own.long_count; i++) {
            const int row = own.long_rows[i], first = own.bounds[row], end = own.bounds[row + 1];
            const int shift = !PACKS || v.x_next != 1               ? 0
                              : v.columns <= 4                      ? 1
                              : v.columns <= 8 || end - first > 512 ? 2
                                                                    : 3;
            const int together = 1 << shift, tasks = (groups + together - 1) >> shift;
            for (; task < tasks; task += blockDim.x / WARP_LANES) {
                const int group = task * together + (lane & (together - 1));
                sums found = {};
                add_entries(found, group, first + (lane >> shift), end, WARP_LANES >> shift);
                for (int distance = WARP_LANES / 2; distance >= together; distance /= 2)
#pragma unroll
                    for (int s = 0; s < SUMS * WIDTH; s++) {
                        T &sum = found[s / WIDTH].at[s % WIDTH];
                        sum = sum + shuffle(sum, lane ^ distance);
                    }
                if (lane < together)
                    store(found, row, group);
            }
            task -= tasks;
        }
    }
};

template <typename T, int WIDTH, int PACKS>
__global__ void __launch_bounds__(BLOCK_THREADS)
    rows_kernel(row_matrix matrix, const piece_start *starts, unsigned pieces, int panel,
                cut_sums<T> cuts, operands<T> v)
{
    using work = piece<T, WIDTH, PACKS>;
    __shared__ typename work::memory own;
    const unsigned number = PACKS ? blockIdx.x % pieces : blockIdx.x;
    const int first_column = PACKS ? (int)(blockIdx.x / pieces) * panel : 0;
    v.x += first_column * v.x_next;
    v.y += first_column * v.y_next;
    v.columns = min(v.columns - first_column, panel);
    cuts.data += first_column;
    const piece_start from = starts[number], to = starts[number + 1];
    const int ending = (int)(to.row - from.row), rows = ending + to.is_cut;
    const int packs = PACKS ? v.columns / WIDTH : 1;
    const work p = {own,  v,      cuts,  number,
                    from, ending, packs, (packs + work::SUMS - 1) / work::SUMS};
    p.load(matrix, (int)(to.entry - from.entry), rows);
    __syncthreads();
    p.sum_short_rows(rows);
    __syncthreads();
    p.sum_long_rows();
}

template <typename T>
csparse_status launch_rows(const rows_product &plan, const row_matrix &matrix,
                           const product_call &call)
{
    constexpr int WIDTH = PACK_BYTES / sizeof(T);
    const operands<T> v(call);
    const bool packs = v.columns % WIDTH == 0 && is_packed(v.x, v.x_step, v.x_next);
    const auto kernel = v.columns == 1                     ? rows_kernel<T, 1, 0>
                        : packs                            ? rows_kernel<T, WIDTH, 1>
                        : v.columns >= 16 && v.x_next != 1 ? rows_kernel<T, 1, 4>
                                                           : rows_kernel<T, 1, 2>;
    /* Smaller blocks keep more pieces under way, but share less of x. */
    const bool is_wide = packs && min_i64(v.columns, plan.panel) * sizeof(T) >= 512;
    const int64_t pieces = plan.starts.count - 1;
    return launch_blocks(kernel, pieces * divide_up(v.columns, plan.panel),
                         is_wide ? BLOCK_THREADS : BLOCK_THREADS / 2, 0, call.stream, matrix,
                         (const piece_start *)plan.starts.data, (unsigned)pieces, plan.panel,
                         cut_sums<T>{(T *)plan.cuts.sums.data, v.columns}, v);
}

csparse_dense some_columns(csparse_dense view, int64_t first, int64_t count)
{
    view.data = (char *)view.data + first * column_step(view) * (int64_t)type_size(view.type);
    view.cols = count;
    return view;
}

} // namespace

csparse_status rows_product::prepare(const row_matrix &matrix, csparse_dense x, bool may_copy,
                                     csparse_place place)
{
    const int64_t pieces = divide_up(matrix.nnz + matrix.rows, PIECE);
    const int64_t size = (int64_t)type_size(x.type);
    /* The kernel for blocks finds a row of x with 32-bit factors. */
    const bool by_vectors = x.cols == 1 || max_i64(x.rows, row_step(x)) > UINT32_MAX;
    const bool turns = may_copy && !by_vectors && x.order == CSPARSE_COLUMN_MAJOR && x.rows > 0 &&
                       x.rows <= matrix.nnz / USES_TO_TURN;
    panel = turns || pieces < MANY_PIECES ? NARROW_PANEL : WIDE_PANEL;
    const int64_t panel_bytes = (2 * pieces + (turns ? x.rows : 0)) * panel * size;
    launch_columns =
        by_vectors ? 1 : min_i64(x.cols, max_i64(1, LAUNCH_BYTES / panel_bytes) * panel);
    turned_x.release();
    if (turns)
        TRY(turned_x.allocate(x.rows * launch_columns * size));
    TRY(starts.allocate(pieces + 1));
    piece_start *start = starts.data;
    /* Making the starts also tells whether any row is cut. */
    int64_t first_cut;
    TRY(find_first(&first_cut, pieces + 1, place, [=] __device__(int64_t p) {
        const auto position = [&](int64_t row) { return matrix.start(row) + row; };
        const int64_t row = last_line_from(p * PIECE, 0, matrix.rows, position);
        const bool is_long =
            row < matrix.rows && matrix.start(row + 1) - matrix.start(row) > SHORT_ROW;
        const int64_t before = is_long ? p * PIECE - position(row) : 0;
        start[p] = {row, matrix.start(row) + before, before > 0};
        return before > 0;
    }));
    if (first_cut < 0)
        return CSPARSE_OK;
    TRY(cuts.of_piece.allocate(pieces));
    TRY(cuts.allocate_sums(x.type, launch_columns));
    return for_each(pieces, place.stream, [=, cut = cuts.of_piece.data] __device__(int64_t p) {
        const int64_t row = start[p].row;
        const bool ends_here = start[p].is_cut && start[p + 1].row > row;
        cut[p] = {row, ends_here ? p - (matrix.start(row) + row) / PIECE : 0};
    });
}

csparse_status rows_product::run(const row_matrix &matrix, const product_call &call) const
{
    for (int64_t first = 0; first < call.x.cols; first += launch_columns) {
        const int64_t columns = min_i64(launch_columns, call.x.cols - first);
        product_call part = call;
        part.x = some_columns(call.x, first, columns);
        part.y = some_columns(call.y, first, columns);
        if (turned_x.data) {
            const csparse_dense x = part.x;
            part.x =
                csparse_block(x.type, turned_x.data, x.rows, columns, CSPARSE_ROW_MAJOR, x.place);
            TRY(copy_by_rows(part.x, x, call.stream));
        }
        TRY(with_number(call.x.type, [&](auto zero) {
            return launch_rows<decltype(zero)>(*this, matrix, part);
        }));
        TRY(cuts.join(part));
    }
    return CSPARSE_OK;
}
