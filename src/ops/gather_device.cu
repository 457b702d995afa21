/* CUB is slow to compile, so these two serve every type of matrix. */
#include "src/ops/gather_device.cuh"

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

csparse_status sum_those_before(device_array<int64_t> &numbers, void *stream)
{
    return with_workspace("count entries", [&](void *workspace, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(workspace, bytes, numbers.data, numbers.data,
                                             numbers.count, (cudaStream_t)stream);
    });
}
