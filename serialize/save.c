/* The public calls that write one matrix. */
#include "serialize/save.h"

#include "src/base/cpu.h"

csparse_status save_prepare(csparse_write_options *out, meter *progress,
                            const csparse_matrix *matrix, const csparse_write_options *given)
{
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    TRY(write_options_resolve(out, given));
    meter_start(progress, METER_OPTIONS(*out));
    return place_await(matrix->place, &out->stream);
}

csparse_status save_and_close(const csparse_matrix *matrix, sink *out,
                              csparse_write_options *options)
{
    if (options->format == CSPARSE_FORMAT_AUTO)
        options->format = out->to.path ? format_of_path(out->to.path) : CSPARSE_FORMAT_CSP;
    choose_compression(options, out);
    const int outer = cpu_exchange_threads(options->threads);
    const csparse_status status = format_write(matrix, out, options);
    cpu_exchange_threads(outer);
    return sink_close(out, status);
}

static csparse_status save(const csparse_matrix *matrix, csparse_endpoint to,
                           const csparse_write_options *given)
{
    csparse_write_options options;
    sink out;
    meter progress;
    endpoint_clear(to);
    TRY(save_prepare(&options, &progress, matrix, given));
    TRY(at_endpoint(&to, sink_open(&out, to, &options, &progress)));
    sink_allow_thread(&out, options.threads);
    return at_endpoint(&to, save_and_close(matrix, &out, &options));
}

csparse_status csparse_save(const csparse_matrix *matrix, const char *path,
                            const csparse_write_options *options)
{
    return save(matrix, csparse_path(path), options);
}

csparse_status csparse_send(const csparse_matrix *matrix, int fd,
                            const csparse_write_options *options)
{
    return save(matrix, csparse_fd(fd), options);
}

csparse_status csparse_serialize(const csparse_matrix *matrix, void **bytes, size_t *size,
                                 const csparse_write_options *options)
{
    return save(matrix, csparse_new_buffer(bytes, size), options);
}

csparse_status csparse_serialize_into(const csparse_matrix *matrix, void *bytes, size_t capacity,
                                      size_t *size, const csparse_write_options *options)
{
    return save(matrix, csparse_fixed_buffer(bytes, capacity, size), options);
}

csparse_status csparse_write(const csparse_matrix *matrix, csparse_write_fn write, void *context,
                             const csparse_write_options *options)
{
    return save(matrix, csparse_callbacks(NULL, write, context), options);
}
