/* Rows that are cut in two or more, when a matrix is dealt out in pieces of equal size. Each piece
 * leaves its parts of their sums here, and a second kernel adds them up in a fixed order. */
#ifndef CSPARSE_OPS_PRODUCT_CUT_ROWS_CUH
#define CSPARSE_OPS_PRODUCT_CUT_ROWS_CUH

#include "src/ops/product/product_device.cuh"

/* The row that ends in a piece, and has parts in this many pieces before it. 0 means none does. */
struct cut_row {
    int64_t row, pieces_before;
};

template <typename T>
struct cut_sums {
    T *data;
    int columns;

    /* Of the row that began before the piece and ends in it. */
    __device__ T &head(int64_t piece, int column = 0) const
    {
        return data[2 * piece * columns + column];
    }

    /* Of the row that goes on past the piece. */
    __device__ T &tail(int64_t piece, int column = 0) const
    {
        return data[(2 * piece + 1) * columns + column];
    }
};

struct cut_rows {
    device_array<cut_row> of_piece;
    device_array<uint8_t> sums;

    csparse_status allocate_sums(csparse_type type, int64_t columns)
    {
        return sums.allocate(2 * of_piece.count * columns * (int64_t)type_size(type));
    }

    /* Finishes those rows of y. */
    csparse_status join(const product_call &call) const;

    int64_t bytes() const
    {
        return of_piece.bytes() + sums.bytes();
    }
};

#endif
