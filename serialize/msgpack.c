/* The public calls that make a matrix one value of the caller's MessagePack data. */
#include <csparse/msgpack.h>

#include "serialize/csp/write/rehearsal.h"
#include "serialize/save.h"

static csparse_status pack(const csparse_matrix *matrix, msgpack_packer *packer, sink *first_pass,
                           csparse_write_options *options, meter *progress)
{
    const csparse_status status = save_and_close(matrix, first_pass, options);
    if (first_pass->position > UINT32_MAX)
        return fail(CSPARSE_OVER_LIMIT,
                    "the matrix takes 4 GiB or more, which MessagePack cannot hold in one value; "
                    "compress it, or write it after the caller's data with csparse_write");
    TRY(status);
    const int result = msgpack_pack_bin(packer, (size_t)first_pass->position);
    if (result != 0)
        return fail(CSPARSE_IO_ERROR, "the write callback returned %d", result);
    sink out;
    TRY(sink_open(&out, csparse_callbacks(NULL, packer->callback, packer->data), options,
                  progress));
    TRY(rehearsal_is_kept(first_pass) ? sink_close(&out, rehearsal_replay(first_pass, &out))
                                      : save_and_close(matrix, &out, options));
    return rehearsal_check(first_pass, out.position);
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
    const csparse_info info = csparse_get_info(matrix);
    sink first_pass;
    rehearsal_open(&first_pass, resolved.compression, info_bytes(&info), UINT32_MAX, 1, &progress);
    const csparse_status status = pack(matrix, packer, &first_pass, &resolved, &progress);
    free(first_pass.memory.data);
    return status;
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
