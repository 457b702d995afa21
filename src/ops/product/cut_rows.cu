#include "src/ops/product/cut_rows.cuh"

namespace
{

/* A row with more parts gets the help of its whole warp. */
constexpr int64_t FEW_PARTS = 8;

template <typename T>
__global__ void join_kernel(const cut_row *cuts, int64_t pieces, cut_sums<T> sums, operands<T> v)
{
    const int64_t item = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    const int64_t piece = v.columns == 1 ? item : item / v.columns;
    const int column = (int)(item - piece * v.columns), lane = threadIdx.x % WARP_LANES;
    const cut_row cut = piece < pieces ? cuts[piece] : cut_row{};
    const int64_t first = piece - cut.pieces_before;
    T sum{};
    if (cut.pieces_before <= FEW_PARTS)
        for (int64_t part = first; part < piece; part++)
            sum = sum + sums.tail(part, column);
    for (unsigned asking = __ballot_sync(~0U, cut.pieces_before > FEW_PARTS); asking;
         asking &= asking - 1) {
        const int owner = __ffs((int)asking) - 1, its_column = shuffle(column, owner);
        const int64_t end = shuffle(piece, owner);
        T share{};
        for (int64_t part = shuffle(first, owner) + lane; part < end; part += WARP_LANES)
            share = share + sums.tail(part, its_column);
        for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
            share = share + shuffle(share, lane ^ distance);
        if (lane == owner)
            sum = share;
    }
    if (cut.pieces_before > 0)
        v.finish(cut.row, sum + sums.head(piece, column), column);
}

} // namespace

csparse_status cut_rows::join(const product_call &call) const
{
    const int columns = (int)call.x.cols;
    return with_number(call.x.type, [&](auto zero) {
        using T = decltype(zero);
        return launch_blocks(join_kernel<T>, divide_up(of_piece.count * columns, BLOCK_THREADS),
                             BLOCK_THREADS, 0, call.stream, (const cut_row *)of_piece.data,
                             of_piece.count, cut_sums<T>{(T *)sums.data, columns},
                             operands<T>(call));
    });
}
