/* Making the tiled copy. */
#include "src/ops/product/product_tiled.cuh"

#include "src/ops/structure/key_sort.cuh"

namespace
{

constexpr int TILE_WORDS = TILE_SLOTS / 32;

/* The entries of one lane's slots; -1 for a gap. */
using lane_entries = int64_t[PER_LANE];

template <typename Body>
__global__ void lanes_kernel(int64_t tiles, const tile_header *headers, const uint32_t *gap_bits,
                             int64_t nnz, Body body)
{
    const int64_t tile = ((int64_t)blockIdx.x * blockDim.x + threadIdx.x) / WARP_LANES;
    const int lane = threadIdx.x % WARP_LANES;
    if (tile >= tiles)
        return;
    lane_entries entries;
    int64_t next = tile * TILE_SLOTS - headers[tile].gaps_before;
    const uint32_t *words = gap_bits + tile * TILE_WORDS;
    const int first = lane * PER_LANE;
    for (int word = 0; word < first / 32; word++)
        next += __popc(~words[word]);
    const uint32_t taken = ~words[first / 32];
    next += __popc(taken & ((1U << first % 32) - 1));
#pragma unroll
    for (int j = 0; j < PER_LANE; j++)
        entries[j] = (taken >> (first % 32 + j) & 1) && next < nnz ? next++ : -1;
    body(tile, lane, entries);
}

/* Calls body(tile, lane, entries) in every lane of a warp for each tile. */
template <typename Body>
csparse_status for_each_lane(const tiled_product &copy, int64_t nnz, void *stream, Body body)
{
    return launch_blocks(lanes_kernel<Body>, divide_up(copy.tiles * WARP_LANES, BLOCK_THREADS),
                         BLOCK_THREADS, 0, stream, copy.tiles,
                         (const tile_header *)copy.headers.data,
                         (const uint32_t *)copy.gap_bits.data, nnz, body);
}

/* Gives each row its slots. */
csparse_status lay_out(tiled_product &copy, const row_matrix &matrix, void *stream)
{
    device_array<int64_t> gaps_before;
    TRY(gaps_before.allocate(matrix.rows + 1));
    int64_t all_gaps, *gaps = gaps_before.data;
    TRY(for_each(matrix.rows + 1, stream, [=] __device__(int64_t row) {
        gaps[row] = row < matrix.rows && matrix.start(row + 1) == matrix.start(row);
    }));
    TRY(sum_those_before(gaps_before, stream));
    TRY(device_read(&all_gaps, gaps + matrix.rows, stream));
    const int64_t tiles = copy.tiles = divide_up(matrix.nnz + all_gaps, TILE_SLOTS);

    TRY(copy.end_bits.allocate_zeroed(tiles * TILE_WORDS, stream));
    TRY(copy.gap_bits.allocate_zeroed(tiles * TILE_WORDS, stream));
    uint32_t *end_bits = copy.end_bits.data, *gap_bits = copy.gap_bits.data;
    TRY(for_each(matrix.rows, stream, [=] __device__(int64_t row) {
        const int64_t last = matrix.start(row + 1) + gaps[row + 1] - 1;
        atomicOr(&end_bits[last / 32], 1U << last % 32);
        if (gaps[row + 1] > gaps[row])
            atomicOr(&gap_bits[last / 32], 1U << last % 32);
    }));

    TRY(copy.headers.allocate(tiles));
    TRY(copy.cuts.of_piece.allocate(tiles));
    tile_header *headers = copy.headers.data;
    cut_row *cuts = copy.cuts.of_piece.data;
    return for_each(tiles, stream, [=] __device__(int64_t tile) {
        const auto first_slot = [&](int64_t row) { return matrix.start(row) + gaps[row]; };
        const int64_t row = last_line_from(tile * TILE_SLOTS, 0, matrix.rows - 1, first_slot);
        const int64_t tiles_before = tile - first_slot(row) / TILE_SLOTS;
        headers[tile] = {(int32_t)row, (int32_t)gaps[row], 0, false, false, tiles_before > 0};
        cuts[tile] = {row, first_slot(row + 1) <= (tile + 1) * TILE_SLOTS ? tiles_before : 0};
    });
}

/* Counts the wide tiles, and stores their high halves if there is room for them. */
struct store_columns {
    row_matrix matrix;
    const uint32_t *numbers; /* NULL if columns keep their own */
    tile_header *headers;
    lane_codes<uint16_t> *low_halves, *high_halves;
    unsigned long long *wide_tiles;

    __device__ void operator()(int64_t tile, int lane, const lane_entries &entries) const
    {
        uint32_t columns[PER_LANE], least = NO_COLUMN, most = 0;
        bool has_gaps = false;
#pragma unroll
        for (int j = 0; j < PER_LANE; j++) {
            columns[j] = NO_COLUMN;
            has_gaps |= entries[j] < 0;
            if (entries[j] < 0)
                continue;
            const int64_t column = matrix.column(entries[j]);
            columns[j] = numbers ? numbers[column] : (uint32_t)column;
            least = min(least, columns[j]);
            most = max(most, columns[j]);
        }
        for (int distance = WARP_LANES / 2; distance > 0; distance /= 2) {
            least = min(least, shuffle(least, lane ^ distance));
            most = max(most, shuffle(most, lane ^ distance));
        }
        const bool is_wide = most > least && most - least >= (uint16_t)NO_COLUMN;
        lane_codes<uint16_t> low, high;
#pragma unroll
        for (int j = 0; j < PER_LANE; j++) {
            const uint32_t stored = columns[j] == NO_COLUMN ? NO_COLUMN : columns[j] - least;
            low.at[j] = (uint16_t)stored;
            high.at[j] = (uint16_t)(stored >> 16);
        }
        low_halves[tile * WARP_LANES + lane] = low;
        if (is_wide && high_halves)
            high_halves[tile * WARP_LANES + lane] = high;
        has_gaps = __any_sync(~0U, has_gaps);
        if (lane > 0)
            return;
        headers[tile].least_column = least;
        headers[tile].is_wide = is_wide;
        headers[tile].has_gaps = has_gaps;
        if (is_wide && !high_halves)
            atomicAdd(wide_tiles, 1ULL);
    }
};

csparse_status fill_columns(tiled_product &copy, const row_matrix &matrix, csparse_type type,
                            csparse_place place)
{
    void *stream = place.stream;
    device_array<unsigned long long> count;
    TRY(count.allocate_zeroed(1, stream));
    TRY(copy.low_halves.allocate(copy.tiles * WARP_LANES));
    store_columns store = {matrix,  nullptr,   copy.headers.data, copy.low_halves.data,
                           nullptr, count.data};
    TRY(for_each_lane(copy, matrix.nnz, stream, store));
    TRY(device_read(&copy.wide_tiles, (const int64_t *)count.data, stream));
    if (copy.wide_tiles == 0)
        return CSPARSE_OK;

    device_array<uint32_t> numbers;
    if (copy.wide_tiles > copy.tiles / 2)
        TRY(copy.hot.choose(numbers, matrix, type, stream));
    TRY(copy.high_halves.allocate(copy.tiles * WARP_LANES));
    store.numbers = numbers.data;
    store.high_halves = copy.high_halves.data;
    return for_each_lane(copy, matrix.nnz, stream, store);
}

template <typename Code, typename Book>
struct store_codes {
    row_matrix matrix;
    csparse_type type;
    const Book *book;
    void *out;

    __device__ void operator()(int64_t tile, int lane, const lane_entries &entries) const
    {
        lane_codes<Code> codes;
#pragma unroll
        for (int j = 0; j < PER_LANE; j++)
            codes.at[j] =
                entries[j] < 0 ? 0 : (Code)book->code(value_key(matrix, type, entries[j]));
        ((lane_codes<Code> *)out)[tile * WARP_LANES + lane] = codes;
    }
};

template <typename T>
struct store_values {
    row_matrix matrix;
    T *out;

    __device__ void operator()(int64_t tile, int lane, const lane_entries &entries) const
    {
#pragma unroll
        for (int j = 0; j < PER_LANE; j++)
            out[tile * TILE_SLOTS + j * WARP_LANES + lane] =
                entries[j] < 0 ? T{} : matrix.value<T>(entries[j]);
    }
};

} // namespace

csparse_status tiled_product::build(const row_matrix &matrix, const value_codes &codes,
                                    csparse_place place)
{
    TRY(lay_out(*this, matrix, place.stream));
    TRY(fill_columns(*this, matrix, codes.type, place));
    TRY(cuts.allocate_sums(codes.type, 1));
    TRY(current.allocate(1));
    TRY(fit_to_device(codes.type, place.device));
    return refresh(matrix, codes, place.stream);
}

csparse_status tiled_product::refresh(const row_matrix &matrix, const value_codes &codes,
                                      void *stream)
{
    TRY(values.make_room(tiles * TILE_SLOTS * (int64_t)codes.width));
    const uint64_t *keys = codes.width == 2   ? codes.large.data->keys
                           : codes.width <= 1 ? codes.small.data->keys
                                              : nullptr;
    const tiled_values now = {values.data, keys, codes.width};
    TRY(for_each(1, stream, [=, to = current.data] __device__(int64_t) { *to = now; }));
    if (codes.width == 0)
        return CSPARSE_OK;
    if (codes.width == 1)
        return for_each_lane(
            *this, matrix.nnz, stream,
            store_codes<uint8_t, codebook>{matrix, codes.type, codes.small.data, values.data});
    if (codes.width == 2)
        return for_each_lane(*this, matrix.nnz, stream,
                             store_codes<uint16_t, long_codebook>{matrix, codes.type,
                                                                  codes.large.data, values.data});
    return with_number(codes.type, [&](auto zero) {
        using T = decltype(zero);
        return for_each_lane(*this, matrix.nnz, stream, store_values<T>{matrix, (T *)values.data});
    });
}

int64_t tiled_product::bytes() const
{
    return headers.bytes() + end_bits.bytes() + gap_bits.bytes() + low_halves.bytes() +
           high_halves.bytes() + values.bytes() + current.bytes() + cuts.bytes() + hot.bytes();
}
