/* XXH3-64 with seed 0, the checksum of the format. */
#ifndef CSPARSE_BASE_HASH_H
#define CSPARSE_BASE_HASH_H

#include "src/base/compiler.h"

#include <stddef.h>
#include <stdint.h>

BEGIN_C

enum {
    SHORT_HASH_BYTES = 240, /* up to these, XXH3 has other formulas */
    HASH_SECRET_BYTES = 192
};

uint64_t hash_bytes(const void *bytes, size_t size);

/* The same from xxHash's AVX2 build; only when cpu_has_avx2(). */
uint64_t hash_bytes_avx2(const void *bytes, size_t size);

/* XXH3's constants, for the device's code. */
void hash_copy_secret(uint8_t to[HASH_SECRET_BYTES]);

END_C

#endif
