#include "tests/formats/mtx_text.h"

#include "serialize/formats/mtx/mtx.h"

csparse_status read_mtx_bytes(csparse_matrix **out, blob bytes, csparse_read_options options)
{
    source in;
    source_from_memory(&in, bytes.data, bytes.size);
    if (options.max_bytes == 0)
        options.max_bytes = 1 << 30;
    const csparse_status status = mtx_read(out, &in, NULL, &options);
    source_close(&in);
    assert_equal(*out != NULL, status == CSPARSE_OK);
    return status;
}

csparse_status read_mtx_text(csparse_matrix **out, const char *text, csparse_read_options options)
{
    return read_mtx_bytes(out, (blob){(uint8_t *)text, strlen(text)}, options);
}

blob write_mtx(const csparse_matrix *matrix, csparse_format format, int threads)
{
    const csparse_write_options options = {.format = format, .threads = threads};
    sink out;
    sink_to_new_memory(&out);
    assert_ok(mtx_write(matrix, &out, &options));
    assert_ok(sink_write(&out, "", 1));
    assert_ok(sink_close(&out, CSPARSE_OK));
    return (blob){out.memory.data, out.memory.size - 1};
}
