/* One kernel encodes a wave of chunks, each in its own workspace. A second hashes them and puts
 * them back to back. */
#include "serialize/codec/shrink_stages.cuh"
#include "src/device/hash.cuh"
#include "src/device/launch.cuh"

namespace
{

enum differences {
    BY_NONE,
    BY_DELTA,
    BY_ROWS
};

/* The draft's size passes its room if the packed data would. */
__device__ __noinline__ void pack_chunk(draft &out, workspace &room, chunk_words from,
                                        differences by, bool decimal)
{
    constexpr uint32_t FEW_LITERALS = 8192; /* so few that a dictionary is worth a try on indices */
    constexpr uint32_t FEWEST_LITERALS = 64;
    word_list list = by != BY_ROWS    ? widen(room, from, by == BY_DELTA)
                     : from.size == 4 ? stage_rows<4>(out, room, from)
                                      : stage_rows<8>(out, room, from);
    if (!list.words) {
        out.size = UINT32_MAX;
        return;
    }
    if (by == BY_DELTA) {
        out.flags |= HAS_DELTA;
        out.put(unsigned_at(from.data, from.size, 0), from.size);
    }
    if (list.count > 0 && survey_words(list, false).changing == 0 &&
        survey_words(list, true).changing == 0)
        list.count = 1; /* whose terms are only a base, as they are for all */
    if (list.count >= FEWEST_LITERALS)
        list = stage_copies(out, room, list, from.type, by == BY_NONE);
    if (list.count >= FEWEST_LITERALS && (by == BY_NONE || list.count <= FEW_LITERALS))
        list = stage_dictionary(out, room, list, from.type);
    if (decimal && list.count >= FEWEST_DECIMALS)
        list = stage_decimal(out, room, list);
    const uint32_t expected = list.count > FEW_LITERALS ? estimate_terms(list, from.type) : 0;
    if (out.size + expected - expected / 64 > out.room)
        out.size = UINT32_MAX;
    else
        put_terms(out, room, list, from.type);
    if (threadIdx.x == 0)
        out.to[0] = (uint8_t)out.flags;
    __syncthreads();
}

/* Whether a sample of the gaps is nearly all long copies, as in a regular mesh. */
__device__ bool looks_regular(workspace &room, chunk_words from)
{
    constexpr uint32_t SAMPLE = 4096;
    const uint32_t count = min(from.count, SAMPLE); /* 32 or more */
    const uint8_t *middle = (const uint8_t *)from.data + (from.count - count) / 2 * from.size;
    const word_list gaps = widen(room, {middle, count, from.size, from.type}, true);
    find_distances(room, gaps, 4);
    const copy_totals found = walk_words(room, gaps, 4, WORDS);
    return count - found.covered + 2 * found.count < count / 12;
}

__device__ chunk_words own_chunk(element_run run)
{
    const csparse_type type = component_type(run.type);
    const uint32_t size = (uint32_t)type_size(type), first = blockIdx.x * WORDS;
    const uint32_t words = run.count * (class_of(run.type) == CLASS_COMPLEX ? 2 : 1);
    return {(const uint8_t *)run.data + (size_t)first * size, min(words - first, WORDS), size,
            type};
}

__global__ void __launch_bounds__(THREADS) shrink_kernel(shrinking work)
{
    workspace &room = ((workspace *)work.workspace)[blockIdx.x];
    const chunk_words from = own_chunk(work.run);
    const uint32_t raw = from.count * from.size;
    const bool second = work.version >= 2, has_rows = second && work.run.order == ORDER_ROWS;
    const auto pack = [&](differences by) {
        draft out = {room.draft, 1, raw - raw / 6, 0};
        pack_chunk(out, room, from, by, second && from.type == CSPARSE_F64);
        return out;
    };
    draft best = {room.draft, raw, 0, 0};
    if (raw >= FEWEST_PACKED_BYTES) {
        const differences by = work.run.order == ORDER_NONE             ? BY_NONE
                               : has_rows && !looks_regular(room, from) ? BY_ROWS
                                                                        : BY_DELTA;
        best = pack(by);
        /* Either the sample misled, or the rows have steps that they cannot hold. */
        if (has_rows && best.size > (by == BY_DELTA ? from.count / 8 : best.room)) {
            const draft other = pack(by == BY_DELTA ? BY_ROWS : BY_DELTA);
            best = other.size <= best.size ? other : pack(by);
        }
    }
    const bool packed = worth_decoding(best.size, raw);
    const auto copy_raw = [&](uint32_t size) {
        map_all(
            from.count, [&](uint32_t i) { return unsigned_at(from.data, size, i); },
            [&](uint32_t i, uint64_t word) { unsigned_set(room.draft, size, i, word); });
    };
    if (!packed && from.size == sizeof(uint64_t))
        copy_raw(sizeof(uint64_t));
    else if (!packed)
        copy_raw(from.size);
    if (threadIdx.x == 0) {
        shrunk_chunk &result = work.chunks[blockIdx.x];
        result.bytes = packed ? best.size : raw;
        result.codec = packed ? codec_for(best.flags, false) : CODEC_RAW;
    }
}

/* `from` is aligned, and has slack. */
__device__ void copy_to_any_byte(uint8_t *to, const uint8_t *from, uint32_t bytes)
{
    const uint32_t head = min((uint32_t)(0 - (uintptr_t)to) % 4, bytes), words = (bytes - head) / 4;
    const uint32_t *source = (const uint32_t *)from, tail = head + 4 * words + threadIdx.x;
    if (threadIdx.x < head)
        to[threadIdx.x] = from[threadIdx.x];
    if (tail < bytes)
        to[tail] = from[tail];
    map_all(
        words, [&](uint32_t i) { return __funnelshift_r(source[i], source[i + 1], 8 * head); },
        [&](uint32_t i, uint32_t word) { ((uint32_t *)(to + head))[i] = word; });
}

__global__ void __launch_bounds__(THREADS) gather_kernel(shrinking work, hash_secret secret)
{
    __shared__ block_hasher<WORDS * sizeof(uint64_t)> hasher;
    __shared__ uint32_t at;
    shrunk_chunk &result = work.chunks[blockIdx.x];
    const uint8_t *from = ((workspace *)work.workspace)[blockIdx.x].draft;
    const uint32_t bytes = result.bytes;
    if (threadIdx.x == 0)
        at = 0;
    __syncthreads();
    for_all(blockIdx.x, [&](uint32_t earlier) { atomicAdd(&at, work.chunks[earlier].bytes); });
    copy_to_any_byte(work.stored + at, from, bytes);
    if (threadIdx.x < SHORT_HASH_BYTES)
        result.few[threadIdx.x] = threadIdx.x < bytes ? from[threadIdx.x] : 0;
    const uint64_t hash = bytes > SHORT_HASH_BYTES ? hasher(from, bytes, secret) : 0;
    if (threadIdx.x == 0)
        result.hash = hash;
}

} // namespace

size_t device_workspace_bytes(void)
{
    return sizeof(workspace);
}

csparse_status shrink_on_device(shrinking work, csparse_place place)
{
    const int64_t chunks = divide_up(work.run.count, device_chunk_elements(work.run.type));
    hash_secret secret;
    hash_copy_secret(secret.bytes);
    int previous;
    TRY(device_enter(place.device, &previous));
    csparse_status status = launch_blocks(shrink_kernel, chunks, THREADS, 0, place.stream, work);
    if (status == CSPARSE_OK)
        status = launch_blocks(gather_kernel, chunks, THREADS, 0, place.stream, work, secret);
    device_leave(previous);
    return status;
}
