#include "serialize/formats/table.h"

#include "serialize/formats/common/gzip.h"
#include "serialize/formats/common/signatures.h"
#include "serialize/formats/mtx/mtx.h"
#include "serialize/formats/npz/npz.h"
#include "serialize/formats/petsc/petsc.h"
#include "src/base/arithmetic.h"
#include "src/base/float_mode.h"

#include <strings.h>

typedef struct foreign_format {
    const char *ending;
    bool seeks; /* its reader cannot take a stream */
    csparse_status (*read)(csparse_matrix **out, source *in, const window *part,
                           const csparse_read_options *options);
    csparse_status (*peek)(csparse_info *out, source *in, const csparse_read_options *options);
    csparse_status (*write)(const csparse_matrix *matrix, sink *out,
                            const csparse_write_options *options);
} foreign_format;

static const foreign_format formats[LAST_FORMAT + 1] = {
    [CSPARSE_FORMAT_MTX] = {".mtx", false, mtx_read, mtx_peek, mtx_write},
    [CSPARSE_FORMAT_MTX_GZ] = {".mtx.gz", false, mtx_read, mtx_peek, mtx_write},
    [CSPARSE_FORMAT_NPZ] = {".npz", true, npz_read, npz_peek, npz_write},
    [CSPARSE_FORMAT_PETSC] = {".petsc", true, petsc_read, petsc_peek, petsc_write}};

csparse_format foreign_format_of(const uint8_t *bytes, size_t size)
{
    if (is_zip(bytes, size))
        return CSPARSE_FORMAT_NPZ;
    if (petsc_integer_size(bytes, size) > 0)
        return CSPARSE_FORMAT_PETSC;
    return gzip_is_magic(bytes, size) ? CSPARSE_FORMAT_MTX_GZ : CSPARSE_FORMAT_MTX;
}

csparse_format format_of_path(const char *path)
{
    const size_t length = strlen(path);
    for (csparse_format format = CSPARSE_FORMAT_CSP + 1; format <= LAST_FORMAT; format++) {
        const size_t tail = strlen(formats[format].ending);
        if (length >= tail && strcasecmp(path + length - tail, formats[format].ending) == 0)
            return format;
    }
    return CSPARSE_FORMAT_CSP;
}

/* Triplets, headers and the objects after a matrix make a file larger than its matrix. */
static csparse_status read_to_end(byte_list *out, source *in, int64_t max_bytes)
{
    const int64_t limit = min_i64(add_saturated(multiply_saturated(max_bytes, 4), (int64_t)MIB),
                                  csparse_host_memory() / 2);
    for (size_t got = MIB; got == MIB; out->size += got) {
        TRY(check_limit("this format is read from a stream into memory, and the bytes so far are",
                        in->position, limit, "4 times max_bytes, or half the memory"));
        TRY(byte_list_reserve(out, out->size + MIB));
        TRY(source_read(in, out->data + out->size, MIB, &got));
    }
    return CSPARSE_OK;
}

/* Reads the info, or if that is NULL the matrix. */
static csparse_status take(csparse_matrix **out, csparse_info *info, source *in, const window *part,
                           const csparse_read_options *options)
{
    const foreign_format *format = &formats[options->format];
    byte_list held = {0};
    source whole;
    csparse_status status = CSPARSE_OK;
    if (format->seeks && !source_is_seekable(in)) {
        status = read_to_end(&held, in, options->max_bytes);
        source_from_memory(&whole, held.data, held.size);
        whole.limits = in->limits;
        in = &whole;
    }
    const fenv_t callers = float_mode_enter();
    if (status == CSPARSE_OK)
        status = info ? format->peek(info, in, options) : format->read(out, in, part, options);
    free(held.data);
    return float_mode_leave(&callers, status);
}

csparse_status foreign_read(csparse_matrix **out, source *in, const window *part,
                            const csparse_read_options *options)
{
    csparse_read_options on_host = *options;
    if (on_host.max_bytes == INT64_MAX)
        on_host.max_bytes = csparse_host_memory();
    return take(out, NULL, in, part, &on_host);
}

csparse_status foreign_peek(csparse_info *out, source *in, const csparse_read_options *options)
{
    return take(NULL, out, in, NULL, options);
}

csparse_status foreign_write(const csparse_matrix *matrix, sink *out,
                             const csparse_write_options *options)
{
    const fenv_t callers = float_mode_enter();
    return float_mode_leave(&callers, formats[options->format].write(matrix, out, options));
}
