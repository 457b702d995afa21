/* The public calls that make a matrix one value of the caller's MessagePack data. */
#include <csparse/msgpack.h>

#include "serialize/save.h"

static csparse_status measure(int64_t *out, const csparse_matrix *matrix,
                              csparse_write_options *options, meter *progress)
{
    sink counter = {.kind = SINK_FIXED, .measures_up_to = UINT32_MAX};
    if (options->compression > CSPARSE_COMPRESS_NONE) /* otherwise no data is read */
        counter.channel.meter = progress;
    const csparse_status status = save_and_close(matrix, &counter, options);
    *out = counter.position;
    if (*out > UINT32_MAX)
        return fail(CSPARSE_OVER_LIMIT,
                    "the matrix takes 4 GiB or more, which MessagePack cannot hold in one value; "
                    "compress it, or write it after the caller's data with csparse_write");
    return status;
}

csparse_status csparse_msgpack_pack(const csparse_matrix *matrix, msgpack_packer *packer,
                                    const csparse_write_options *options)
{
    csparse_write_options resolved;
    meter progress;
    REQUIRE(packer);
    REQUIRE(packer->callback);
    TRY(save_prepare(&resolved, &progress, matrix, options));
    if (resolved.format > CSPARSE_FORMAT_CSP)
        return fail(CSPARSE_BAD_ARGUMENT, "a MessagePack value holds only .csp");
    int64_t length;
    TRY(measure(&length, matrix, &resolved, &progress));
    const int result = msgpack_pack_bin(packer, (size_t)length);
    if (result != 0)
        return fail(CSPARSE_IO_ERROR, "the write callback returned %d", result);
    sink out;
    TRY(sink_open(&out, csparse_callbacks(NULL, packer->callback, packer->data), &resolved,
                  &progress));
    TRY(save_and_close(matrix, &out, &resolved));
    return out.position == length
               ? CSPARSE_OK
               : fail(CSPARSE_BAD_ARGUMENT, "the matrix changed while it was being packed");
}

csparse_status csparse_msgpack_unpack(csparse_matrix **out, const msgpack_object *value,
                                      const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(value);
    if (value->type != MSGPACK_OBJECT_BIN)
        return fail(CSPARSE_WRONG_FORMAT,
                    "the value has msgpack-c's type %d, but a packed matrix is a bin",
                    (int)value->type);
    return csparse_deserialize(out, value->via.bin.ptr, value->via.bin.size, options);
}
