/* Codes for the values of a matrix that has few distinct ones. A product is bound by the bytes that
 * it reads, so a plan's copy of the matrix holds the codes. */
#ifndef CSPARSE_OPS_PRODUCT_VALUE_CODES_CUH
#define CSPARSE_OPS_PRODUCT_VALUE_CODES_CUH

#include "src/ops/common/row_matrix.cuh"
#include "src/ops/product/codebook.cuh"

/* A larger table would not stay in the L1 cache, and looking up would cost more than it saves. */
constexpr int MOST_LONG_CODES = 1 << 13;
using long_codebook = codebook_of<MOST_LONG_CODES>;

struct value_codes {
    csparse_type type; /* that the product computes in */
    size_t width;      /* of a value in a copy: 0 if all are equal, 1 or 2 as a code, or its size */
    device_array<codebook> small; /* for a width of 0 or 1 */
    device_array<long_codebook> large;

    /* A book keeps its address when this is called again. */
    csparse_status survey(const row_matrix &matrix, void *stream);

    int64_t bytes() const
    {
        return small.bytes() + large.bytes();
    }
};

/* The bits of a value, as a `type` of up to 8 bytes. */
static __device__ inline uint64_t value_key(const row_matrix &matrix, csparse_type type,
                                            int64_t entry)
{
    if (type == CSPARSE_F64)
        return (uint64_t)__double_as_longlong(matrix.value<double>(entry));
    if (type == CSPARSE_F32)
        return __float_as_uint(matrix.value<float>(entry));
    const c64 value = matrix.value<c64>(entry);
    return __float_as_uint(value.re) | (uint64_t)__float_as_uint(value.im) << 32;
}

#endif
