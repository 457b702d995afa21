/* The public calls that read a dense array. */
#include "serialize/csp/read/pipeline.h"
#include "serialize/csp/read/reader.h"
#include "serialize/load.h"
#include "src/base/arithmetic.h"

#include <csparse/entries.h>
#include <csparse/structure.h>

/* `info` is as a dense entry's head has it. */
static csparse_status allocate(csparse_dense *out, const csparse_info *info,
                               const csparse_read_options *options)
{
    if (info->value_type == CSPARSE_PATTERN)
        return fail(CSPARSE_BAD_ARGUMENT, "a dense array cannot be a pattern");
    TRY(check_max_bytes(array_bytes(info, ARRAY_VALUES), options));
    *out = csparse_block(info->value_type, NULL, info->rows, info->cols,
                         info->layout == CSPARSE_CSR ? CSPARSE_ROW_MAJOR : CSPARSE_COLUMN_MAJOR,
                         options->place);
    out->place.stream = NULL;
    return buffer_allocate(&out->data, info->nnz, type_size(info->value_type), options->place);
}

static csparse_status take_dense(void *context, walker *w, const csparse_read_options *options)
{
    csparse_dense *out = context;
    destination to = {.stored = w->entry.info, .wanted = w->entry.info, .place = options->place};
    if (options->value_type)
        to.wanted.value_type = options->value_type;
    TRY(allocate(out, &to.wanted, options));
    to.arrays[ARRAY_VALUES] = out->data;
    return read_payloads(w, &to, options->threads);
}

static csparse_status spread(csparse_dense *out, const csparse_matrix *matrix,
                             const csparse_read_options *options)
{
    csparse_info info = csparse_get_info(matrix);
    info.layout = CSPARSE_CSC;
    info.nnz = multiply_saturated(info.rows, info.cols);
    if (info.value_type == CSPARSE_PATTERN)
        return fail(CSPARSE_UNSUPPORTED, "it has no values; ask for a value_type");
    TRY(allocate(out, &info, options));
    return csparse_to_dense(*out, matrix, options->place.stream);
}

static csparse_status read_dense(void *out, source *in, const csparse_read_options *options)
{
    if (options->format == CSPARSE_FORMAT_CSP)
        return container_find(in, CSPARSE_ENTRY_DENSE, take_dense, out, options);
    csparse_matrix *matrix;
    TRY(read_matrix(&matrix, in, options));
    const csparse_status status = spread(out, matrix, options);
    csparse_destroy(matrix);
    return status;
}

csparse_status csparse_load_dense(csparse_dense *out, const char *path,
                                  const csparse_read_options *options)
{
    REQUIRE(out);
    csparse_dense made = *out = (csparse_dense){0};
    const csparse_status status = read_from_path(read_dense, &made, path, options);
    if (status == CSPARSE_OK)
        *out = made;
    else
        csparse_dense_free(made);
    return status;
}

void csparse_dense_free(csparse_dense dense)
{
    buffer_free(dense.data, dense.place);
}
