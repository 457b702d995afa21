/* The public reading calls: each picks a source and a format, and the readers do the rest. */
#include "serialize/container/reader.h"
#include "serialize/formats/mtx.h"
#include "serialize/list.h"
#include "serialize/options.h"
#include "src/base/arithmetic.h"
#include "src/matrix/retype.h"
#include "src/ops/rearrange.h"

#include <csparse/structure.h>

#include <string.h>

/* Enough to tell the formats apart, and less than the shortest message. */
enum {
    SNIFF_BYTES = 16
};

/* One step of a chain of conversions: the result takes the place of its input. */
static csparse_status replace(csparse_matrix **matrix, csparse_matrix *const *result,
                              csparse_status status)
{
    csparse_destroy(*matrix);
    *matrix = *result;
    return status;
}

/* Gives a matrix whatever the options ask for that its reader has not, or destroys it. */
static csparse_status conform(csparse_matrix **matrix, const csparse_read_options *options)
{
    const csparse_info info = csparse_get_info(*matrix);
    csparse_info wanted = info;
    csparse_matrix *next = NULL;
    TRY(matrix_publish(matrix, *matrix, info_as_requested(&wanted, options)));
    if (memcmp(&wanted, &info, sizeof info) != 0)
        TRY(replace(matrix, &next, retype_host(&next, *matrix, &wanted, options->threads)));
    if (options->layout && options->layout != info.layout)
        TRY(replace(matrix, &next,
                    on_device((*matrix)->place)
                        ? csparse_convert(&next, *matrix, options->layout, options->place.stream)
                        : switch_layout_host(&next, *matrix, options->threads)));
    if ((*matrix)->place.memory != options->place.memory)
        TRY(replace(matrix, &next, csparse_copy(&next, *matrix, options->place)));
    return CSPARSE_OK;
}

static csparse_status read_csp(csparse_matrix **out, source *in,
                               const csparse_read_options *options)
{
    TRY(container_read(out, in, options));
    if (out)
        return conform(out, options);
    char byte;
    size_t more;
    TRY(source_read(in, &byte, 1, &more));
    return more ? fail(CSPARSE_CORRUPT, "the message ends at byte %" PRId64 ", but more follow",
                       in->position - 1)
                : CSPARSE_OK;
}

/* Other formats are parsed on the host, wherever the matrix goes. */
static csparse_status read_foreign(csparse_matrix **out, source *in,
                                   const csparse_read_options *options)
{
    csparse_read_options on_host = *options;
    if (options->max_bytes == INT64_MAX)
        on_host.max_bytes = memory_total();
    csparse_matrix *made;
    TRY(mtx_read(&made, in, &on_host));
    if (!out) {
        csparse_destroy(made);
        return CSPARSE_OK;
    }
    *out = made;
    return conform(out, options);
}

static csparse_status find_format(csparse_format *format, source *in)
{
    TRY(source_peek(in, SNIFF_BYTES));
    if (in->peeked == 0)
        return fail(CSPARSE_TRUNCATED, "the file is empty");
    if (*format == CSPARSE_FORMAT_AUTO)
        *format =
            container_recognizes(in->ahead, in->peeked) ? CSPARSE_FORMAT_CSP : CSPARSE_FORMAT_MTX;
    return CSPARSE_OK;
}

/* Where the result of reading a path goes. At most one is set; with none the file is only checked.
 */
typedef struct request {
    csparse_matrix **matrix;
    csparse_info *info;
    csparse_contents **contents;
} request;

static csparse_status read_format(request wanted, bool is_csp, source *in,
                                  const csparse_read_options *options)
{
    if (wanted.contents)
        return is_csp ? list_csp(wanted.contents, in) : list_mtx(wanted.contents, in);
    if (wanted.info)
        return is_csp ? container_peek(wanted.info, in) : mtx_peek(wanted.info, in);
    return is_csp ? read_csp(wanted.matrix, in, options) : read_foreign(wanted.matrix, in, options);
}

static csparse_status read_source(request wanted, source *in, const csparse_read_options *options)
{
    csparse_format format = options->format;
    TRY(find_format(&format, in));
    const bool is_csp = format == CSPARSE_FORMAT_CSP;
    const csparse_status status = read_format(wanted, is_csp, in, options);
    if (status == CSPARSE_WRONG_FORMAT && !is_csp && options->format == CSPARSE_FORMAT_AUTO)
        return fail_within(status, "neither .csp nor Matrix Market");
    return status;
}

static csparse_status read_path(request wanted, const char *path, const csparse_read_options *given)
{
    REQUIRE(path);
    csparse_read_options options;
    TRY(read_options_resolve(&options, given));
    if (!wanted.matrix) {
        options.offset_type = options.index_type = options.value_type = CSPARSE_SAME_TYPE;
        options.layout = CSPARSE_SAME_LAYOUT;
    }
    source in;
    csparse_status status = source_open(&in, path, options.timeout_ms);
    if (status == CSPARSE_OK)
        status = read_source(wanted, &in, &options);
    source_close(&in);
    return status == CSPARSE_OK ? status : fail_within(status, "%s", path);
}

csparse_status csparse_load(csparse_matrix **out, const char *path,
                            const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    return read_path((request){.matrix = out}, path, options);
}

csparse_status csparse_peek(csparse_info *out, const char *path,
                            const csparse_read_options *options)
{
    REQUIRE(out);
    const csparse_status status = read_path((request){.info = out}, path, options);
    if (status != CSPARSE_OK)
        *out = (csparse_info){0};
    return status;
}

csparse_status csparse_list(csparse_contents **out, const char *path,
                            const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    return read_path((request){.contents = out}, path, options);
}

csparse_status csparse_verify(const char *path, const csparse_read_options *options)
{
    return read_path((request){0}, path, options);
}

/* The start of the calls that take only our format. */
static csparse_status start_message(csparse_matrix **out, csparse_read_options *options,
                                    const csparse_read_options *given)
{
    REQUIRE(out);
    *out = NULL;
    TRY(read_options_resolve(options, given));
    if (options->format > CSPARSE_FORMAT_CSP)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "only calls that take a path read other formats than .csp");
    return CSPARSE_OK;
}

csparse_status csparse_recv(csparse_matrix **out, int fd, const csparse_read_options *options)
{
    csparse_read_options resolved;
    source in;
    TRY(start_message(out, &resolved, options));
    TRY(source_from_fd(&in, fd, resolved.timeout_ms));
    const csparse_status status = read_csp(out, &in, &resolved);
    return status == CSPARSE_OK ? status : fail_within(status, "descriptor %d", fd);
}

csparse_status csparse_deserialize(csparse_matrix **out, const void *bytes, size_t size,
                                   const csparse_read_options *options)
{
    csparse_read_options resolved;
    TRY(start_message(out, &resolved, options));
    if (size == 0)
        return fail(CSPARSE_TRUNCATED, "the buffer is empty");
    REQUIRE(bytes);
    source in;
    source_from_memory(&in, bytes, min_size(size, INT64_MAX));
    return read_csp(out, &in, &resolved);
}

csparse_status csparse_read(csparse_matrix **out, csparse_read_fn read, void *context,
                            const csparse_read_options *options)
{
    csparse_read_options resolved;
    TRY(start_message(out, &resolved, options));
    REQUIRE(read);
    source in;
    source_from_callback(&in, read, context);
    return read_csp(out, &in, &resolved);
}
