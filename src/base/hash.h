/* XXH3-64 with seed 0, the checksum of the format. */
#ifndef CSPARSE_BASE_HASH_H
#define CSPARSE_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size);

/* The same from xxHash's AVX2 build; only when cpu_has_avx2(). */
uint64_t hash_bytes_avx2(const void *bytes, size_t size);

#endif
