/* The public calls that write one matrix. */
#include "serialize/save.h"

#include "serialize/csp/write/entry.h"
#include "serialize/output.h"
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

static csparse_status commit_entry(output *o, const csparse_matrix *matrix,
                                   csparse_write_options *options)
{
    const csparse_info info = csparse_get_info(matrix);
    choose_compression(options, &o->out);
    TRY(output_check_name(o, options->name,
                          options->values_only ? CSPARSE_ENTRY_VALUES : CSPARSE_ENTRY_MATRIX));
    TRY(writer_check_room(&o->records, matrix_entry_records(&info, options)));
    TRY(write_matrix_entry(&o->records, matrix, options));
    return output_commit(o);
}

static csparse_status append(const csparse_matrix *matrix, csparse_endpoint to,
                             csparse_write_options *options, bool spares_device)
{
    if ((options->format ? options->format : format_of_path(to.path)) != CSPARSE_FORMAT_CSP)
        return fail(CSPARSE_BAD_ARGUMENT, "only a .csp file can be appended to");
    output o;
    csparse_status status = output_open(&o, to, options);
    o.out.spares_device = spares_device;
    if (status == CSPARSE_OK)
        status = commit_entry(&o, matrix, options);
    output_free(&o);
    return status;
}

static csparse_status save_prepared(const csparse_matrix *matrix, csparse_endpoint to,
                                    csparse_write_options *options, meter *progress,
                                    bool spares_device)
{
    if (options->append && to.path)
        return append(matrix, to, options, spares_device);
    sink out;
    TRY(sink_open(&out, to, options, progress));
    out.spares_device = spares_device;
    sink_allow_thread(&out, options->threads);
    return save_and_close(matrix, &out, options);
}

csparse_status save_snapshot(const csparse_matrix *matrix, csparse_endpoint to,
                             csparse_write_options *options)
{
    meter progress;
    meter_start(&progress, METER_OPTIONS(*options));
    return save_prepared(matrix, to, options, &progress, true);
}

static csparse_status save(const csparse_matrix *matrix, csparse_endpoint to,
                           const csparse_write_options *given)
{
    csparse_write_options options;
    meter progress;
    endpoint_clear(to);
    TRY(save_prepare(&options, &progress, matrix, given));
    return at_endpoint(&to, save_prepared(matrix, to, &options, &progress, false));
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
