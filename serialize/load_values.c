/* The public calls that read new values into a matrix. */
#include "serialize/csp/read/pipeline.h"
#include "serialize/csp/read/reader.h"
#include "serialize/input.h"
#include "src/matrix/pattern.h"

#include <csparse/entries.h>

typedef struct update {
    csparse_matrix *matrix;
    csparse_info info;
    uint64_t pattern;
    head found;
    bool fits;
    void *values; /* the new ones, in the matrix's place */
} update;

static csparse_status take_values(void *context, walker *w, const csparse_read_options *options)
{
    update *u = context;
    u->found = w->entry;
    u->fits = w->entry.pattern == u->pattern && w->entry.info.nnz == u->info.nnz;
    if (!u->fits || u->info.value_type == CSPARSE_PATTERN)
        return check_entry(w, options);
    destination to = {.stored = w->entry.info, .wanted = w->entry.info, .place = u->matrix->place};
    to.wanted.value_type = u->info.value_type;
    TRY(buffer_allocate(&u->values, u->info.nnz, type_size(u->info.value_type), to.place));
    to.arrays[ARRAY_VALUES] = u->values;
    return read_payloads(w, &to, options->threads);
}

static csparse_status apply(const update *u, void *stream)
{
    const csparse_info *found = &u->found.info;
    if (!u->fits)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the values are for another pattern: %" PRId64 " x %" PRId64 " with %" PRId64
                    " entries and digest %016" PRIx64 ", expected %" PRId64 " x %" PRId64
                    " with %" PRId64 " and %016" PRIx64,
                    found->rows, found->cols, found->nnz, u->found.pattern, u->info.rows,
                    u->info.cols, u->info.nnz, u->pattern);
    const csparse_place place = matrix_place(u->matrix, stream);
    return buffer_copy(u->matrix->values, place, u->values, place,
                       (size_t)array_bytes(&u->info, ARRAY_VALUES));
}

static csparse_status read_values(void *matrix, source *in, const csparse_read_options *options)
{
    update u = {.matrix = matrix};
    TRY(matrix_describe(&u.info, u.matrix));
    TRY(matrix_check_writable(u.matrix));
    if (options->format != CSPARSE_FORMAT_CSP)
        return fail(CSPARSE_NOT_FOUND, "only .csp holds updates of values");
    TRY(matrix_pattern_digest(&u.pattern, u.matrix, options->threads));
    csparse_status status = container_find(in, CSPARSE_ENTRY_VALUES, take_values, &u, options);
    if (status == CSPARSE_OK)
        status = apply(&u, options->place.stream);
    buffer_free(u.values, u.matrix->place);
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
    return read_from_path(read_values, matrix, path, options);
}

csparse_status csparse_recv_values(csparse_matrix *matrix, int fd,
                                   const csparse_read_options *options)
{
    return read_from_fd(read_values, matrix, fd, options);
}

csparse_status csparse_deserialize_values(csparse_matrix *matrix, const void *bytes, size_t size,
                                          const csparse_read_options *options)
{
    return read_from_memory(read_values, matrix, bytes, size, options);
}

csparse_status csparse_read_values(csparse_matrix *matrix, csparse_read_fn read, void *context,
                                   const csparse_read_options *options)
{
    return read_from_callback(read_values, matrix, read, context, options);
}
