#include "src/base/hash.h"

#include "src/base/cpu.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return cpu_has_avx2() ? hash_bytes_avx2(bytes, size) : XXH3_64bits(bytes, size);
}
