/* The public calls that read a dense array. */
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

csparse_status load_for_dense(csparse_matrix **out, cursor *c, const csparse_read_options *options)
{
    c->in.becomes_dense = true;
    const csparse_status status = load_matrix(out, c, options);
    c->in.becomes_dense = false;
    return status;
}

csparse_status load_dense_entry(csparse_dense *out, cursor *c, const csparse_read_options *options)
{
    if (!cursor_is_csp(c)) {
        csparse_matrix *matrix = NULL;
        csparse_status status = load_for_dense(&matrix, c, options);
        if (status == CSPARSE_OK)
            status = spread(out, matrix, options);
        csparse_destroy(matrix);
        return status;
    }
    const csparse_info *info = &c->walk.entry.info;
    destination to = {.stored = *info, .wanted = *info, .place = options->place};
    if (options->value_type)
        to.wanted.value_type = options->value_type;
    TRY(allocate(out, &to.wanted, options));
    to.arrays[ARRAY_VALUES] = out->data;
    return cursor_read(c, &to, options->threads);
}

static csparse_status read_dense(csparse_dense *out, cursor *c, const char *path,
                                 const csparse_read_options *given)
{
    TRY(cursor_open(c, csparse_path(path), given));
    TRY(cursor_select(c, CSPARSE_ENTRY_DENSE, BY_CHECKING));
    return cursor_finish(c, load_dense_entry(out, c, &c->options));
}

csparse_status csparse_load_dense(csparse_dense *out, const char *path,
                                  const csparse_read_options *options)
{
    REQUIRE(out);
    csparse_dense made = *out = (csparse_dense){0};
    cursor c;
    const csparse_status status = cursor_close(&c, read_dense(&made, &c, path, options));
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
