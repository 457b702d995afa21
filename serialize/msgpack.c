/* The public calls that make a matrix one value of the caller's MessagePack data. */
#include <csparse/msgpack.h>

#include "serialize/csp/write/rehearsal.h"
#include "serialize/save.h"

typedef struct packing {
    const csparse_matrix *matrix;
    csparse_write_options options;
    meter progress;
} packing;

static csparse_status write_message(void *context, sink *out)
{
    packing *job = context;
    return save_and_close(job->matrix, out, &job->options);
}

static csparse_status pack(packing *job, msgpack_packer *packer, sink *first_pass)
{
    const csparse_info info = csparse_get_info(job->matrix);
    const csparse_status status =
        rehearse(first_pass, (rehearsal){write_message, job, job->options.compression,
                                         info_bytes(&info), UINT32_MAX, 1, &job->progress});
    if (first_pass->position > UINT32_MAX)
        return fail(CSPARSE_OVER_LIMIT,
                    "the matrix takes 4 GiB or more, which MessagePack cannot hold in one value; "
                    "compress it, or write it after the caller's data with csparse_write");
    TRY(status);
    const int result = msgpack_pack_bin(packer, (size_t)first_pass->position);
    if (result != 0)
        return fail(CSPARSE_IO_ERROR, "the write callback returned %d", result);
    sink out;
    TRY(sink_open(&out, csparse_callbacks(NULL, packer->callback, packer->data), &job->options,
                  &job->progress));
    TRY(rehearsal_is_kept(first_pass) ? sink_close(&out, rehearsal_replay(first_pass, &out))
                                      : write_message(job, &out));
    return rehearsal_check(first_pass, out.position);
}

csparse_status csparse_msgpack_pack(const csparse_matrix *matrix, msgpack_packer *packer,
                                    const csparse_write_options *options)
{
    packing job = {.matrix = matrix};
    REQUIRE(packer);
    REQUIRE(packer->callback);
    TRY(save_prepare(&job.options, &job.progress, matrix, options));
    if (job.options.format > CSPARSE_FORMAT_CSP)
        return fail(CSPARSE_BAD_ARGUMENT, "a MessagePack value holds only .csp");
    if (job.options.append)
        return fail(CSPARSE_BAD_ARGUMENT, "only the path of a .csp file can be appended to");
    sink first_pass;
    const csparse_status status = pack(&job, packer, &first_pass);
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
