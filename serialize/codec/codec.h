/* One chunk to bytes and back, with no I/O. docs/codecs.md specifies the bytes. */
#ifndef CSPARSE_CODEC_CODEC_H
#define CSPARSE_CODEC_CODEC_H

#include "src/base/memory.h"
#include "src/base/types.h"

#include <csparse/io.h>

BEGIN_C

#define MAX_CHUNK_BYTES MIB

/* The coders move whole vectors, so they touch up to this many bytes past the stored ones. Every
 * buffer of stored bytes must have them. */
enum {
    CODEC_SLACK = 64
};

typedef enum codec_id {
    CODEC_RAW,
    CODEC_PACKED,
    CODEC_ZSTD,
    CODEC_PACKED2,
    CODEC_ZSTD2,
    CODEC_COUNT
} codec_id;

enum {
    NEWEST_CODEC_VERSION = 2
};

static inline bool codec_is_packed(codec_id codec)
{
    return codec == CODEC_PACKED || codec == CODEC_PACKED2;
}

static inline bool codec_is_zstd(codec_id codec)
{
    return codec == CODEC_ZSTD || codec == CODEC_ZSTD2;
}

enum {
    FEWEST_PACKED_BYTES = 256 /* below these, headers eat what packing saves */
};

/* A raw chunk needs no decoding, so `fast` takes no less gain than this. */
SHARED bool worth_decoding(size_t packed, size_t raw)
{
    return packed < raw - raw / 6;
}

/* Each stage costs the decoder time too. */
SHARED bool stage_pays(size_t with, size_t without)
{
    return with < without - without / 32;
}

/* The working memory of one thread. Start from NULL; the calls below make it on first need. */
typedef struct encoder encoder;
typedef struct decoder decoder;

encoder *encoder_new(void); /* for whoever must know early; NULL if memory is refused */
void encoder_free(encoder *work);
void decoder_free(decoder *work);

/* Where a run's elements stand to one another, as far as the encoder may expect. */
typedef enum element_order {
    ORDER_NONE,
    ORDER_RISING, /* offsets */
    ORDER_ROWS    /* indices, which mostly rise and then fall to the next line's first */
} element_order;

/* Elements of one array. */
typedef struct element_run {
    const void *data;
    csparse_type type;
    int32_t count; /* within the format's limits for a compressed chunk */
    element_order order;
    bool follows; /* it goes on from the encoder's last run, whose plan may serve again */
} element_run;

/* Compresses a run in host memory into `out`, which has room for it uncompressed. If compression
 * does not pay, *codec is CODEC_RAW and `out` is left alone. The bytes depend on nothing but the
 * run, any that it follows, the mode and the version, which is that of the newest codecs that may
 * be used. */
csparse_status chunk_encode(codec_id *codec, void *out, size_t *bytes, encoder **work,
                            element_run run, csparse_compression mode, int version);

/* Decodes any bytes safely, or gives CSPARSE_CORRUPT. The codec is not CODEC_RAW. */
csparse_status chunk_decode(void *out, csparse_type type, int32_t count, decoder **work,
                            codec_id codec, const uint8_t *stored, size_t bytes);

END_C

#endif
