/* The root takes the blocks one at a time, and joins them on the host. */
#include "serialize/load.h"
#include "serialize/options.h"
#include "serialize/ranks/blocks.h"
#include "serialize/ranks/calls.h"
#include "serialize/ranks/pipe.h"
#include "src/base/cpu.h"
#include "src/matrix/validate.h"

typedef struct gathering {
    csparse_read_options options;
    tiling tiles;
    char *buffer;
    csparse_matrix *whole;
    int64_t lines, entries; /* joined so far */
} gathering;

static csparse_status check_request(gathering *job, csparse_matrix *const *out,
                                    const csparse_read_options *options)
{
    REQUIRE(out);
    return read_options_resolve(&job->options, options);
}

static csparse_status prepare(gathering *job, const csparse_matrix *block)
{
    csparse_info wanted = job->tiles.whole;
    TRY(info_as_requested(&wanted, &job->options));
    void *stream = job->options.place.stream;
    TRY(place_await(block->place, &stream));
    TRY(validate_matrix(block, stream, job->options.threads, CSPARSE_BAD_ARGUMENT));
    TRY(pipe_buffer(&job->buffer));
    return matrix_allocate(&job->whole, &job->tiles.whole, csparse_host(NULL));
}

static char *element(const gathering *job, array_id array, int64_t index)
{
    return (char *)matrix_array(job->whole, array) +
           (size_t)index * type_size(array_type(&job->tiles.whole, array));
}

static csparse_status append(gathering *job, const csparse_matrix *block)
{
    const csparse_info info = csparse_get_info(block);
    void *stream = on_device(block->place) ? job->options.place.stream : NULL;
    TRY(shift_offsets(element(job, ARRAY_OFFSETS, job->lines), &job->tiles.whole, block,
                      job->entries, stream));
    for (array_id array = ARRAY_INDICES; array < ARRAY_COUNT; array++)
        if (array_length(&info, array) > 0)
            TRY(buffer_copy(element(job, array, job->entries), csparse_host(NULL),
                            matrix_array(block, array), matrix_place(block, stream),
                            (size_t)array_bytes(&info, array)));
    job->lines += info_lines(&info);
    job->entries += info.nnz;
    return CSPARSE_OK;
}

static csparse_status collect(gathering *job, group *g, const csparse_matrix *own)
{
    const csparse_read_options as_sent = {.size = sizeof as_sent, .threads = job->options.threads};
    csparse_status status = CSPARSE_OK;
    bool complete = true;
    for (int rank = 0; rank < g->size; rank++) {
        csparse_matrix *received = NULL;
        if (rank != g->rank)
            status = first_failure(status, pipe_receive(complete ? &received : NULL,
                                                        (pipe_route){g, rank, false}, job->buffer,
                                                        &as_sent));
        const csparse_matrix *block = rank == g->rank ? own : received;
        if (complete && block && status == CSPARSE_OK)
            status = append(job, block);
        complete = complete && block && status == CSPARSE_OK;
        csparse_destroy(received);
    }
    return complete ? conform(&job->whole, &job->options) : status;
}

static csparse_status gather(gathering *job, group *g, const csparse_matrix *block,
                             const csparse_settings *settings, int root)
{
    TRY(tile_blocks(&job->tiles, g, block, settings));
    TRY(agree(g, g->rank == root ? prepare(job, block) : CSPARSE_OK));
    const csparse_write_options sending = sending_options(&job->options);
    return agree(g, g->rank == root ? collect(job, g, block)
                                    : pipe_send((pipe_route){g, root, false}, block, &sending));
}

csparse_status group_gather(group *g, csparse_matrix **out, const csparse_matrix *block,
                            const csparse_settings *settings, int root,
                            const csparse_read_options *options)
{
    gathering job = {0};
    csparse_status status = agree_on_root(g, root, check_request(&job, out, options));
    const int outer = cpu_exchange_threads(job.options.threads);
    if (status == CSPARSE_OK)
        status = gather(&job, g, block, settings, root);
    cpu_exchange_threads(outer);
    free(job.buffer);
    return out ? matrix_publish(out, job.whole, status) : status;
}
