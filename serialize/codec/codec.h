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
    CODEC_COUNT
} codec_id;

/* The working memory of one thread. Start from NULL; the calls below make it on first need. */
typedef struct encoder encoder;
typedef struct decoder decoder;

void encoder_free(encoder *work);
void decoder_free(decoder *work);

/* Elements of one array, in host memory. */
typedef struct element_run {
    const void *data;
    csparse_type type;
    int32_t count; /* at most 65536 */
    bool ascends;  /* mostly: they are offsets or indices */
} element_run;

/* Compresses the run into `out`, which has room for it uncompressed. If compression does not pay,
 * *codec is CODEC_RAW and `out` is left alone. The bytes depend on nothing but the run and the
 * mode. */
csparse_status chunk_encode(codec_id *codec, void *out, size_t *bytes, encoder **work,
                            element_run run, csparse_compression mode);

/* Decodes any bytes safely, or gives CSPARSE_CORRUPT. The codec is not CODEC_RAW. */
csparse_status chunk_decode(void *out, csparse_type type, int32_t count, decoder **work,
                            codec_id codec, const uint8_t *stored, size_t bytes);

END_C

#endif
