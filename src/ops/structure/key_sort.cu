#include "src/ops/structure/key_sort.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

static int key_bits(int64_t most)
{
    return 64 - __builtin_clzll((uint64_t)most | 1);
}

csparse_status sort_by_key(device_array<int64_t> &keys, device_array<int64_t> &items, int64_t most,
                           void *stream)
{
    if (keys.count < 2 || most == 0)
        return CSPARSE_OK;
    device_array<int64_t> spare_keys, spare_items;
    TRY(spare_keys.allocate(keys.count));
    TRY(spare_items.allocate(keys.count));
    cub::DoubleBuffer<uint64_t> key_pair((uint64_t *)keys.data, (uint64_t *)spare_keys.data);
    cub::DoubleBuffer<int64_t> item_pair(items.data, spare_items.data);
    const int bits = key_bits(most);
    TRY(with_workspace("sort entries", [&](void *workspace, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(workspace, bytes, key_pair, item_pair, keys.count, 0,
                                               bits, (cudaStream_t)stream);
    }));
    if (key_pair.selector)
        keys.swap(spare_keys);
    if (item_pair.selector)
        items.swap(spare_items);
    return CSPARSE_OK;
}

static cudaError_t sort_narrow(const key_sort &sort, sort_arrays &arrays, void *workspace,
                               size_t &bytes, void *stream)
{
    cub::DoubleBuffer<uint32_t> keys(arrays.keys, arrays.spare_keys);
    cub::DoubleBuffer<uint32_t> items(arrays.items, arrays.spare_items);
    const cudaError_t result =
        cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, items, (int)sort.count, 0,
                                        key_bits(sort.most), (cudaStream_t)stream);
    arrays = {keys.Current(), items.Current(), keys.Alternate(), items.Alternate()};
    return result;
}

csparse_status key_sort::workspace_bytes(size_t *out) const
{
    sort_arrays none = {};
    *out = 0;
    return check_cuda(sort_narrow(*this, none, nullptr, *out, nullptr), "sort entries");
}

csparse_status key_sort::run(sort_arrays &arrays, void *workspace, size_t bytes, void *stream) const
{
    return check_cuda(sort_narrow(*this, arrays, workspace, bytes, stream), "sort entries");
}

bool key_sort::likely_swaps() const
{
    return divide_up(key_bits(most), 8) % 2;
}

struct add_counts {
    __device__ int64_t operator()(int64_t a, int64_t b) const
    {
        return a + b;
    }
};

/* The CUB of older toolkits counts a scan's items in an int, so a long one goes in pieces. */
csparse_status sum_those_before(device_array<int64_t> &numbers, void *stream)
{
    constexpr int64_t PIECE = 1 << 30;
    int64_t sum = 0;
    for (int64_t first = 0; first < numbers.count; first += PIECE) {
        const int count = (int)min_i64(PIECE, numbers.count - first);
        const bool is_last = first + count == numbers.count;
        int64_t *piece = numbers.data + first, last_number = 0;
        if (!is_last)
            TRY(device_read(&last_number, piece + count - 1, stream));
        TRY(with_workspace("count entries", [&](void *workspace, size_t &bytes) {
            return cub::DeviceScan::ExclusiveScan(workspace, bytes, piece, piece, add_counts(), sum,
                                                  count, (cudaStream_t)stream);
        }));
        if (!is_last)
            TRY(device_read(&sum, piece + count - 1, stream));
        sum += last_number;
    }
    return CSPARSE_OK;
}
