/* The loops over one block's bits. A file built for AVX2 gets them in its instructions; the bytes
 * are the same. Integer i of width w takes bits [i w, (i + 1) w), lowest first. */
#ifndef CSPARSE_CODEC_BITS_H
#define CSPARSE_CODEC_BITS_H

#include "serialize/codec/packed.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>

/* Each even integer with the next one above it, for 16 integers of a width below 16. */
static inline __m256i join_pairs(const uint32_t *from, __m256i mask, uint32_t width)
{
    const __m256i factors = _mm256_set1_epi32((int)(1 | 1U << width << 16));
    const __m256i one = _mm256_and_si256(_mm256_loadu_si256((const __m256i *)from), mask);
    const __m256i other = _mm256_and_si256(_mm256_loadu_si256((const __m256i *)from + 1), mask);
    /* The product is signed, so its factor cannot be 2^15. */
    const __m256i halves = _mm256_packs_epi32(one, other);
    const __m256i joined =
        width < 15 ? _mm256_madd_epi16(halves, factors)
                   : _mm256_or_si256(_mm256_and_si256(halves, _mm256_set1_epi32(0xffff)),
                                     _mm256_slli_epi32(_mm256_srli_epi32(halves, 16), 15));
    return _mm256_permute4x64_epi64(joined, 0xd8);
}

/* 32 integers of a width below 8, through bytes, of which each eight make `width`. */
static inline void pack_narrow(uint8_t *to, const uint32_t *from, size_t width)
{
    __m256i x[4];
    for (int i = 0; i < 4; i++)
        x[i] = _mm256_and_si256(_mm256_loadu_si256((const __m256i *)from + i),
                                _mm256_set1_epi32((int)low_mask((uint32_t)width)));
    const __m256i bytes =
        _mm256_packus_epi16(_mm256_packs_epi32(x[0], x[1]), _mm256_packs_epi32(x[2], x[3]));
    const __m256i twos = _mm256_maddubs_epi16(_mm256_set1_epi16((short)(1 | 256 << width)), bytes);
    const __m256i fours = _mm256_permutevar8x32_epi32(
        _mm256_madd_epi16(twos, _mm256_set1_epi32(1 | 65536 << 2 * width)),
        _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    const __m256i eights = _mm256_or_si256(
        _mm256_and_si256(fours, _mm256_set1_epi64x(UINT32_MAX)),
        _mm256_sllv_epi64(_mm256_srli_epi64(fours, 32), _mm256_set1_epi64x(4 * (int64_t)width)));
    for (size_t i = 0; i < 4; i++)
        memcpy(to + i * width, (const char *)&eights + 8 * i, 8);
}

/* `from` has zeros up to a multiple of 32 integers. Writes up to 32 bytes past the end, which it
 * returns. */
static inline uint8_t *bits_pack(uint8_t *to, const uint32_t *from, uint32_t count, uint32_t width)
{
    uint32_t joined[BLOCK / 2];
    uint8_t *const end = to + bits_to_bytes(count, width);
    for (uint32_t i = 0; width > 0 && width < 8 && i < count; i += 32, to += 4 * (size_t)width)
        pack_narrow(to, from + i, width);
    if (width < 8)
        return end;
    for (; width < 16; width *= 2, count = (count + 1) / 2, from = joined)
        for (uint32_t i = 0; i < count; i += 16)
            _mm256_storeu_si256(
                (__m256i *)(joined + i / 2),
                join_pairs(from + i, _mm256_set1_epi32((int)low_mask(width)), width));
    /* From 16 bits on, each 32 bits of output take from at most three integers. */
    const __m256i widths = _mm256_set1_epi32((int)width), one = _mm256_set1_epi32(1);
    const __m256i bit = _mm256_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224);
    const __m256i first = _mm256_mulhi_epu16(bit, _mm256_set1_epi32((int)(65536 / width + 1)));
    const __m256i second = _mm256_add_epi32(first, one), third = _mm256_add_epi32(second, one);
    const __m256i down = _mm256_sub_epi32(bit, _mm256_mullo_epi16(first, widths));
    const __m256i up = _mm256_sub_epi32(widths, down), further = _mm256_add_epi32(up, widths);
    const __m256i mask = _mm256_set1_epi32((int)low_mask(width));
    for (uint32_t i = 0; i < count; i += 8, to += width) {
        const __m256i x = _mm256_and_si256(_mm256_loadu_si256((const __m256i *)(from + i)), mask);
        const __m256i above =
            _mm256_or_si256(_mm256_sllv_epi32(_mm256_permutevar8x32_epi32(x, second), up),
                            _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(x, third), further));
        _mm256_storeu_si256(
            (__m256i *)to,
            _mm256_or_si256(_mm256_srlv_epi32(_mm256_permutevar8x32_epi32(x, first), down), above));
    }
    return end;
}

/* The high bits of the marked integers, side by side. Writes up to 8 past them. */
static inline void bits_gather(uint32_t *to, const uint32_t from[BLOCK],
                               const uint8_t bitmap[MARK_BYTES], uint32_t width)
{
    /* For four marks, the places of those that are set. */
    static const uint32_t places[16] = {0,      0,        1,        0x0100,    2,      0x0200,
                                        0x0201, 0x020100, 3,        0x0300,    0x0301, 0x030100,
                                        0x0302, 0x030200, 0x030201, 0x03020100};
    const __m128i shift = _mm_cvtsi32_si128((int)width);
    for (size_t i = 0; i < MARK_BYTES; to += __builtin_popcount(bitmap[i++])) {
        const uint64_t upper = places[bitmap[i] >> 4] + 0x04040404;
        const uint64_t order =
            places[bitmap[i] & 15] | upper << 8 * __builtin_popcount(bitmap[i] & 15);
        const __m256i x = _mm256_srl_epi32(_mm256_loadu_si256((const __m256i *)from + i), shift);
        _mm256_storeu_si256((__m256i *)to,
                            _mm256_permutevar8x32_epi32(
                                x, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)order))));
    }
}

/* Its lowest set bit is the first word that differs. */
static inline uint32_t bits_differing(const uint64_t a[16], const uint64_t b[16])
{
    uint32_t same = 0;
    for (int i = 0; i < 4; i++)
        same |= (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(
                    _mm256_cmpeq_epi64(_mm256_loadu_si256((const __m256i *)a + i),
                                       _mm256_loadu_si256((const __m256i *)b + i))))
                << 4 * i;
    return same ^ 0xffff;
}

/* A bit for each word that is not above the one before it. */
static inline uint64_t bits_falling(const uint32_t words[64])
{
    uint64_t marks = 0;
    for (int i = 0; i < 64; i += 8) {
        const __m256i x = _mm256_loadu_si256((const __m256i *)(words + i));
        const __m256i lesser =
            _mm256_min_epu32(x, _mm256_loadu_si256((const __m256i *)(words + i - 1)));
        marks |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(x, lesser)))
                 << i;
    }
    return marks;
}

/* Fills `to` up to a multiple of 8 integers. */
static inline void bits_unpack(uint32_t *to, const uint8_t *from, uint32_t count, uint32_t width)
{
    /* Eight integers take `width` bytes, so each lane always reads the same two 32-bit words. */
    const __m256i bit = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                           _mm256_set1_epi32((int)width));
    const __m256i low = _mm256_srli_epi32(bit, 5);
    const __m256i high = _mm256_add_epi32(low, _mm256_set1_epi32(1));
    const __m256i down = _mm256_and_si256(bit, _mm256_set1_epi32(31));
    const __m256i up = _mm256_sub_epi32(_mm256_set1_epi32(32), down);
    const __m256i mask = _mm256_set1_epi32((int)low_mask(width));
    for (uint32_t i = 0; i < count; i += 8, from += width) {
        const __m256i words = _mm256_loadu_si256((const __m256i *)from);
        const __m256i joined =
            _mm256_or_si256(_mm256_srlv_epi32(_mm256_permutevar8x32_epi32(words, low), down),
                            _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(words, high), up));
        _mm256_storeu_si256((__m256i *)(to + i), _mm256_and_si256(joined, mask));
    }
}

/* to[place] |= high[rank] << width, for each set bit of the bitmap in turn. Reads up to 8 of `high`
 * past those. */
static inline void bits_patch(uint32_t to[BLOCK], const uint8_t bitmap[MARK_BYTES],
                              const uint32_t *high, uint32_t width)
{
    const __m256i own = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    const __m256i below = _mm256_sub_epi32(own, _mm256_set1_epi32(1));
    const __m256i ones =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m128i shift = _mm_cvtsi32_si128((int)width);
    for (size_t i = 0; i < MARK_BYTES; high += __builtin_popcount(bitmap[i++])) {
        const __m256i marks = _mm256_set1_epi32(bitmap[i]);
        const __m256i earlier = _mm256_and_si256(marks, below);
        const __m256i rank = _mm256_add_epi32(
            _mm256_shuffle_epi8(ones, _mm256_and_si256(earlier, _mm256_set1_epi32(15))),
            _mm256_shuffle_epi8(ones, _mm256_srli_epi32(earlier, 4)));
        const __m256i spread = _mm256_and_si256(
            _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)high), rank),
            _mm256_cmpeq_epi32(_mm256_and_si256(marks, own), own));
        __m256i *eight = (__m256i *)to + i;
        _mm256_storeu_si256(
            eight, _mm256_or_si256(_mm256_loadu_si256(eight), _mm256_sll_epi32(spread, shift)));
    }
}

/* Makes the first words a running sum from `start`, and returns how many it has done. */
static inline int64_t bits_running_sum(uint32_t *words, int64_t count, uint32_t start)
{
    __m256i sum = _mm256_set1_epi32((int)start);
    int64_t done = 0;
    for (; done + 8 <= count; done += 8) {
        __m256i x = _mm256_loadu_si256((const __m256i *)(words + done));
        x = _mm256_add_epi32(x, _mm256_slli_si256(x, 4));
        x = _mm256_add_epi32(x, _mm256_slli_si256(x, 8));
        const __m256i lasts = _mm256_shuffle_epi32(x, 0xff);
        x = _mm256_add_epi32(x, _mm256_permute2x128_si256(lasts, lasts, 0x08));
        _mm256_storeu_si256((__m256i *)(words + done), _mm256_add_epi32(x, sum));
        sum = _mm256_add_epi32(sum, _mm256_permutevar8x32_epi32(x, _mm256_set1_epi32(7)));
    }
    return done;
}

/* The sign and exponent of each as a float. Clearing the bit below the highest keeps it from
 * rounding up. */
static inline __m256i exponents_of_eight(const uint32_t *from)
{
    const __m256i x = _mm256_loadu_si256((const __m256i *)from);
    const __m256i top = _mm256_andnot_si256(_mm256_srli_epi32(x, 1), x);
    return _mm256_srli_epi32(_mm256_castps_si256(_mm256_cvtepi32_ps(top)), 23);
}

static inline void bits_lengths(uint8_t to[BLOCK], const uint32_t from[BLOCK])
{
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    for (int i = 0; i < BLOCK; i += 32) {
        const uint32_t *x = from + i;
        const __m256i exponents = _mm256_packus_epi16(
            _mm256_packs_epi32(exponents_of_eight(x), exponents_of_eight(x + 8)),
            _mm256_packs_epi32(exponents_of_eight(x + 16), exponents_of_eight(x + 24)));
        const __m256i bytes = _mm256_min_epu8(_mm256_subs_epu8(exponents, _mm256_set1_epi8(126)),
                                              _mm256_set1_epi8(32));
        _mm256_storeu_si256((__m256i *)(to + i), _mm256_permutevar8x32_epi32(bytes, order));
    }
}

static inline uint64_t bits_longer(const uint8_t lengths[64], uint32_t width)
{
    const __m256i *at = (const __m256i *)lengths, limit = _mm256_set1_epi8((char)width);
    const int low = _mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_loadu_si256(at), limit));
    const int high = _mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_loadu_si256(at + 1), limit));
    return (uint32_t)low | (uint64_t)(uint32_t)high << 32;
}

#else

SPECIALIZED uint8_t *bits_append(uint8_t *to, uint64_t *pending, uint32_t *filled, uint64_t bits,
                                 uint32_t length)
{
    const uint64_t all = *pending | bits << *filled;
    const uint32_t total = *filled + length;
    memcpy(to, &all, sizeof all);
    *pending = all >> (total & ~7U);
    *filled = total % 8;
    return to + total / 8;
}

/* Writes up to 8 bytes past the end, which it returns. */
static inline uint8_t *bits_pack(uint8_t *to, const uint32_t *from, uint32_t count, uint32_t width)
{
    const uint64_t mask = low_mask(width);
    uint8_t *const end = to + bits_to_bytes(count, width);
    uint64_t pending = 0;
    uint32_t i = 0, filled = 0;
    /* Two fit beside the 7 bits that may be pending. */
    for (; width > 0 && width <= 28 && i + 2 <= count; i += 2)
        to = bits_append(to, &pending, &filled, (from[i] & mask) | (from[i + 1] & mask) << width,
                         2 * width);
    for (; width > 0 && i < count; i++)
        to = bits_append(to, &pending, &filled, from[i] & mask, width);
    return end;
}

static inline void bits_gather(uint32_t *to, const uint32_t from[BLOCK],
                               const uint8_t bitmap[MARK_BYTES], uint32_t width)
{
    for (int i = 0; i < BLOCK; i++) {
        *to = from[i] >> width;
        to += bitmap[i / 8] >> i % 8 & 1;
    }
}

static inline uint32_t bits_differing(const uint64_t a[16], const uint64_t b[16])
{
    for (int i = 0; i < 16; i++)
        if (a[i] != b[i])
            return 1U << i;
    return 0;
}

static inline uint64_t bits_falling(const uint32_t words[64])
{
    uint64_t marks = 0;
    for (int i = 0; i < 64; i++)
        marks |= (uint64_t)(words[i] <= words[i - 1]) << i;
    return marks;
}

static inline void bits_unpack(uint32_t *to, const uint8_t *from, uint32_t count, uint32_t width)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t window;
        memcpy(&window, from + i * width / 8, sizeof window);
        to[i] = (uint32_t)(window >> i * width % 8) & low_mask(width);
    }
}

static inline void bits_patch(uint32_t to[BLOCK], const uint8_t bitmap[MARK_BYTES],
                              const uint32_t *high, uint32_t width)
{
    for (int half = 0; half < BLOCK; half += 64) {
        uint64_t marks;
        memcpy(&marks, bitmap + half / 8, sizeof marks);
        for (; marks; marks &= marks - 1)
            to[half + __builtin_ctzll(marks)] |= *high++ << width;
    }
}

static inline int64_t bits_running_sum(uint32_t *words, int64_t count, uint32_t start)
{
    for (int64_t i = 0; i < count; i++)
        words[i] = start += words[i];
    return count;
}

/* The bits that each integer needs. */
static inline void bits_lengths(uint8_t to[BLOCK], const uint32_t from[BLOCK])
{
    for (int i = 0; i < BLOCK; i++)
        to[i] = (uint8_t)(63 - __builtin_clzll((uint64_t)from[i] << 1 | 1));
}

/* A bit for each length that passes `width`. */
static inline uint64_t bits_longer(const uint8_t lengths[64], uint32_t width)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t marks = 0;
    for (int i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, lengths + i, sizeof eight);
        /* The sum carries into each byte's top bit, and the product gathers those in one byte. */
        marks |= (((eight + (127 - width) * ones) >> 7 & ones) * 0x0102040810204080 >> 56) << i;
    }
    return marks;
}

#endif
#endif
