/* The public writing calls: each picks a sink and a format, and the writers do the rest. */
#include "serialize/csp/write/entry.h"
#include "serialize/options.h"
#include "src/base/cpu.h"
#include "src/matrix/validate.h"

/* A matrix to write, and how. */
typedef struct request {
    const csparse_matrix *matrix;
    csparse_info info;
    csparse_write_options options;
} request;

static csparse_status start(request *out, const csparse_matrix *matrix,
                            const csparse_write_options *options)
{
    out->matrix = matrix;
    TRY(matrix_describe(&out->info, matrix));
    TRY(write_options_resolve(&out->options, options));
    return place_await(matrix->place, &out->options.stream);
}

/* Other formats are written from the host, wherever the matrix is. */
static csparse_status write_foreign(const request *r, sink *out)
{
    if (r->options.values_only || label_keys((label){r->options.name, r->options.metadata}) > 0)
        return fail(CSPARSE_BAD_ARGUMENT, "only .csp holds a name, metadata or values alone");
    TRY(validate_matrix(r->matrix, r->options.stream, r->options.threads, CSPARSE_BAD_ARGUMENT));
    csparse_matrix *copy = NULL;
    if (on_device(r->matrix->place))
        TRY(csparse_copy(&copy, r->matrix, csparse_host(r->options.stream)));
    const csparse_status status = foreign_write(copy ? copy : r->matrix, out, &r->options);
    csparse_destroy(copy);
    return status;
}

static csparse_status write_and_close(request *r, sink *out)
{
    choose_compression(&r->options, out);
    const int outer = cpu_exchange_threads(r->options.threads);
    const csparse_status status = r->options.format > CSPARSE_FORMAT_CSP
                                      ? write_foreign(r, out)
                                      : container_write(r->matrix, &r->info, out, &r->options);
    cpu_exchange_threads(outer);
    return sink_close(out, status);
}

csparse_status csparse_save(const csparse_matrix *matrix, const char *path,
                            const csparse_write_options *options)
{
    request r;
    REQUIRE(path);
    TRY(start(&r, matrix, options));
    if (r.options.format == CSPARSE_FORMAT_AUTO)
        r.options.format = format_of_path(path);
    sink out;
    csparse_status status = sink_open(&out, path, !r.options.no_fsync, r.options.timeout_ms);
    if (status == CSPARSE_OK)
        status = write_and_close(&r, &out);
    return status == CSPARSE_OK ? status : fail_within(status, "%s", path);
}

csparse_status csparse_send(const csparse_matrix *matrix, int fd,
                            const csparse_write_options *options)
{
    request r;
    sink out;
    TRY(start(&r, matrix, options));
    TRY(sink_to_fd(&out, fd, r.options.timeout_ms));
    const csparse_status status = write_and_close(&r, &out);
    return status == CSPARSE_OK ? status : fail_within(status, "descriptor %d", fd);
}

csparse_status csparse_serialize(const csparse_matrix *matrix, void **bytes, size_t *size,
                                 const csparse_write_options *options)
{
    if (size)
        *size = 0;
    REQUIRE(bytes);
    *bytes = NULL;
    REQUIRE(size);
    request r;
    TRY(start(&r, matrix, options));
    sink out;
    sink_to_new_memory(&out);
    const csparse_status status = write_and_close(&r, &out);
    if (status != CSPARSE_OK) {
        free(out.memory.data);
        return status;
    }
    void *fitted = realloc(out.memory.data, out.memory.size);
    *bytes = fitted ? fitted : out.memory.data;
    *size = out.memory.size;
    return CSPARSE_OK;
}

csparse_status csparse_serialize_into(const csparse_matrix *matrix, void *bytes, size_t capacity,
                                      size_t *size, const csparse_write_options *options)
{
    REQUIRE(size);
    *size = 0;
    if (capacity > 0)
        REQUIRE(bytes);
    request r;
    TRY(start(&r, matrix, options));
    sink out;
    sink_to_memory(&out, bytes, capacity);
    TRY(write_and_close(&r, &out));
    *size = (size_t)out.position;
    if (bytes && *size > capacity)
        return fail(CSPARSE_OVER_LIMIT, "the message takes %zu bytes, but the buffer has %zu",
                    *size, capacity);
    return CSPARSE_OK;
}

csparse_status csparse_write(const csparse_matrix *matrix, csparse_write_fn write, void *context,
                             const csparse_write_options *options)
{
    request r;
    REQUIRE(write);
    TRY(start(&r, matrix, options));
    sink out;
    sink_to_callback(&out, write, context);
    return write_and_close(&r, &out);
}
