#include "src/ops/product/value_codes.cuh"

namespace
{

/* With fewer, the table is a large part of what a product reads. */
constexpr int64_t ENTRIES_PER_LONG_CODE = 8;

__global__ void long_codebook_kernel(long_codebook *book, row_matrix matrix, csparse_type type)
{
    const int64_t stride = (int64_t)gridDim.x * blockDim.x;
    for (int64_t entry = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; entry < matrix.nnz;
         entry += stride) {
        const uint64_t key = value_key(matrix, type, entry);
        if (book->has(key))
            continue;
        if (book->full())
            return;
        book->add(key);
    }
}

} // namespace

csparse_status value_codes::survey(const row_matrix &matrix, void *stream)
{
    width = type_size(type);
    if (width > sizeof(uint64_t))
        return CSPARSE_OK;
    unsigned count;
    TRY(codebook_build(&count, small, matrix.nnz, stream,
                       [=, number = type] __device__(int64_t entry, codebook & book) {
                           book.add(value_key(matrix, number, entry));
                       }));
    if (count <= MOST_CODES) {
        width = count > 1;
        return CSPARSE_OK;
    }
    TRY(large.make_room(1));
    TRY(large.clear(stream));
    TRY(launch_blocks(long_codebook_kernel, min_i64(divide_up(matrix.nnz, BLOCK_THREADS), 1024),
                      BLOCK_THREADS, 0, stream, large.data, matrix, type));
    TRY(device_read(&count, &large.data->count, stream));
    if (count <= MOST_LONG_CODES && count * ENTRIES_PER_LONG_CODE <= matrix.nnz)
        width = 2;
    return CSPARSE_OK;
}
