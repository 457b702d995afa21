/* A copy of a matrix in slices of 32 rows, one to a warp and a row to a thread. A slice is stored
 * column by column, so a warp's loads are whole lines, and on a mesh its reads of x are too.
 * Columns and values shrink to one byte where they can, since the product is bound by the bytes it
 * reads. Each row is summed in its stored order. */
#ifndef CSPARSE_OPS_PRODUCT_PRODUCT_SLICED_CUH
#define CSPARSE_OPS_PRODUCT_PRODUCT_SLICED_CUH

#include "src/ops/product/product_device.cuh"
#include "src/ops/product/value_codes.cuh"

constexpr int SLICE_ROWS = 32;

/* A thread loads the indices of this many entries at once: a "quad". */
constexpr int QUAD = 4;

template <typename Code>
struct alignas(QUAD * sizeof(Code)) code_quad {
    Code at[QUAD];
};

/* The product reads this from the device, so a captured graph follows a refresh that changes it. */
struct sliced_values {
    const void *data; /* codes by quad, or values by entry */
    const codebook *book;
};

struct sliced_product {
    /* Entries are stored as column - row: in 1 byte as a code, or in 2 or 4 as it is. */
    int index_bytes = 0;
    bool coded_values = false;
    int64_t slices = 0, quads = 0; /* of 32 lanes each */
    int64_t padded = 0; /* the entries, if each row were as long as its slice's longest */
    int64_t longest = 0;

    device_array<int64_t> first_quad; /* [slices + 1] */
    device_array<uint8_t> indices, values;
    device_array<codebook> index_book;
    device_array<sliced_values> current;

    /* Finds the shape that the copy would have, and whether one is possible and not wasteful. */
    csparse_status survey(bool *suits, const row_matrix &matrix, csparse_place place);

    /* The bytes that a product would read for the entries. */
    double traffic(const value_codes &codes) const;

    csparse_status build(const row_matrix &matrix, const value_codes &codes, void *stream);
    csparse_status refresh(const row_matrix &matrix, const value_codes &codes, void *stream);
    csparse_status run(const row_matrix &matrix, const product_call &call) const;
    int64_t bytes() const;
};

#endif
