/* The root cuts out one block at a time, and sends it. */
#include "serialize/load.h"
#include "serialize/options.h"
#include "serialize/ranks/blocks.h"
#include "serialize/ranks/calls.h"
#include "serialize/ranks/pipe.h"
#include "src/base/cpu.h"
#include "src/matrix/validate.h"

#include <csparse/structure.h>

typedef struct share {
    int64_t first, end;
    int64_t is_even; /* the root is to choose the range */
} share;

typedef struct scattering {
    csparse_read_options options;
    char *buffer;
    share own;
    csparse_matrix *block;

    /* On the root. */
    const csparse_matrix *matrix;
    csparse_info info;
    void *stream;            /* for the work on it */
    csparse_matrix *general; /* for a matrix that is not: expanded, or a view of its arrays */
} scattering;

static csparse_status prepare(scattering *job, bool is_root, csparse_matrix *const *out,
                              const csparse_read_options *options)
{
    REQUIRE(out);
    TRY(read_options_resolve(&job->options, options));
    cpu_exchange_threads(job->options.threads);
    TRY(pipe_buffer(&job->buffer));
    if (!is_root)
        return CSPARSE_OK;
    job->stream = job->options.place.stream;
    TRY(matrix_describe(&job->info, job->matrix));
    TRY(place_await(job->matrix->place, &job->stream));
    TRY(validate_matrix(job->matrix, job->stream, job->options.threads, CSPARSE_BAD_ARGUMENT));
    const csparse_matrix *matrix = job->matrix;
    const csparse_info as_stored = info_as_general(job->info);
    if (job->info.settings.kind == CSPARSE_GENERAL)
        return CSPARSE_OK;
    return job->options.stored_only
               ? matrix_borrow(&job->general, &as_stored, matrix->place, matrix->offsets,
                               matrix->indices, matrix->values)
               : csparse_expand(&job->general, matrix, job->stream);
}

static csparse_status read_offset(int64_t *out, void *context, int64_t line)
{
    const scattering *job = context;
    const size_t size = type_size(job->info.offset_type);
    int64_t stored;
    TRY(buffer_copy(&stored, csparse_host(NULL),
                    (const char *)job->matrix->offsets + (size_t)line * size,
                    matrix_place(job->matrix, job->stream), size));
    *out = index_at(&stored, job->info.offset_type, 0);
    return CSPARSE_OK;
}

static csparse_status cut(csparse_matrix **out, share *part, scattering *job, int rank, int ranks)
{
    const csparse_info *info = &job->info;
    if (part->is_even)
        TRY(even_range(&part->first, &part->end, info, rank, ranks, read_offset, job));
    const csparse_matrix *from = job->general ? job->general : job->matrix;
    void *stream = job->stream;
    const csparse_status status =
        info->layout == CSPARSE_CSR
            ? csparse_slice(out, from, part->first, part->end, 0, info->cols, stream)
            : csparse_slice(out, from, 0, info->rows, part->first, part->end, stream);
    return status == CSPARSE_OK ? status : fail_within(status, "the block for rank %d", rank);
}

/* The rank is answered even if `status` is a failure already. */
static csparse_status serve(scattering *job, group *g, int rank, csparse_status status)
{
    share part;
    size_t size;
    csparse_matrix *block = NULL;
    TRY(g->receive(g, rank, &part, sizeof part, &size));
    if (status == CSPARSE_OK)
        status = cut(&block, &part, job, rank, g->size);
    status = first_failure(status, g->send(g, rank, &part, sizeof part, false));
    const csparse_write_options sending = sending_options(&job->options);
    status = first_failure(status, pipe_send((pipe_route){g, rank, false}, block, &sending));
    csparse_destroy(block);
    return status;
}

static csparse_status deal(scattering *job, group *g)
{
    csparse_status status = CSPARSE_OK;
    for (int rank = 0; rank < g->size; rank++)
        if (rank != g->rank)
            status = serve(job, g, rank, status);
    TRY(status);
    csparse_matrix *block;
    TRY(cut(&block, &job->own, job, g->rank, g->size));
    /* The read options' conversions start from the host. */
    if (on_device(block->place)) {
        status = csparse_copy(&job->block, block, csparse_host(job->stream));
        csparse_destroy(block);
        TRY(status);
    } else {
        job->block = block;
    }
    return conform(&job->block, &job->options);
}

static csparse_status ask(scattering *job, group *g, int root)
{
    size_t size;
    TRY(g->send(g, root, &job->own, sizeof job->own, false));
    TRY(g->receive(g, root, &job->own, sizeof job->own, &size));
    return pipe_receive(&job->block, (pipe_route){g, root, false}, job->buffer, &job->options);
}

csparse_status group_scatter(group *g, csparse_matrix **out, int64_t *first,
                             const csparse_matrix *matrix, const int64_t *range, int root,
                             const csparse_read_options *options)
{
    scattering job = {.matrix = matrix,
                      .own = range ? (share){range[0], range[1], false} : (share){0, 0, true}};
    const int outer = cpu_exchange_threads(0);
    csparse_status status = agree_on_root(g, root, prepare(&job, g->rank == root, out, options));
    if (status == CSPARSE_OK)
        status = agree(g, g->rank == root ? deal(&job, g) : ask(&job, g, root));
    if (first)
        *first = status == CSPARSE_OK ? job.own.first : 0;
    cpu_exchange_threads(outer);
    free(job.buffer);
    csparse_destroy(job.general);
    return matrix_publish(out ? out : &job.block, job.block, status);
}
