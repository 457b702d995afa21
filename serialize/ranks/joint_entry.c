/* A first pass measures each rank's part. Since a part is filled up to a boundary that no alignment
 * passes, its size is the same wherever it comes to lie. Rank 0 writes the head before its own
 * part, collects the rows of the directory, and writes the end after the last part. */
#include "serialize/ranks/joint_entry.h"

#include "serialize/csp/write/pipeline.h"
#include "serialize/csp/write/rehearsal.h"
#include "serialize/ranks/joint_pattern.h"

typedef struct joint_entry {
    const step *s;
    group *g;
    head head;
    void *copy; /* the block's offsets as they are in the whole, or its dense rows side by side */
    entry_parts offsets, others;
    int64_t lead; /* from the last boundary to where this rank's part starts */
    sink first_pass;
    byte_list rows; /* of the directory, for this rank's part */
} joint_entry;

int64_t joint_entry_records(const step *s)
{
    csparse_info info = s->tiles.block;
    info.offset_type = s->tiles.whole.offset_type;
    int64_t records = 3; /* a filler, and rank 0's head and end */
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        if (head_has(&(head){.kind = step_kind(s)}, array))
            records += segments_for(array_bytes(&info, array));
    return records;
}

static csparse_status find_dense_parts(joint_entry *job)
{
    csparse_dense rows = job->s->dense;
    const tiling *t = &job->s->tiles;
    rows.place.stream = job->s->options.stream;
    if (dense_span(rows) != array_bytes(&t->block, ARRAY_VALUES) ||
        (rows.order != CSPARSE_ROW_MAJOR && rows.cols > 1))
        TRY(dense_pack_on_host(&job->copy, rows, CSPARSE_ROW_MAJOR));
    job->others.place = job->copy ? csparse_host(NULL) : rows.place;
    job->others.arrays[ARRAY_VALUES] = (array_part){
        .data = job->copy ? job->copy : rows.data, .first = t->first_entry, .count = t->block.nnz};
    return CSPARSE_OK;
}

static csparse_status find_parts(joint_entry *job)
{
    const csparse_matrix *block = job->s->matrix;
    const csparse_write_options *options = &job->s->options;
    const tiling *t = &job->s->tiles;
    job->offsets = job->others = (entry_parts){.info = &t->whole};
    if (!block)
        return find_dense_parts(job);
    job->others.place = block->place;
    for (array_id array = options->values_only ? ARRAY_VALUES : ARRAY_INDICES; array < ARRAY_COUNT;
         array++)
        job->others.arrays[array] = (array_part){.data = matrix_array(block, array),
                                                 .first = t->first_entry,
                                                 .count = array_length(&t->block, array)};
    if (options->values_only)
        return CSPARSE_OK;
    TRY(validate_for_segments(block, options->stream, options->threads));
    const size_t size = type_size(t->whole.offset_type);
    if (!(job->copy = memory_new((size_t)info_lines(&t->block) + 1, size)))
        return CSPARSE_OUT_OF_MEMORY;
    /* A block's first offset is the last of the block before it. */
    const int64_t skipped = job->g->rank > 0;
    job->offsets.arrays[ARRAY_OFFSETS] =
        (array_part){.data = (char *)job->copy + (size_t)skipped * size,
                     .first = t->first_line + skipped,
                     .count = info_lines(&t->block) + 1 - skipped};
    return shift_offsets(job->copy, &t->whole, block, t->first_entry, options->stream);
}

static csparse_status write_block(writer *w, const joint_entry *job)
{
    w->out->spares_device = job->s->w->usual.background != 0;
    TRY(write_segments(w, &job->offsets, &job->s->options));
    TRY(write_segments(w, &job->others, &job->s->options));
    /* No two machines may hold the same page of a file dirty, and pages have up to 64 KiB. */
    return job->g->size > 1 ? writer_fill(w, MAX_ALIGN) : CSPARSE_OK;
}

static csparse_status write_part(joint_entry *job, sink *out)
{
    writer w = writer_resume(out, (byte_list){0});
    const csparse_status status = write_block(&w, job);
    free(job->rows.data);
    job->rows = writer_suspend(&w);
    return status;
}

static csparse_status rehearse_part(void *context, sink *out)
{
    joint_entry *job = context;
    out->position = job->lead;
    return sink_close(out, write_part(job, out));
}

static csparse_status write_rehearsed(joint_entry *job, sink *out)
{
    const int64_t boundary = out->position - job->lead;
    if (rehearsal_is_kept(&job->first_pass)) {
        directory_row *rows = (directory_row *)job->rows.data;
        for (size_t i = 0; i < rows_count(&job->rows); i++)
            rows[i].position += (uint64_t)boundary;
        TRY(rehearsal_replay(&job->first_pass, out));
    } else {
        TRY(write_part(job, out));
    }
    return rehearsal_check(&job->first_pass, out->position - boundary);
}

static csparse_status store_part(joint_entry *job, int64_t position)
{
    csparse_writer *w = job->s->w;
    if (!w->is_helper) {
        TRY(write_rehearsed(job, &w->file.out));
        return sink_flush(&w->file.out);
    }
    sink out;
    TRY(sink_resume(&out, &w->team->file, position, &w->file.meter));
    return sink_close(&out, write_rehearsed(job, &out));
}

/* Into rank 0's writer. */
static csparse_status collect_rows(joint_entry *job)
{
    group *g = job->g;
    byte_list *all = &job->s->w->file.records.rows;
    int64_t before = (int64_t)job->rows.size, total;
    TRY(sum_over_ranks(g, &before, &total, 1));
    const size_t end = all->size + (size_t)total;
    TRY(agree(g, g->rank == 0 ? byte_list_reserve(all, end) : CSPARSE_OK));
    if (g->rank > 0)
        return g->send(g, 0, job->rows.data, job->rows.size, false);
    TRY(byte_list_append(all, job->rows.data, job->rows.size));
    for (int rank = 1; rank < g->size; rank++) {
        size_t size;
        TRY(g->receive(g, rank, all->data + all->size, end - all->size, &size));
        all->size += size;
    }
    return CSPARSE_OK;
}

static csparse_status write_parts(joint_entry *job, int64_t *end)
{
    group *g = job->g;
    csparse_writer *w = job->s->w;
    const csparse_compression mode = job->s->options.compression;
    const int64_t start = w->is_helper ? 0 : w->file.out.position;
    job->lead = start % MAX_ALIGN;
    if (mode != CSPARSE_COMPRESS_NONE && !w->team->neighbours)
        TRY(g->count_neighbours(g, &w->team->neighbours));
    TRY(agree(g, rehearse(&job->first_pass,
                          (rehearsal){rehearse_part, job, mode, info_bytes(&job->s->tiles.block),
                                      INT64_MAX, w->team->neighbours, &w->file.meter})));
    int64_t position = start - job->lead + job->first_pass.position;
    TRY(sum_over_ranks(g, &position, end, 1));
    TRY(agree(g, store_part(job, position)));
    return collect_rows(job);
}

static csparse_status end_entry(const joint_entry *job, int64_t position)
{
    output *o = &job->s->w->file;
    if (job->g->size > 1)
        TRY(sink_skip_to(&o->out, position));
    return writer_end(&o->records, job->head.info.nnz);
}

static csparse_status write_entry(joint_entry *job)
{
    group *g = job->g;
    const step *s = job->s;
    writer *records = &s->w->file.records;
    TRY(agree(g, find_parts(job)));
    if (job->head.kind == CSPARSE_ENTRY_VALUES)
        TRY(joint_pattern_digest(&job->head.pattern, g, s->matrix, &s->tiles, s->options.threads));
    TRY(agree(g, g->rank == 0 ? writer_head(records, &job->head) : CSPARSE_OK));
    int64_t end = 0;
    TRY(g->size == 1 ? agree(g, write_block(records, job)) : write_parts(job, &end));
    return agree(g, g->rank == 0 ? end_entry(job, end) : CSPARSE_OK);
}

csparse_status write_joint_entry(const step *s)
{
    joint_entry job = {
        s, s->w->team->steps,
        .head = {step_kind(s), s->tiles.whole, .label = {s->options.name, s->options.metadata}}};
    const csparse_status status = write_entry(&job);
    free(job.copy);
    free(job.first_pass.memory.data);
    free(job.rows.data);
    return status;
}
