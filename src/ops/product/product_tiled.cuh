/* A copy of a matrix in tiles of 256 consecutive entries, whatever the rows, and a warp to a tile.
 * So the work is even for any lengths of rows. A bit marks each row's last entry, and columns take
 * two bytes where a tile's lie close together. An empty row takes one slot, a "gap", as do the
 * slots that fill up the last tile. The order of the sums depends on the pattern alone. */
#ifndef CSPARSE_OPS_PRODUCT_PRODUCT_TILED_CUH
#define CSPARSE_OPS_PRODUCT_PRODUCT_TILED_CUH

#include "src/ops/product/cut_rows.cuh"
#include "src/ops/product/hot_columns.cuh"
#include "src/ops/product/value_codes.cuh"

constexpr int PER_LANE = 8, TILE_SLOTS = PER_LANE * WARP_LANES;

/* What one lane loads at once, for its consecutive slots. */
template <typename Code>
struct alignas(PER_LANE * sizeof(Code)) lane_codes {
    Code at[PER_LANE];
};

/* The column of a gap: all ones, in two bytes or in four. */
constexpr uint32_t NO_COLUMN = UINT32_MAX;

struct alignas(16) tile_header {
    int32_t first_row;
    int32_t gaps_before;
    uint32_t least_column; /* from which the others count */
    bool is_wide;          /* its columns have high halves */
    bool has_gaps;
    bool is_cut; /* its first row began in an earlier tile */
};

/* The product reads this from the device, so a captured graph follows a refresh that changes it. */
struct tiled_values {
    const void *data;     /* lane_codes, or values, with the lanes side by side */
    const uint64_t *keys; /* by code */
    size_t width;         /* as in value_codes */
};

struct tiled_product {
    int64_t tiles = 0, wide_tiles = 0;
    device_array<tile_header> headers;
    device_array<uint32_t> end_bits, gap_bits; /* one for each slot */
    device_array<lane_codes<uint16_t>> low_halves, high_halves;
    device_array<uint8_t> values;
    device_array<tiled_values> current;
    cut_rows cuts;
    hot_columns hot;
    int processors = 0, shared_columns = 0;

    /* Where most rows are empty, the copy would be mostly gaps. */
    static bool suits(const row_matrix &matrix)
    {
        return matrix.nnz > matrix.rows / 2 && max_i64(matrix.rows, matrix.cols) < INT32_MAX;
    }

    /* The least bytes that a product would read for the entries. */
    static double traffic(const row_matrix &matrix, const value_codes &codes)
    {
        return (double)matrix.nnz * (double)(sizeof(uint16_t) + codes.width);
    }

    csparse_status build(const row_matrix &matrix, const value_codes &codes, csparse_place place);
    csparse_status refresh(const row_matrix &matrix, const value_codes &codes, void *stream);
    csparse_status fit_to_device(csparse_type type, int device);
    csparse_status run(const product_call &call) const;
    int64_t bytes() const;
};

#endif
