#include "src/base/hash.h"

#include "src/base/cpu.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return cpu_has_avx2() ? hash_bytes_avx2(bytes, size) : XXH3_64bits(bytes, size);
}

void hash_copy_secret(uint8_t to[HASH_SECRET_BYTES])
{
    memcpy(to, XXH3_kSecret, HASH_SECRET_BYTES);
}
