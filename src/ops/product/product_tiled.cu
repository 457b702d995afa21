/* The product with the tiled copy. */
#include "src/ops/product/product_tiled.cuh"

namespace
{

/* With hot columns, a processor has one large block, whose shared memory holds the hottest of x.
 * Otherwise that memory collects each warp's sums, so that y is written in whole lines. */
template <typename T, bool HOT>
struct shape {
    static constexpr int PROCESSOR_THREADS = sizeof(T) > sizeof(double) ? 512 : 1024;
    static constexpr int THREADS = HOT ? PROCESSOR_THREADS : BLOCK_THREADS;
    static constexpr int BLOCKS = PROCESSOR_THREADS / THREADS, WARPS = THREADS / WARP_LANES;
    /* Of blocks, one after another. Few save their start-up, and many balance the load. */
    static constexpr int WAVES = HOT ? 1 : 12;
};

struct tiles_view {
    int64_t count;
    const tile_header *headers;
    const uint8_t *end_bits;
    const lane_codes<uint16_t> *low_halves, *high_halves;
    const tiled_values *current;
    const void *hot_x;
    uint32_t hot_columns, shared_columns;
};

template <typename T>
using lane_numbers = T[PER_LANE];

template <typename T>
__device__ T decoded(const tiled_values &values, unsigned code)
{
    T value{};
    if constexpr (sizeof(T) <= sizeof(uint64_t)) {
        const uint64_t key = __ldg(values.keys + code);
        memcpy(&value, &key, sizeof value);
    }
    return value;
}

template <typename T, typename Code>
__device__ void decode(lane_numbers<T> &out, const tiled_values &values, int64_t at)
{
    const auto codes = stream_load((const lane_codes<Code> *)values.data + at);
#pragma unroll
    for (int j = 0; j < PER_LANE; j++)
        out[j] = decoded<T>(values, codes.at[j]);
}

template <typename T>
__device__ void load_values(lane_numbers<T> &out, const tiled_values &values, int64_t tile,
                            int lane)
{
    if (sizeof(T) > sizeof(uint64_t) || values.width == sizeof(T)) {
#pragma unroll
        for (int j = 0; j < PER_LANE; j++)
            out[j] =
                stream_load((const T *)values.data + tile * TILE_SLOTS + j * WARP_LANES + lane);
    } else if (values.width == 2) {
        decode<T, uint16_t>(out, values, tile * WARP_LANES + lane);
    } else if (values.width == 1) {
        decode<T, uint8_t>(out, values, tile * WARP_LANES + lane);
    } else {
#pragma unroll
        for (int j = 0; j < PER_LANE; j++)
            out[j] = decoded<T>(values, 0);
    }
}

/* The two factors of each slot's term. Both of a gap's are zero, since either may be infinite. */
template <typename T, bool HOT>
__device__ void load_factors(lane_numbers<T> &a, lane_numbers<T> &in, const tiles_view &m,
                             const tiled_values &values, const tile_header &header, int64_t tile,
                             int lane, const T *x, const T *shared_x)
{
    const auto low = stream_load(m.low_halves + tile * WARP_LANES + lane);
    lane_codes<uint16_t> high = {};
    if (header.is_wide)
        high = stream_load(m.high_halves + tile * WARP_LANES + lane);
    load_values(a, values, tile, lane);
    if (!HOT && !header.is_wide && !header.has_gaps) {
#pragma unroll
        for (int j = 0; j < PER_LANE; j++)
            in[j] = (x + header.least_column)[low.at[j]];
        return;
    }
    const uint32_t gap = header.is_wide ? NO_COLUMN : (uint16_t)NO_COLUMN;
#pragma unroll
    for (int j = 0; j < PER_LANE; j++) {
        const uint32_t stored = low.at[j] | (uint32_t)high.at[j] << 16;
        const uint32_t column = header.least_column + stored;
        in[j] = T{};
        if (stored == gap)
            a[j] = T{};
        else if (!HOT)
            in[j] = x[column];
        else if (column < m.shared_columns)
            in[j] = shared_x[column];
        else
            in[j] = *(column < m.hot_columns ? (const T *)m.hot_x + column
                                             : x + (column - m.hot_columns));
    }
}

/* `ends` marks the lane's slots that end a row. Calls put(i, sum) for the i-th row that ends in the
 * tile, and returns their count. The last lane's *tail is the sum of what follows them. */
template <typename T, typename Put>
__device__ int sum_rows(T *tail, const lane_numbers<T> &a, const lane_numbers<T> &in, unsigned ends,
                        int lane, Put put)
{
    const unsigned below = (1U << lane) - 1;
    int first_row = 0, rows = 0;
#pragma unroll
    for (int bit = 1; bit <= PER_LANE; bit *= 2) {
        const unsigned lanes = __ballot_sync(~0U, __popc(ends) & bit);
        first_row += __popc(lanes & below) * bit;
        rows += __popc(lanes) * bit;
    }

    /* The lane's first row waits for the part of it that earlier lanes have. */
    const unsigned later_ends = ends & (ends - 1), first_end = ends ^ later_ends;
    T sum{}, waiting{};
    int row = first_row;
#pragma unroll
    for (int j = 0; j < PER_LANE; j++) {
        sum = multiply_add(a[j], in[j], sum);
        if (first_end >> j & 1)
            waiting = sum;
        if (later_ends >> j & 1)
            put(++row, sum);
        if (ends >> j & 1)
            sum = T{};
    }

    /* A scan that starts anew in each lane where a row ends. */
    const int first_lane = 31 - __clz((int)((__ballot_sync(~0U, ends) & (2 * below + 1)) | 1));
    for (int distance = 1; __any_sync(~0U, lane - distance >= first_lane); distance *= 2) {
        const T other = shuffle(sum, lane - distance);
        if (lane - distance >= first_lane)
            sum = other + sum;
    }
    *tail = sum;
    const T carried = shuffle(sum, lane - 1);
    if (ends)
        put(first_row, lane ? carried + waiting : waiting);
    return rows;
}

template <typename T, bool HOT>
__global__ void __launch_bounds__(shape<T, HOT>::THREADS, shape<T, HOT>::BLOCKS)
    tiled_kernel(tiles_view m, cut_sums<T> cuts, operands<T> v)
{
    extern __shared__ int4 shared[];
    const int lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES;
    T *shared_x = (T *)shared, *sums = (T *)shared + warp * TILE_SLOTS;
    const tiled_values values = *m.current;
    if (HOT) {
        for (uint32_t i = threadIdx.x; i < m.shared_columns; i += blockDim.x)
            shared_x[i] = ((const T *)m.hot_x)[i];
        __syncthreads();
    }
    const int stride = gridDim.x * shape<T, HOT>::WARPS;
    for (int64_t tile = blockIdx.x * shape<T, HOT>::WARPS + warp; tile < m.count; tile += stride) {
        const tile_header header = m.headers[tile];
        const unsigned ends = m.end_bits[tile * WARP_LANES + lane];
        lane_numbers<T> a, in;
        load_factors<T, HOT>(a, in, m, values, header, tile, lane, v.x, shared_x);
        const auto finish = [&](int i, T sum) {
            if (i == 0 && header.is_cut)
                cuts.head(tile) = sum;
            else
                v.finish(header.first_row + i, sum);
        };
        T tail;
        if (HOT) {
            sum_rows(&tail, a, in, ends, lane, finish);
        } else {
            const int rows =
                sum_rows(&tail, a, in, ends, lane, [&](int i, T sum) { sums[i] = sum; });
            __syncwarp();
#pragma unroll 1
            for (int i = lane; i < rows; i += WARP_LANES)
                finish(i, sums[i]);
            __syncwarp();
        }
        if (lane == WARP_LANES - 1)
            cuts.tail(tile) = tail;
    }
}

template <typename T, bool HOT>
csparse_status launch_tiled(const tiled_product &copy, const product_call &call)
{
    using block = shape<T, HOT>;
    const tiles_view view = {
        copy.tiles,           copy.headers.data,          (const uint8_t *)copy.end_bits.data,
        copy.low_halves.data, copy.high_halves.data,      copy.current.data,
        copy.hot.x.data,      (uint32_t)copy.hot.count(), (uint32_t)copy.shared_columns};
    const size_t shared = (HOT ? copy.shared_columns : block::WARPS * TILE_SLOTS) * sizeof(T);
    const int64_t blocks = min_i64(divide_up(copy.tiles, block::WARPS),
                                   copy.processors * block::BLOCKS * block::WAVES);
    return launch_blocks(tiled_kernel<T, HOT>, blocks, block::THREADS, shared, call.stream, view,
                         cut_sums<T>{(T *)copy.cuts.sums.data, 1}, operands<T>(call));
}

} // namespace

csparse_status tiled_product::fit_to_device(csparse_type type, int device)
{
    static const char doing[] = "fit a product to the device";
    TRY(check_cuda(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device),
                   doing));
    if (hot.count() == 0)
        return CSPARSE_OK;
    int bytes;
    TRY(check_cuda(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                   doing));
    /* The rest stays L1 cache, without which few loads can be under way. */
    bytes = bytes / 16 * 11;
    shared_columns = (int)min_i64(hot.count(), bytes / (int)type_size(type));
    return with_number(type, [&](auto zero) {
        return check_cuda(cudaFuncSetAttribute(tiled_kernel<decltype(zero), true>,
                                               cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                          doing);
    });
}

csparse_status tiled_product::run(const product_call &call) const
{
    TRY(hot.gather(call));
    TRY(with_number(call.x.type, [&](auto zero) {
        using T = decltype(zero);
        return hot.count() ? launch_tiled<T, true>(*this, call)
                           : launch_tiled<T, false>(*this, call);
    }));
    return cuts.join(call);
}
