/* CUB is slow to compile, so these two serve every type of matrix. */
#include "src/ops/structure/gather_device.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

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
    const int bits = 64 - __builtin_clzll((uint64_t)most);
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
