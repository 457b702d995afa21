/* The columns that hold most of a graph's entries. They lie all over x, so each takes a whole line
 * of the caches. A product first copies those elements of x side by side, the most used first. */
#ifndef CSPARSE_OPS_PRODUCT_HOT_COLUMNS_CUH
#define CSPARSE_OPS_PRODUCT_HOT_COLUMNS_CUH

#include "src/ops/product/product_device.cuh"

struct hot_columns {
    device_array<uint32_t> columns;
    device_array<uint8_t> x; /* the copy */

    /* Gives each column a new number: its place in the copy, or else its own plus count(). Leaves
     * everything empty if no columns stand out. */
    csparse_status choose(device_array<uint32_t> &numbers, const row_matrix &matrix,
                          csparse_type type, void *stream);
    csparse_status gather(const product_call &call) const;

    int64_t count() const
    {
        return columns.count;
    }

    int64_t bytes() const
    {
        return columns.bytes() + x.bytes();
    }
};

#endif
