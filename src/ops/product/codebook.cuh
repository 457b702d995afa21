/* Short codes for 64-bit keys, where a device array has few distinct ones. */
#ifndef CSPARSE_OPS_PRODUCT_CODEBOOK_CUH
#define CSPARSE_OPS_PRODUCT_CODEBOOK_CUH

#include "src/device/array.cuh"

constexpr int MOST_CODES = 256;

/* An open hash table that gives up when it is a quarter full. */
template <int CODES>
struct codebook_of {
    static constexpr int SLOTS = 4 * CODES;
    /* Keys are stored with this folded in, so that zeroed memory is an empty table. The one key
     * that equals it, a NaN that no arithmetic makes, cannot be coded. */
    static constexpr unsigned long long BLANK = 0xfff5a3c96e1b7d24;

    unsigned long long slots[SLOTS];
    uint64_t keys[CODES]; /* by code */
    uint16_t codes[SLOTS];
    unsigned count; /* past CODES, the rest means nothing */

    __device__ static int home(uint64_t key)
    {
        return (int)(((uint32_t)key ^ (uint32_t)(key >> 32) * 0x85ebca6bU) * 0x9e3779b1U /
                     (((uint64_t)1 << 32) / SLOTS));
    }

    __device__ bool full() const
    {
        return *(const volatile unsigned *)&count > CODES;
    }

    __device__ void add(uint64_t key)
    {
        const unsigned long long stored = key ^ BLANK;
        if (stored == 0)
            atomicAdd(&count, CODES + 1);
        for (int slot = home(key); !full(); slot = (slot + 1) % SLOTS) {
            unsigned long long found = *(volatile unsigned long long *)&slots[slot];
            if (found == 0 && (found = atomicCAS(&slots[slot], 0, stored)) == 0) {
                const unsigned code = atomicAdd(&count, 1) % CODES;
                codes[slot] = (uint16_t)code;
                atomicExch((unsigned long long *)&keys[code], key);
                return;
            }
            if (found == stored)
                return;
        }
    }

    /* The key's slot, or else an empty one. While keys are being added it may miss a new one. */
    __device__ int find(uint64_t key) const
    {
        int slot = home(key);
        for (int tries = 0; tries < CODES && slots[slot] && slots[slot] != (key ^ BLANK); tries++)
            slot = (slot + 1) % SLOTS;
        return slot;
    }

    __device__ bool has(uint64_t key) const
    {
        return key != BLANK && slots[find(key)] == (key ^ BLANK);
    }

    /* The key was added. */
    __device__ uint16_t code(uint64_t key) const
    {
        return codes[find(key)];
    }
};

using codebook = codebook_of<MOST_CODES>;

/* Each block gathers in shared memory first, so that few keys reach the one table. */
template <typename Visit>
__global__ void codebook_kernel(codebook *book, int64_t items, Visit visit)
{
    __shared__ codebook own;
    for (int slot = threadIdx.x; slot < codebook::SLOTS; slot += blockDim.x)
        own.slots[slot] = 0;
    if (threadIdx.x == 0)
        own.count = 0;
    __syncthreads();
    const int64_t stride = (int64_t)gridDim.x * blockDim.x;
    for (int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; i < items && !own.full();
         i += stride)
        visit(i, own);
    __syncthreads();
    if (own.full() && threadIdx.x == 0)
        atomicAdd(&book->count, MOST_CODES + 1);
    for (unsigned code = threadIdx.x; code < own.count && !own.full(); code += blockDim.x)
        book->add(own.keys[code]);
}

/* Fills the book by visit(i, book) for each i of [0, items), and counts the keys, if they fit. */
template <typename Visit>
csparse_status codebook_build(unsigned *count, device_array<codebook> &book, int64_t items,
                              void *stream, Visit visit)
{
    TRY(book.make_room(1));
    TRY(book.clear(stream));
    TRY(launch_blocks(codebook_kernel<Visit>, min_i64(divide_up(items, BLOCK_THREADS), 1024),
                      BLOCK_THREADS, 0, stream, book.data, items, visit));
    return device_read(count, &book.data->count, stream);
}

#endif
