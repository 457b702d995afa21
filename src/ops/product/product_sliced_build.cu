/* Making the sliced copy. */
#include "src/ops/product/product_sliced.cuh"

#include "src/base/scalar.h"
#include "src/ops/structure/key_sort.cuh"

namespace
{

/* One thread sums a whole row, so a long row would keep the device waiting. */
constexpr int64_t LONGEST_ROW = 1024;

struct slice_totals {
    unsigned long long padded, longest;
};

__device__ unsigned long long warp_max(unsigned long long x)
{
    for (int distance = 16; distance > 0; distance /= 2)
        x = max(x, __shfl_xor_sync(~0U, x, distance));
    return x;
}

__global__ void measure_kernel(row_matrix matrix, int64_t slices, int64_t *quads,
                               slice_totals *totals)
{
    slice_totals own = {};
    const int64_t stride = (int64_t)gridDim.x * blockDim.x;
    for (int64_t row = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; row < slices * SLICE_ROWS;
         row += stride) {
        const unsigned long long longest =
            warp_max(row < matrix.rows ? matrix.start(row + 1) - matrix.start(row) : 0);
        if (row % SLICE_ROWS == 0)
            quads[row / SLICE_ROWS] = divide_up((int64_t)longest, QUAD);
        own.padded += longest * SLICE_ROWS;
        own.longest = max(own.longest, longest);
    }
    if (threadIdx.x % SLICE_ROWS == 0) {
        atomicAdd(&totals->padded, own.padded);
        atomicMax(&totals->longest, own.longest);
    }
}

/* Calls store(quad, row, first entry, entries) for each quad of each row. A thread takes a row
 * and a warp a slice, as in the product, so that the stores are whole lines. */
template <typename Store>
csparse_status for_each_quad(const row_matrix &matrix, const int64_t *first_quad, void *stream,
                             Store store)
{
    return for_each(matrix.rows, stream, [=] __device__(int64_t row) {
        int64_t quad = first_quad[row / SLICE_ROWS];
        const int64_t end = matrix.start(row + 1);
        for (int64_t entry = matrix.start(row); entry < end; entry += QUAD)
            store(quad++, row, entry, (int)min_i64(QUAD, end - entry));
    });
}

/* Stores code(row, entry) for each entry, a quad at a time. */
template <typename Code, typename Encode>
struct store_codes {
    Code *out;
    Encode code;

    __device__ void operator()(int64_t quad, int64_t row, int64_t entry, int count) const
    {
        code_quad<Code> codes = {};
#pragma unroll
        for (int k = 0; k < QUAD; k++)
            if (k < count)
                codes.at[k] = (Code)code(row, entry + k);
        ((code_quad<Code> *)out)[quad * SLICE_ROWS + row % SLICE_ROWS] = codes;
    }
};

template <typename Code, typename Encode>
csparse_status fill_codes(uint8_t *out, const sliced_product &copy, const row_matrix &matrix,
                          void *stream, Encode code)
{
    return for_each_quad(matrix, copy.first_quad.data, stream,
                         store_codes<Code, Encode>{(Code *)out, code});
}

template <typename T>
struct store_values {
    T *out;
    row_matrix matrix;

    __device__ void operator()(int64_t quad, int64_t row, int64_t entry, int count) const
    {
        T own[QUAD];
#pragma unroll
        for (int k = 0; k < QUAD; k++)
            own[k] = matrix.value<T>(entry + min(k, count - 1));
#pragma unroll
        for (int k = 0; k < QUAD; k++)
            out[(quad * QUAD + k) * SLICE_ROWS + row % SLICE_ROWS] = own[k];
    }
};

csparse_status survey_indices(sliced_product &copy, const row_matrix &matrix, csparse_place place)
{
    unsigned distances;
    TRY(codebook_build(&distances, copy.index_book, matrix.rows, place.stream,
                       [=] __device__(int64_t row, codebook & book) {
                           const int64_t end = matrix.start(row + 1);
                           for (int64_t entry = matrix.start(row); entry < end; entry++)
                               book.add((uint64_t)(matrix.column(entry) - row));
                       }));
    const bool few = distances <= MOST_CODES;
    int64_t far_row = -1;
    if (!few)
        TRY(find_first(&far_row, matrix.rows, place, [=] __device__(int64_t row) {
            bool far = false;
            const int64_t end = matrix.start(row + 1);
            for (int64_t entry = matrix.start(row); entry < end; entry++)
                far |= (int16_t)(matrix.column(entry) - row) != matrix.column(entry) - row;
            return far;
        }));
    copy.index_bytes = few ? 1 : far_row < 0 ? 2 : 4;
    return CSPARSE_OK;
}

csparse_status fill_values(sliced_product &copy, const row_matrix &matrix, const value_codes &codes,
                           void *stream)
{
    const csparse_type type = codes.type;
    copy.coded_values = codes.width <= 1;
    const int64_t each = copy.coded_values ? 1 : (int64_t)type_size(type);
    TRY(copy.values.make_room(copy.quads * QUAD * SLICE_ROWS * each));
    const codebook *book = copy.coded_values ? codes.small.data : nullptr;
    const sliced_values now = {copy.values.data, book};
    sliced_values *current = copy.current.data;
    TRY(for_each(1, stream, [=] __device__(int64_t) { *current = now; }));
    if (book)
        return fill_codes<uint8_t>(copy.values.data, copy, matrix, stream,
                                   [=] __device__(int64_t, int64_t entry) {
                                       return book->code(value_key(matrix, type, entry));
                                   });
    return with_number(type, [&](auto zero) {
        using T = decltype(zero);
        return for_each_quad(matrix, copy.first_quad.data, stream,
                             store_values<T>{(T *)copy.values.data, matrix});
    });
}

} // namespace

csparse_status sliced_product::survey(bool *suits, const row_matrix &matrix, csparse_place place)
{
    *suits = false;
    if (matrix.nnz == 0 || max_i64(matrix.rows, matrix.cols) > INT32_MAX - SLICE_ROWS)
        return CSPARSE_OK;
    void *stream = place.stream;
    slices = divide_up(matrix.rows, SLICE_ROWS);
    /* The totals lie after the quads, to save an allocation. */
    TRY(first_quad.allocate_zeroed(slices + 1 + sizeof(slice_totals) / sizeof(int64_t), stream));
    int64_t *first = first_quad.data;
    slice_totals *totals = (slice_totals *)(first + slices + 1), found;
    TRY(launch_blocks(measure_kernel, min_i64(divide_up(matrix.rows, BLOCK_THREADS), 512),
                      BLOCK_THREADS, 0, stream, matrix, slices, first, totals));
    TRY(device_read(&found, totals, stream));
    padded = (int64_t)found.padded;
    longest = (int64_t)found.longest;
    if (longest > LONGEST_ROW || padded > 2 * matrix.nnz + SLICE_ROWS * longest)
        return CSPARSE_OK;

    TRY(sum_those_before(first_quad, stream));
    TRY(device_read(&quads, first + slices, stream));
    TRY(survey_indices(*this, matrix, place));
    *suits = true;
    return CSPARSE_OK;
}

double sliced_product::traffic(const value_codes &codes) const
{
    return (double)padded * (double)(index_bytes + (codes.width <= 1 ? 1 : type_size(codes.type)));
}

csparse_status sliced_product::build(const row_matrix &matrix, const value_codes &codes,
                                     void *stream)
{
    TRY(indices.allocate(quads * QUAD * SLICE_ROWS * index_bytes));
    TRY(current.allocate(1));
    const codebook *book = index_book.data;
    const auto distance = [=] __device__(int64_t row, int64_t entry) {
        return matrix.column(entry) - row;
    };
    const auto code = [=] __device__(int64_t row, int64_t entry) {
        return book->code((uint64_t)(matrix.column(entry) - row));
    };
    TRY(index_bytes == 1   ? fill_codes<uint8_t>(indices.data, *this, matrix, stream, code)
        : index_bytes == 2 ? fill_codes<int16_t>(indices.data, *this, matrix, stream, distance)
                           : fill_codes<int32_t>(indices.data, *this, matrix, stream, distance));
    return fill_values(*this, matrix, codes, stream);
}

csparse_status sliced_product::refresh(const row_matrix &matrix, const value_codes &codes,
                                       void *stream)
{
    return fill_values(*this, matrix, codes, stream);
}

int64_t sliced_product::bytes() const
{
    return first_quad.bytes() + indices.bytes() + values.bytes() + index_book.bytes() +
           current.bytes();
}
