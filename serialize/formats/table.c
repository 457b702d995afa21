#include "serialize/formats/table.h"

#include "serialize/csp/write/entry.h"
#include "serialize/formats/common/gzip.h"
#include "serialize/formats/common/signatures.h"
#include "serialize/formats/mtx/mtx.h"
#include "serialize/formats/npz/npz.h"
#include "serialize/formats/petsc/petsc.h"
#include "src/base/float_mode.h"
#include "src/matrix/validate.h"

#include <strings.h>

typedef struct file_format {
    const char *name; /* which is also its extension */
    bool (*recognizes)(const void *bytes, size_t size);
    csparse_status (*describe)(csparse_entry *out, source *in, const csparse_read_options *options);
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

const char *csparse_format_name(csparse_format format)
{
    return (unsigned)format <= LAST_FORMAT ? formats[format].name : NULL;
}

static csparse_status prepare_source(source *in, const csparse_read_options *options)
{
    in->position = 0;
    if (!source_is_seekable(in) && formats[options->format].seeks) {
        TRY(meter_count_transfers(in->channel.meter, -1));
        TRY(source_hold(in, options->max_bytes));
    }
    return meter_count_transfers(in->channel.meter, in->size);
}

csparse_status format_describe(csparse_entry *out, source *in, const csparse_read_options *options)
{
    TRY(prepare_source(in, options));
    const fenv_t callers = float_mode_enter();
    return float_mode_leave(&callers, formats[options->format].describe(out, in, options));
}

csparse_status format_read(csparse_matrix **out, source *in, const window *part,
                           const csparse_read_options *options)
{
    csparse_read_options on_host = *options;
    if (on_host.max_bytes == INT64_MAX)
        on_host.max_bytes = csparse_host_memory();
    TRY(prepare_source(in, &on_host));
    const fenv_t callers = float_mode_enter();
    return float_mode_leave(&callers, formats[options->format].read(out, in, part, &on_host));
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
    TRY(meter_count_transfers(out->channel.meter, -1));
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
