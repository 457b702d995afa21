/* Built with -mavx2 on x86-64, which is how xxHash picks its vector code. Distributions ship the
 * SSE2 build, at half the speed. */
#include "src/base/hash.h"

#define XXH_INLINE_ALL
#define XXH_PREFETCH_DIST 1024 /* a save hashes straight from main memory */
#include <xxhash.h>

uint64_t hash_bytes_avx2(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}
