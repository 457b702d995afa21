/* Each rank finds and reads its block alone. Then they make sure that they all read one matrix. */
#include "serialize/load.h"
#include "serialize/ranks/blocks.h"
#include "serialize/ranks/calls.h"
#include "src/base/arithmetic.h"

enum {
    WINDOW_OFFSETS = 1 << 16 /* a chunk's worth, which costs no more to read than one */
};

typedef struct identity {
    uint64_t directory_hash, head_position;
} identity;

typedef struct joint_load {
    const group *g;
    const int64_t *range;
    listed_entry entry;
    int64_t *window; /* [WINDOW_OFFSETS]: the offsets that `held` names */
    element_range held, lines;
    identity found;
    csparse_matrix *block;
} joint_load;

static csparse_status read_offset(int64_t *out, void *context, int64_t line)
{
    joint_load *job = context;
    if (line < job->held.first || line >= job->held.end) {
        const int64_t first = line - line % WINDOW_OFFSETS;
        const int64_t left = info_lines(listed_info(&job->entry)) + 1 - first;
        job->held = (element_range){first, first + min_i64(left, WINDOW_OFFSETS)};
        TRY(listed_read_elements(job->window, CSPARSE_I64, &job->entry, ARRAY_OFFSETS, first,
                                 job->held.end, 1));
    }
    *out = job->window[line - job->held.first];
    return CSPARSE_OK;
}

static csparse_status choose_lines(joint_load *job)
{
    if (job->range) {
        job->lines = (element_range){job->range[0], job->range[1]};
        return CSPARSE_OK;
    }
    if (!(job->window = memory_new(WINDOW_OFFSETS, sizeof *job->window)))
        return CSPARSE_OUT_OF_MEMORY;
    return even_range(&job->lines.first, &job->lines.end, listed_info(&job->entry), job->g->rank,
                      job->g->size, read_offset, job);
}

static csparse_status read_block(joint_load *job, cursor *c, const char *path,
                                 const csparse_read_options *given)
{
    TRY(cursor_open(c, csparse_path(path), given));
    if (!cursor_can_jump(c))
        return fail(CSPARSE_UNSUPPORTED, "ranks can load together only a regular .csp file");
    TRY(cursor_select(c, CSPARSE_ENTRY_MATRIX, BY_DIRECTORY));
    csparse_status status = listed_open(&job->entry, &c->walk, &c->directory);
    if (status == CSPARSE_OK)
        status = choose_lines(job);
    listed_close(&job->entry);
    free(job->window);
    TRY(status);
    job->found = (identity){c->directory.hash, walker_head_row(&c->walk)->position};
    return load_range(&job->block, c, c->walk.entry.info.layout, job->lines, &c->options);
}

static csparse_status load_alone(joint_load *job, csparse_matrix *const *out, const char *path,
                                 const csparse_read_options *options)
{
    REQUIRE(out);
    cursor c;
    return cursor_close(&c, read_block(job, &c, path, options));
}

static csparse_status check_same(const identity *own, const identity *first, const char *path)
{
    if (own->directory_hash != first->directory_hash)
        return fail(CSPARSE_IO_ERROR, "%s: not the file that rank 0 found; was it just replaced?",
                    path);
    if (own->head_position != first->head_position)
        return fail(CSPARSE_BAD_ARGUMENT, "%s: rank 0 named another entry", path);
    return CSPARSE_OK;
}

csparse_status group_load(group *g, csparse_matrix **out, int64_t *first, const char *path,
                          const int64_t *range, const csparse_read_options *options)
{
    joint_load job = {.g = g, .range = range};
    csparse_status status = agree(g, load_alone(&job, out, path, options));
    identity expected = job.found;
    if (status == CSPARSE_OK)
        status = g->broadcast(g, 0, &expected, sizeof expected);
    if (status == CSPARSE_OK)
        status = agree(g, check_same(&job.found, &expected, path));
    if (first)
        *first = status == CSPARSE_OK ? job.lines.first : 0;
    return matrix_publish(out ? out : &job.block, job.block, status);
}
