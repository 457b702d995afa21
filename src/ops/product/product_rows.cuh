/* The product that takes any row_matrix as it is, with a vector or a block of either order. A
 * thread block brings a piece of the matrix into shared memory, and then uses it for every column.
 * Pieces are equal in entries plus rows. The sums have a fixed order. */
#ifndef CSPARSE_OPS_PRODUCT_PRODUCT_ROWS_CUH
#define CSPARSE_OPS_PRODUCT_PRODUCT_ROWS_CUH

#include "src/ops/product/cut_rows.cuh"

struct piece_start {
    int64_t row, entry;
    bool is_cut; /* some of the row's entries come before this one */
};

struct rows_product {
    device_array<piece_start> starts; /* [pieces + 1] */
    cut_rows cuts;                    /* empty if no row is cut */
    int panel = 0;                    /* the columns of a thread block */
    int64_t launch_columns = 0;
    device_array<uint8_t> turned_x; /* so many columns of x by rows, if that is worth making */

    csparse_status prepare(const row_matrix &matrix, csparse_dense x, bool may_copy,
                           csparse_place place);
    csparse_status run(const row_matrix &matrix, const product_call &call) const;

    int64_t bytes() const
    {
        return starts.bytes() + cuts.bytes() + turned_x.bytes();
    }
};

#endif
