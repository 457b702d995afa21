/* The public calls that read new values into a matrix. */
#include "serialize/load.h"
#include "src/matrix/pattern.h"

#include <csparse/entries.h>

static csparse_status read_part(cursor *c, destination *to, int threads)
{
    listed_entry entry;
    csparse_status status = listed_open(&entry, &c->walk, &c->directory);
    if (status == CSPARSE_OK)
        status = listed_read(&entry, to, threads);
    listed_close(&entry);
    return status;
}

csparse_status update_stage(update *u, cursor *c, int threads)
{
    const head *entry = &c->walk.entry;
    const csparse_matrix *matrix = u->matrix;
    u->found = *entry;
    u->fits = entry->pattern == u->pattern && entry->info.nnz == u->whole.nnz;
    if (!u->fits || matrix->value_type == CSPARSE_PATTERN)
        return CSPARSE_OK;
    const element_range part[ARRAY_COUNT] = {[ARRAY_VALUES] = {u->first, u->first + matrix->nnz}};
    destination to = {.stored = entry->info,
                      .wanted = entry->info,
                      .place = matrix->place,
                      .part = matrix->nnz < u->whole.nnz ? part : NULL};
    to.wanted.value_type = matrix->value_type;
    to.wanted.nnz = matrix->nnz;
    TRY(buffer_allocate(&u->values, matrix->nnz, type_size(matrix->value_type), to.place));
    to.arrays[ARRAY_VALUES] = u->values;
    return to.part ? read_part(c, &to, threads) : cursor_read(c, &to, threads);
}

static csparse_status prepare(update *u, int threads)
{
    TRY(matrix_describe(&u->whole, u->matrix));
    TRY(matrix_check_writable(u->matrix));
    return matrix_pattern_digest(&u->pattern, u->matrix, threads);
}

csparse_status update_check_fit(const update *u)
{
    const csparse_info *found = &u->found.info;
    if (u->fits)
        return CSPARSE_OK;
    return fail(CSPARSE_BAD_ARGUMENT,
                "the values are for another pattern: %" PRId64 " x %" PRId64 " with %" PRId64
                " entries and digest %016" PRIx64 ", expected %" PRId64 " x %" PRId64
                " with %" PRId64 " and %016" PRIx64,
                found->rows, found->cols, found->nnz, u->found.pattern, u->whole.rows,
                u->whole.cols, u->whole.nnz, u->pattern);
}

csparse_status update_apply(const update *u, void *stream)
{
    TRY(update_check_fit(u));
    const csparse_place place = matrix_place(u->matrix, stream);
    return buffer_copy(u->matrix->values, place, u->values, place,
                       (size_t)u->matrix->nnz * type_size(u->matrix->value_type));
}

csparse_status load_update(csparse_matrix *matrix, cursor *c, const csparse_read_options *options)
{
    update u = {.matrix = matrix};
    TRY(prepare(&u, options->threads));
    csparse_status status = update_stage(&u, c, options->threads);
    if (status == CSPARSE_OK)
        status = update_apply(&u, options->place.stream);
    buffer_free(u.values, matrix->place);
    return status;
}

/* The values change only once the whole message has passed. */
static csparse_status read_values(update *u, cursor *c, csparse_endpoint from,
                                  const csparse_read_options *given)
{
    TRY(cursor_open(c, from, given));
    TRY(prepare(u, c->options.threads));
    TRY(cursor_select(c, CSPARSE_ENTRY_VALUES, BY_CHECKING));
    TRY(cursor_finish(c, update_stage(u, c, c->options.threads)));
    return update_apply(u, c->options.place.stream);
}

static csparse_status load(csparse_matrix *matrix, csparse_endpoint from,
                           const csparse_read_options *options)
{
    cursor c;
    update u = {.matrix = matrix};
    const csparse_status status = cursor_close(&c, read_values(&u, &c, from, options));
    if (u.values)
        buffer_free(u.values, matrix->place);
    return status;
}

csparse_status csparse_pattern_digest(uint64_t *out, const csparse_matrix *matrix)
{
    REQUIRE(out);
    *out = 0;
    REQUIRE(matrix);
    return matrix_pattern_digest(out, matrix, 0);
}

csparse_status csparse_load_values(csparse_matrix *matrix, const char *path,
                                   const csparse_read_options *options)
{
    return load(matrix, csparse_path(path), options);
}

csparse_status csparse_recv_values(csparse_matrix *matrix, int fd,
                                   const csparse_read_options *options)
{
    return load(matrix, csparse_fd(fd), options);
}

csparse_status csparse_deserialize_values(csparse_matrix *matrix, const void *bytes, size_t size,
                                          const csparse_read_options *options)
{
    return load(matrix, csparse_buffer(bytes, size), options);
}

csparse_status csparse_read_values(csparse_matrix *matrix, csparse_read_fn read, void *context,
                                   const csparse_read_options *options)
{
    return load(matrix, csparse_callbacks(read, NULL, context), options);
}
