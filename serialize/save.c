/* The public calls that write one matrix. */
#include "serialize/options.h"
#include "src/base/cpu.h"

static csparse_status write_and_close(const csparse_matrix *matrix, sink *out,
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
    csparse_info info;
    csparse_write_options options;
    sink out;
    if (to.new_bytes)
        *to.new_bytes = NULL;
    if (to.written)
        *to.written = 0;
    TRY(matrix_describe(&info, matrix));
    TRY(write_options_resolve(&options, given));
    TRY(place_await(matrix->place, &options.stream));
    TRY(at_endpoint(&to, sink_open(&out, to, &options)));
    return at_endpoint(&to, write_and_close(matrix, &out, &options));
}

csparse_status csparse_save(const csparse_matrix *matrix, const char *path,
                            const csparse_write_options *options)
{
    return save(matrix, ENDPOINT(PATH, .path = path), options);
}

csparse_status csparse_send(const csparse_matrix *matrix, int fd,
                            const csparse_write_options *options)
{
    return save(matrix, ENDPOINT(FD, .fd = fd), options);
}

csparse_status csparse_serialize(const csparse_matrix *matrix, void **bytes, size_t *size,
                                 const csparse_write_options *options)
{
    return save(matrix, ENDPOINT(NEW_BUFFER, .new_bytes = bytes, .written = size), options);
}

csparse_status csparse_serialize_into(const csparse_matrix *matrix, void *bytes, size_t capacity,
                                      size_t *size, const csparse_write_options *options)
{
    return save(matrix, ENDPOINT(FIXED_BUFFER, .bytes = bytes, .size = capacity, .written = size),
                options);
}

csparse_status csparse_write(const csparse_matrix *matrix, csparse_write_fn write, void *context,
                             const csparse_write_options *options)
{
    return save(matrix, ENDPOINT(CALLBACKS, .write = write, .context = context), options);
}
