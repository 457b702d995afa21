/* The layout of a packed chunk, which the encoder and the host and device decoders share.
 *
 * A chunk's elements are unsigned words, and are rebuilt in these stages:
 *
 *     terms        word = base + a signed sum of shifted integers
 *     decimal      those are the digits and exponents of floats
 *     dictionary   each word is the next of those, or one that came before
 *     corrections  a sign or a few last bits are added to each
 *     copies       runs of those words, between copies of earlier output
 *     rows         rows of words, each from its gaps or from the row above
 *     delta        a running sum
 *
 * Every list of integers on the way is a stream, packed in blocks that can be located without
 * decoding any. */
#ifndef CSPARSE_CODEC_PACKED_H
#define CSPARSE_CODEC_PACKED_H

#include "serialize/codec/codec.h"
#include "src/base/arithmetic.h"

BEGIN_C

/* The most that a zstd chunk's frame may hold. */
#define MAX_INFLATED_BYTES (2 * MAX_CHUNK_BYTES)

enum {
    MAX_WORDS = 1 << 17,
    MAX_TERMS = 8,
    BLOCK = 128, /* integers */
    MAX_BLOCKS = MAX_WORDS / BLOCK,
    BLOCK_HEADER_BYTES = 3,
    MARK_BYTES = BLOCK / 8, /* up to this many exceptions are listed; more take a bitmap */
    TERM_NEGATED = 0x80     /* in the byte that holds a term's shift */
};

enum {
    HAS_DELTA = 1,
    HAS_COPIES = 2,
    HAS_DICTIONARY = 4,
    /* The forms that leave the bit packing to zstd, and appear only inside it. */
    HAS_PLANES = 8,    /* streams are byte planes instead of blocks */
    HAS_VERBATIM = 16, /* plain words instead of terms */
    /* The stages of the second version. */
    HAS_ROWS = 32,
    HAS_DECIMAL = 64,
    HAS_CORRECTIONS = 128,

    ZSTD_FLAGS = HAS_PLANES | HAS_VERBATIM,
    SECOND_FLAGS = HAS_ROWS | HAS_DECIMAL | HAS_CORRECTIONS
};

/* The kinds of row. The first two are as long as the row above. */
enum {
    ROW_SHIFTED, /* every word takes the anchor's step */
    ROW_STEPPED, /* each takes its own */
    ROW_OF_GAPS  /* plus the number of its gaps */
};

typedef struct packed_stream {
    uint32_t base;  /* added to every integer */
    uint32_t bytes; /* 0 if they all equal the base */
    uint32_t at;    /* where those bytes start in the chunk */
} packed_stream;

typedef struct packed_term {
    packed_stream stream;
    uint32_t shift; /* with TERM_NEGATED */
} packed_term;

/* What is added to each word: a signed integer, and a shifted one. */
typedef struct packed_corrections {
    packed_stream low, high;
    uint32_t shift;
} packed_corrections;

/* A chunk that packed_parse has accepted: each stream lies inside it and is well formed. */
typedef struct packed_chunk {
    uint32_t flags;
    uint32_t word_bytes;
    uint32_t words;     /* the output */
    uint32_t residuals; /* what the rows are made from; without rows, the words */
    uint32_t literals;  /* those that are not copies */
    uint32_t distinct;  /* the words that the terms make */
    uint32_t known;     /* dictionary entries that count as used from the start */
    uint32_t copies;
    uint32_t term_count;
    uint32_t rows;
    uint32_t anchor_is_last; /* in its row, rather than first */
    uint64_t anchor;         /* before the first row's step */
    uint64_t start;          /* of the running sum */
    uint64_t base;           /* of the terms */
    packed_stream kinds, steps, runs, lengths, distances, codes;
    packed_corrections of_literals, of_decimals;
    packed_term terms[MAX_TERMS];
    uint32_t verbatim_at;
} packed_chunk;

/* What can be wrong only with the integers themselves, and so is found while decoding. */
typedef enum packed_fault {
    FAULT_NONE,
    FAULT_DICTIONARY,
    FAULT_COPIES,
    FAULT_ROWS
} packed_fault;

/* The three bytes of a block's header. */
typedef struct block_shape {
    uint8_t width;      /* the low bits that every integer stores */
    uint8_t exceptions; /* the integers that have more */
    uint8_t extra;      /* the high bits that those store */
} block_shape;

SHARED uint32_t bits_to_bytes(uint32_t count, uint32_t width)
{
    return (count * width + 7) / 8;
}

SHARED uint32_t mark_bytes(uint32_t exceptions)
{
    return exceptions < MARK_BYTES ? exceptions : (uint32_t)MARK_BYTES;
}

/* A block's data: the low bits, the exceptions' marks, and their high bits. */
SHARED uint32_t block_bytes(block_shape shape, uint32_t count)
{
    return bits_to_bytes(count, shape.width) + mark_bytes(shape.exceptions) +
           bits_to_bytes(shape.exceptions, shape.extra);
}

SHARED uint32_t blocks_for(uint32_t count)
{
    return (count + BLOCK - 1) / BLOCK;
}

/* The integers in the block that starts at `first`. */
SHARED uint32_t block_count(uint32_t count, uint32_t first)
{
    return count - first < BLOCK ? count - first : (uint32_t)BLOCK;
}

SHARED uint32_t low_mask(uint32_t width)
{
    return (uint32_t)(((uint64_t)1 << width) - 1);
}

/* The bits that a number needs. */
SHARED uint32_t bit_length(uint64_t number)
{
#ifdef __CUDA_ARCH__
    return 64 - __clzll((long long)number);
#else
    return (uint32_t)(64 - __builtin_clzll(number | 1)) - (number == 0);
#endif
}

SHARED uint64_t add_term(uint64_t word, uint32_t integer, uint32_t shift)
{
    const uint64_t term = (uint64_t)integer << (shift & 63);
    return shift & TERM_NEGATED ? word - term : word + term;
}

/* 0, -1, 1, -2, ... become 0, 1, 2, 3, ... */
SHARED uint64_t zigzag(int64_t number)
{
    return (uint64_t)number << 1 ^ (0 - ((uint64_t)number >> 63));
}

SHARED uint64_t unzigzag(uint64_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

SHARED uint64_t add_correction(uint64_t word, uint32_t low, uint32_t high, uint32_t shift)
{
    return word + unzigzag(low) + ((uint64_t)high << shift);
}

/* The older of the two versions that has the stages, so that more readers can take the chunk. */
SHARED codec_id codec_for(uint32_t flags, bool zstd)
{
    if (flags & SECOND_FLAGS)
        return zstd ? CODEC_ZSTD2 : CODEC_PACKED2;
    return zstd ? CODEC_ZSTD : CODEC_PACKED;
}

/* Checks all that can be checked without decoding. With a zstd codec, `stored` is what the frame
 * holds. */
csparse_status packed_parse(packed_chunk *out, const uint8_t *stored, size_t bytes,
                            csparse_type type, int32_t count, codec_id codec);

csparse_status packed_fail(packed_fault fault);

END_C

#endif
