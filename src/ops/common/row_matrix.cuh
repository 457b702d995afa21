/* A matrix's lines as a kernel reads them: as rows, with everything counted from 0. */
#ifndef CSPARSE_OPS_COMMON_ROW_MATRIX_CUH
#define CSPARSE_OPS_COMMON_ROW_MATRIX_CUH

#include "src/base/scalar.h"
#include "src/matrix/each_entry.cuh"
#include "src/ops/common/number.cuh"

/* Its indices may be unsorted and may repeat. */
struct row_matrix {
    int64_t rows, cols, nnz;
    const void *offsets, *indices, *values;
    csparse_type offset_type, index_type, value_type;
    int base;

    __device__ int64_t start(int64_t row) const
    {
        return index_at(offsets, offset_type, row) - base;
    }

    __device__ int64_t column(int64_t entry) const
    {
        return index_at(indices, index_type, entry) - base;
    }

    /* T is the matrix's own type, or else a real one, to which the value is cast. */
    template <typename T>
    __device__ T value(int64_t entry) const
    {
        if constexpr (std::is_floating_point_v<T>)
            if (value_type != TYPE_OF<T>)
                return (T)scalar_real_for(scalar_at(values, value_type, entry), TYPE_OF<T>);
        return ((const T *)values)[entry];
    }
};

static inline row_matrix lines_of(const csparse_matrix *m)
{
    const bool csr = m->layout == CSPARSE_CSR;
    return {csr ? m->rows : m->cols,
            csr ? m->cols : m->rows,
            m->nnz,
            m->offsets,
            m->indices,
            m->values,
            m->offset_type,
            m->index_type,
            m->value_type,
            m->base};
}

#endif
