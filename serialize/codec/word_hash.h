/* Hashing words, for the searches of the host's encoder and the device's. */
#ifndef CSPARSE_CODEC_WORD_HASH_H
#define CSPARSE_CODEC_WORD_HASH_H

#include "serialize/codec/codec.h"

/* Two hashes that have little to do with each other. Only their top bits are well mixed. */
#define FIRST_FACTOR 0x9e3779b97f4a7c15
#define SECOND_FACTOR 0x2545f4914f6cdd1d

/* Of the first 2 or 4 words of a copy. */
SHARED uint64_t hash_of_start(const uint64_t *words, uint32_t hashed)
{
    uint64_t sum = words[0] + (words[1] << 21 | words[1] >> 43);
    if (hashed > 2)
        sum += (words[2] << 42 | words[2] >> 22) + (words[3] << 11 | words[3] >> 53);
    return sum * FIRST_FACTOR;
}

SHARED bool starts_alike(const uint64_t *a, const uint64_t *b, uint32_t hashed)
{
    const uint64_t differences = (a[0] ^ b[0]) | (a[1] ^ b[1]);
    return (hashed > 2 ? differences | (a[2] ^ b[2]) | (a[3] ^ b[3]) : differences) == 0;
}

#endif
