#include "serialize/codec/unpack.h"
#include "src/base/cpu.h"
#include "src/base/float_mode.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

struct decoder {
    ZSTD_DCtx *zstd;
    uint8_t *inflated; /* [MAX_INFLATED_BYTES + CODEC_SLACK] */
    uint8_t *scratch;  /* [SCRATCH_BYTES] */
};

void decoder_free(decoder *work)
{
    if (!work)
        return;
    ZSTD_freeDCtx(work->zstd);
    free(work->inflated);
    free(work->scratch);
    free(work);
}

static csparse_status inflate(size_t *inflated, decoder *work, const uint8_t *stored, size_t bytes)
{
    if (!work->inflated)
        work->inflated = memory_sparse(MAX_INFLATED_BYTES + CODEC_SLACK);
    if (!work->zstd)
        work->zstd = ZSTD_createDCtx();
    if (!work->inflated || !work->zstd)
        return fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a zstd decoder");
    /* zstd would also take several frames, skippable ones, and the formats from before 0.8. */
    if (bytes < sizeof(uint32_t) || memcmp(stored, &(uint32_t){ZSTD_MAGICNUMBER}, 4) != 0 ||
        ZSTD_findFrameCompressedSize(stored, bytes) != bytes)
        return fail(CSPARSE_CORRUPT, "the data is not one zstd frame");
    *inflated = ZSTD_decompressDCtx(work->zstd, work->inflated, MAX_INFLATED_BYTES, stored, bytes);
    if (ZSTD_isError(*inflated))
        return fail(ZSTD_getErrorCode(*inflated) == ZSTD_error_memory_allocation
                        ? CSPARSE_OUT_OF_MEMORY
                        : CSPARSE_CORRUPT,
                    "zstd reports: %s", ZSTD_getErrorName(*inflated));
    return CSPARSE_OK;
}

csparse_status chunk_decode(void *out, csparse_type type, int32_t count, decoder **work,
                            codec_id codec, const uint8_t *stored, size_t bytes)
{
    if (!*work)
        *work = memory_zeroed(1, sizeof **work);
    if (*work && !(*work)->scratch)
        (*work)->scratch = memory_sparse(SCRATCH_BYTES);
    if (!*work || !(*work)->scratch)
        return CSPARSE_OUT_OF_MEMORY;
    if (codec_is_zstd(codec)) {
        TRY(inflate(&bytes, *work, stored, bytes));
        stored = (*work)->inflated;
    }
    packed_chunk chunk;
    TRY(packed_parse(&chunk, stored, bytes, type, count, codec));
    const fenv_t callers = float_mode_enter();
    const packed_fault fault =
        (cpu_has_avx2() ? unpack_avx2 : unpack_portable)(out, &chunk, stored, (*work)->scratch);
    return float_mode_leave(&callers, fault ? packed_fail(fault) : CSPARSE_OK);
}
