/* Sorting and summing device arrays. CUB is slow to compile, so these serve every type of matrix.
 */
#ifndef CSPARSE_OPS_STRUCTURE_KEY_SORT_CUH
#define CSPARSE_OPS_STRUCTURE_KEY_SORT_CUH

#include "src/device/array.cuh"
#include "src/matrix/each_entry.cuh"

/* Sorts both by the keys, which are from 0 to `most`. Equal keys keep their order. */
csparse_status sort_by_key(device_array<int64_t> &keys, device_array<int64_t> &items, int64_t most,
                           void *stream);

struct sort_arrays {
    uint32_t *keys, *items, *spare_keys, *spare_items;
};

/* The same for fewer than 2^31 narrow pairs, in memory of the caller's. */
struct key_sort {
    int64_t count, most;

    csparse_status workspace_bytes(size_t *out) const;

    /* An array may change places with its spare. */
    csparse_status run(sort_arrays &arrays, void *workspace, size_t bytes, void *stream) const;

    /* Whether it will, if CUB takes a byte of the keys in each pass. */
    bool likely_swaps() const;
};

/* How many of the sorted keys are at most `most`. */
template <typename Key>
static __device__ int64_t keys_up_to(const Key *keys, int64_t count, int64_t most)
{
    return last_line_from(most, 0, count, [&](int64_t i) { return (int64_t)keys[i - 1]; });
}

/* Replaces each number by the sum of those before it. */
csparse_status sum_those_before(device_array<int64_t> &numbers, void *stream);

#endif
