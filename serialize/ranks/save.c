/* Every rank writes its block's segments into one temporary file. A first pass measures them; since
 * each rank's part is filled up to a boundary that no alignment passes, its size is the same
 * wherever it comes to lie. Rank 0 collects the directory, ends the file and puts it in place. */
#include "serialize/csp/write/pipeline.h"
#include "serialize/csp/write/rehearsal.h"
#include "serialize/options.h"
#include "serialize/ranks/blocks.h"
#include "serialize/ranks/calls.h"
#include "src/base/cpu.h"

#include <errno.h>
#include <sys/stat.h>

typedef struct joint_save {
    group *g;
    const csparse_matrix *block;
    csparse_write_options options;
    meter progress;
    tiling tiles;
    void *offsets; /* the block's, as they are in the whole matrix */
    atomic_file file;
    bool file_is_open;
    sink first_pass;
    byte_list rows; /* of the directory: this rank's, and at last on rank 0 everyone's */
} joint_save;

static csparse_status check_request(joint_save *job, const char *path,
                                    const csparse_write_options *options)
{
    REQUIRE(path);
    TRY(write_options_resolve(&job->options, options));
    meter_start(&job->progress, METER_OPTIONS(job->options));
    const csparse_format format = job->options.format ? job->options.format : format_of_path(path);
    if (format != CSPARSE_FORMAT_CSP || job->options.values_only)
        return fail(CSPARSE_BAD_ARGUMENT, "ranks can save together only a whole matrix, as .csp");
    return CSPARSE_OK;
}

static csparse_status create_file(joint_save *job, const char *path)
{
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (!exists && errno != ENOENT)
        return fail_errno(errno, "cannot create");
    if (channel_named_fd(path) >= 0 || (exists && !S_ISREG(about.st_mode)))
        return fail(CSPARSE_IO_ERROR, "ranks can save together only to a regular file");
    TRY(atomic_file_open(&job->file, path, !job->options.no_fsync));
    job->file_is_open = true;
    return atomic_file_reveal(&job->file);
}

static csparse_status open_file(joint_save *job, const char *path)
{
    group *g = job->g;
    TRY(agree(g, g->rank == 0 ? create_file(job, path) : CSPARSE_OK));
    atomic_file created = job->file;
    TRY(g->broadcast(g, 0, &created, sizeof created));
    TRY(g->broadcast(g, 0, &job->options.compression, sizeof job->options.compression));
    TRY(g->broadcast(g, 0, &job->options.codec_version, sizeof job->options.codec_version));
    choose_compression(&job->options, &(sink){.kind = SINK_FILE});
    const csparse_status status =
        g->rank == 0 ? CSPARSE_OK : atomic_file_join(&job->file, path, &created);
    job->file_is_open = status == CSPARSE_OK;
    return agree(g, status);
}

static csparse_status prepare_block(joint_save *job)
{
    const csparse_matrix *block = job->block;
    const tiling *t = &job->tiles;
    TRY(place_await(block->place, &job->options.stream));
    void *stream = job->options.stream;
    TRY(validate_for_segments(block, stream, job->options.threads));
    job->offsets = memory_new((size_t)info_lines(&t->block) + 1, type_size(t->whole.offset_type));
    if (!job->offsets)
        return CSPARSE_OUT_OF_MEMORY;
    return shift_offsets(job->offsets, &t->whole, block, t->first_entry, stream);
}

static csparse_status write_block(writer *w, const joint_save *job)
{
    const tiling *t = &job->tiles;
    if (job->g->rank == 0) {
        TRY(writer_open(w, w->out));
        TRY(writer_head(w, &(head){CSPARSE_ENTRY_MATRIX, t->whole,
                                   .label = {job->options.name, job->options.metadata}}));
    }
    /* A block's first offset is the last of the block before it. */
    const int64_t skipped = job->g->rank > 0;
    entry_parts parts = {.info = &t->whole};
    parts.arrays[ARRAY_OFFSETS] = (array_part){
        .data = (char *)job->offsets + (size_t)skipped * type_size(t->whole.offset_type),
        .first = t->first_line + skipped,
        .count = info_lines(&t->block) + 1 - skipped};
    TRY(write_segments(w, &parts, &job->options));

    parts = (entry_parts){.info = &t->whole, .place = job->block->place};
    for (array_id array = ARRAY_INDICES; array < ARRAY_COUNT; array++)
        parts.arrays[array] = (array_part){.data = matrix_array(job->block, array),
                                           .first = t->first_entry,
                                           .count = array_length(&t->block, array)};
    TRY(write_segments(w, &parts, &job->options));
    /* No two machines may hold the same page of a file dirty, and pages have up to 64 KiB. */
    return writer_fill(w, MAX_ALIGN);
}

/* Writes this rank's part, keeps its rows and closes the sink. */
static csparse_status write_part(void *context, sink *out)
{
    joint_save *job = context;
    writer w = writer_resume(out, (byte_list){0});
    const csparse_status status = write_block(&w, job);
    free(job->rows.data);
    job->rows = writer_suspend(&w);
    return sink_close(out, status);
}

static csparse_status write_kept(joint_save *job, sink *out)
{
    directory_row *rows = (directory_row *)job->rows.data;
    for (size_t i = 0; i < job->rows.size / sizeof *rows; i++)
        rows[i].position += (uint64_t)out->position;
    return sink_close(out, rehearsal_replay(&job->first_pass, out));
}

static csparse_status store_part(joint_save *job, int64_t position)
{
    sink out;
    TRY(sink_resume(&out, &job->file, position, &job->progress));
    TRY(rehearsal_is_kept(&job->first_pass) ? write_kept(job, &out) : write_part(job, &out));
    TRY(rehearsal_check(&job->first_pass, out.position - position));
    if (job->g->rank == 0)
        return CSPARSE_OK;
    job->file_is_open = false;
    return atomic_file_leave(&job->file, CSPARSE_OK);
}

static csparse_status collect_rows(joint_save *job)
{
    group *g = job->g;
    byte_list *rows = &job->rows;
    int64_t before = (int64_t)rows->size, total;
    TRY(sum_over_ranks(g, &before, &total, 1));
    if (total > (int64_t)MAX_RECORD_BYTES)
        return fail(CSPARSE_OVER_LIMIT,
                    "a directory of %" PRId64 " bytes passes the format's limit", total);
    TRY(agree(g, g->rank == 0 ? byte_list_reserve(rows, (size_t)total) : CSPARSE_OK));
    if (g->rank > 0)
        return g->send(g, 0, rows->data, rows->size, false);
    for (int rank = 1; rank < g->size; rank++) {
        size_t size;
        TRY(g->receive(g, rank, rows->data + rows->size, (size_t)total - rows->size, &size));
        rows->size += size;
    }
    return CSPARSE_OK;
}

static csparse_status end_file(joint_save *job, int64_t position)
{
    sink out;
    TRY(sink_resume(&out, &job->file, position, &job->progress));
    writer w = writer_resume(&out, job->rows);
    job->rows = (byte_list){0};
    TRY(sink_close(&out, writer_close(&w, writer_end(&w, job->tiles.whole.nnz))));
    job->file_is_open = false;
    return atomic_file_close(&job->file, CSPARSE_OK);
}

static csparse_status save(joint_save *job, const char *path)
{
    group *g = job->g;
    TRY(open_file(job, path));
    TRY(agree(g, prepare_block(job)));
    int neighbours = 1;
    if (job->options.compression != CSPARSE_COMPRESS_NONE)
        TRY(g->count_neighbours(g, &neighbours));
    TRY(agree(g, rehearse(&job->first_pass, (rehearsal){write_part, job, job->options.compression,
                                                        info_bytes(&job->tiles.block), INT64_MAX,
                                                        neighbours, &job->progress})));
    int64_t position = job->first_pass.position, end;
    TRY(sum_over_ranks(g, &position, &end, 1));
    TRY(agree(g, store_part(job, position)));
    TRY(collect_rows(job));
    return agree(g, g->rank == 0 ? end_file(job, end) : CSPARSE_OK);
}

csparse_status group_save(group *g, const csparse_matrix *block, const csparse_settings *settings,
                          const char *path, const csparse_write_options *options)
{
    joint_save job = {.g = g, .block = block};
    TRY(agree(g, check_request(&job, path, options)));
    TRY(tile_blocks(&job.tiles, g, block, settings));
    const int outer = cpu_exchange_threads(job.options.threads);
    csparse_status status = save(&job, path);
    cpu_exchange_threads(outer);
    if (job.file_is_open)
        status = g->rank == 0 ? atomic_file_close(&job.file, status)
                              : atomic_file_leave(&job.file, status);
    free(job.offsets);
    free(job.first_pass.memory.data);
    free(job.rows.data);
    if (status == CSPARSE_OK)
        return status;
    /* No rank returns before the temporary file is gone, and all name the path as rank 0 does. */
    char shown[MESSAGE_BYTES] = "";
    memcpy(shown, path, strnlen(path, sizeof shown - 1));
    TRY(g->broadcast(g, 0, shown, sizeof shown));
    return fail_within(status, "%s", shown);
}
