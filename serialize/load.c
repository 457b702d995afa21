/* The public calls that read a whole matrix. */
#include "serialize/load.h"

#include "serialize/csp/read/reader.h"
#include "serialize/formats/table.h"
#include "src/matrix/retype.h"
#include "src/ops/common/prepared_matrix.h"
#include "src/ops/structure/rearrange.h"

#include <csparse/structure.h>

static csparse_status convert(prepared_matrix *at, const csparse_read_options *options)
{
    const csparse_info info = csparse_get_info(at->now);
    csparse_info wanted = info;
    TRY(info_as_requested(&wanted, options));
    if (memcmp(&wanted, &info, sizeof info) != 0)
        TRY(prepared_advance(at, retype_host(&at->next, at->now, &wanted, options->threads)));
    if (options->layout && options->layout != info.layout)
        TRY(prepared_advance(
            at, on_device(at->now->place)
                    ? csparse_convert(&at->next, at->now, options->layout, options->place.stream)
                    : switch_layout_host(&at->next, at->now, options->threads)));
    if (at->now->place.memory != options->place.memory)
        TRY(prepared_advance(at, csparse_copy(&at->next, at->now, options->place)));
    return CSPARSE_OK;
}

csparse_status conform(csparse_matrix **matrix, const csparse_read_options *options)
{
    prepared_matrix steps = {.now = *matrix, .owned = *matrix};
    const csparse_status status = convert(&steps, options);
    return matrix_publish(matrix, steps.owned, status);
}

csparse_status read_matrix(void *out, source *in, const csparse_read_options *options)
{
    TRY(options->format == CSPARSE_FORMAT_CSP ? container_read(out, in, options)
                                              : foreign_read(out, in, NULL, options));
    return conform(out, options);
}

csparse_status csparse_load(csparse_matrix **out, const char *path,
                            const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    return read_from_path(read_matrix, out, path, options);
}

csparse_status csparse_recv(csparse_matrix **out, int fd, const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    return read_from_fd(read_matrix, out, fd, options);
}

csparse_status csparse_deserialize(csparse_matrix **out, const void *bytes, size_t size,
                                   const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    return read_from_memory(read_matrix, out, bytes, size, options);
}

csparse_status csparse_read(csparse_matrix **out, csparse_read_fn read, void *context,
                            const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    return read_from_callback(read_matrix, out, read, context, options);
}
