#include "serialize/input.h"

#include "serialize/csp/read/reader.h"
#include "serialize/options.h"
#include "src/base/arithmetic.h"
#include "src/base/cpu.h"

/* Enough to tell the formats apart, and less than the shortest message. */
enum {
    SNIFF_BYTES = 16
};

static csparse_status read_within_limits(input_reader reader, void *context, source *in,
                                         const csparse_read_options *options)
{
    if (options->position && (options->format != CSPARSE_FORMAT_CSP || !source_is_seekable(in)))
        return fail(CSPARSE_BAD_ARGUMENT, "only an entry of a .csp file or buffer has a position");
    in->limits = limits_of(options);
    const int outer = cpu_exchange_threads(options->threads);
    const csparse_status status = reader(context, in, options);
    cpu_exchange_threads(outer);
    return status;
}

static csparse_status read_any_format(input_reader reader, void *context, source *in,
                                      csparse_read_options *options)
{
    TRY(source_peek(in, SNIFF_BYTES));
    if (in->peeked == 0)
        return fail(CSPARSE_TRUNCATED, "the file is empty");
    if (options->format == CSPARSE_FORMAT_AUTO)
        options->format = container_recognizes(in->ahead, in->peeked)
                              ? CSPARSE_FORMAT_CSP
                              : foreign_format_of(in->ahead, in->peeked);
    if (options->format != CSPARSE_FORMAT_CSP && is_named(options->name))
        return fail(CSPARSE_NOT_FOUND, "only .csp has named entries");
    return read_within_limits(reader, context, in, options);
}

csparse_status read_from_path(input_reader reader, void *context, const char *path,
                              const csparse_read_options *given)
{
    REQUIRE(path);
    csparse_read_options options;
    TRY(read_options_resolve(&options, given));
    source in;
    csparse_status status = source_open(&in, path, options.timeout_ms);
    if (status == CSPARSE_OK)
        status = read_any_format(reader, context, &in, &options);
    source_close(&in);
    return status == CSPARSE_OK ? status : fail_within(status, "%s", path);
}

csparse_status read_all_from_path(input_reader reader, void *context, const char *path,
                                  const csparse_read_options *given)
{
    REQUIRE(path);
    csparse_read_options options;
    TRY(read_options_resolve(&options, given));
    options.name = NULL;
    options.position = 0;
    return read_from_path(reader, context, path, &options);
}

static csparse_status resolve_for_csp(csparse_read_options *out, const csparse_read_options *given)
{
    TRY(read_options_resolve(out, given));
    if (out->format > CSPARSE_FORMAT_CSP)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "only calls that take a path read other formats than .csp");
    out->format = CSPARSE_FORMAT_CSP;
    return CSPARSE_OK;
}

csparse_status read_from_fd(input_reader reader, void *context, int fd,
                            const csparse_read_options *given)
{
    csparse_read_options options;
    source in;
    TRY(resolve_for_csp(&options, given));
    TRY(source_from_fd(&in, fd, options.timeout_ms));
    const csparse_status status = read_within_limits(reader, context, &in, &options);
    return status == CSPARSE_OK ? status : fail_within(status, "descriptor %d", fd);
}

csparse_status read_from_memory(input_reader reader, void *context, const void *bytes, size_t size,
                                const csparse_read_options *given)
{
    csparse_read_options options;
    TRY(resolve_for_csp(&options, given));
    if (size == 0)
        return fail(CSPARSE_TRUNCATED, "the buffer is empty");
    REQUIRE(bytes);
    source in;
    source_from_memory(&in, bytes, min_size(size, INT64_MAX));
    return read_within_limits(reader, context, &in, &options);
}

csparse_status read_from_callback(input_reader reader, void *context, csparse_read_fn read,
                                  void *read_context, const csparse_read_options *given)
{
    csparse_read_options options;
    TRY(resolve_for_csp(&options, given));
    REQUIRE(read);
    source in;
    source_from_callback(&in, read, read_context);
    return read_within_limits(reader, context, &in, &options);
}
