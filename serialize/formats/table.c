#include "serialize/formats/table.h"

#include "serialize/csp/write/entry.h"
#include "serialize/formats/common/gzip.h"
#include "serialize/formats/common/signatures.h"
#include "serialize/formats/mtx/mtx.h"
#include "serialize/formats/npz/npz.h"
#include "serialize/formats/petsc/petsc.h"
#include "src/base/arithmetic.h"
#include "src/base/float_mode.h"
#include "src/matrix/validate.h"

#include <strings.h>

typedef struct file_format {
    const char *name; /* which is also its extension */
    bool (*recognizes)(const void *bytes, size_t size);
    csparse_status (*describe)(csparse_info *out, source *in, const csparse_read_options *options);
    csparse_status (*read)(csparse_matrix **out, source *in, const window *part,
                           const csparse_read_options *options);
    csparse_status (*write)(const csparse_matrix *matrix, sink *out,
                            const csparse_write_options *options);
    bool seeks; /* its reader cannot take a stream */
} file_format;

static bool is_petsc(const void *bytes, size_t size)
{
    return petsc_integer_size(bytes, size) > 0;
}

static const file_format formats[LAST_FORMAT + 1] = {
    [CSPARSE_FORMAT_CSP] = {"csp", framing_recognizes, NULL, NULL, csp_write, false},
    [CSPARSE_FORMAT_MTX] = {"mtx", NULL, mtx_peek, mtx_read, mtx_write, false},
    [CSPARSE_FORMAT_MTX_GZ] = {"mtx.gz", gzip_is_magic, mtx_peek, mtx_read, mtx_write, false},
    [CSPARSE_FORMAT_NPZ] = {"npz", is_zip, npz_peek, npz_read, npz_write, true},
    [CSPARSE_FORMAT_PETSC] = {"petsc", is_petsc, petsc_peek, petsc_read, petsc_write, true}};

csparse_format format_of_bytes(const void *bytes, size_t size)
{
    for (csparse_format format = CSPARSE_FORMAT_CSP; format <= LAST_FORMAT; format++)
        if (formats[format].recognizes && formats[format].recognizes(bytes, size))
            return format;
    return CSPARSE_FORMAT_MTX;
}

csparse_format format_of_path(const char *path)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.'))
        for (csparse_format format = CSPARSE_FORMAT_CSP; format <= LAST_FORMAT; format++)
            if (strcasecmp(dot + 1, formats[format].name) == 0)
                return format;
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
    const file_format *format = &formats[options->format];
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
        status = info ? format->describe(info, in, options) : format->read(out, in, part, options);
    free(held.data);
    return float_mode_leave(&callers, status);
}

csparse_status format_read(csparse_matrix **out, source *in, const window *part,
                           const csparse_read_options *options)
{
    csparse_read_options on_host = *options;
    if (on_host.max_bytes == INT64_MAX)
        on_host.max_bytes = csparse_host_memory();
    return take(out, NULL, in, part, &on_host);
}

csparse_status format_describe(csparse_info *out, source *in, const csparse_read_options *options)
{
    return take(NULL, out, in, NULL, options);
}

/* Only .csp holds a label, and is written from a device. */
csparse_status format_write(const csparse_matrix *matrix, sink *out,
                            const csparse_write_options *options)
{
    const file_format *format = &formats[options->format];
    if (options->format == CSPARSE_FORMAT_CSP)
        return format->write(matrix, out, options);
    if (options->values_only || label_keys((label){options->name, options->metadata}) > 0)
        return fail(CSPARSE_BAD_ARGUMENT, "only .csp holds a name, metadata or values alone");
    TRY(validate_matrix(matrix, options->stream, options->threads, CSPARSE_BAD_ARGUMENT));
    csparse_matrix *copy = NULL;
    if (on_device(matrix->place))
        TRY(csparse_copy(&copy, matrix, csparse_host(options->stream)));
    const fenv_t callers = float_mode_enter();
    const csparse_status status =
        float_mode_leave(&callers, format->write(copy ? copy : matrix, out, options));
    csparse_destroy(copy);
    return status;
}
