/* Each rank finds and reads its part alone. Then they make sure that they all read one entry. */
#include "serialize/load.h"
#include "serialize/ranks/blocks.h"
#include "serialize/ranks/calls.h"
#include "serialize/ranks/joint_pattern.h"
#include "src/base/arithmetic.h"

#include <sys/stat.h>

enum {
    WINDOW_OFFSETS = 1 << 16 /* a chunk's worth, which costs no more to read than one */
};

typedef struct identity {
    uint64_t directory_hash; /* 0 for an appendable file, which may grow meanwhile */
    uint64_t head_position, end_hash;
} identity;

typedef struct joint_load {
    const group *g;
    const int64_t *range;
    listed_entry entry;
    int64_t *window; /* [WINDOW_OFFSETS]: the offsets that `held` names */
    element_range held, lines;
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

/* Goes to the entry, and lists it. Close the listing if this succeeds. */
static csparse_status find_entry(identity *found, listed_entry *entry, cursor *c,
                                 csparse_entry_kind kind)
{
    if (!cursor_can_jump(c))
        return fail(CSPARSE_IO_ERROR, "not the file that rank 0 found; was it just replaced?");
    TRY(cursor_select(c, kind, BY_DIRECTORY));
    const csparse_status status = listed_open(entry, &c->walk, &c->directory);
    if (status != CSPARSE_OK) {
        listed_close(entry);
        return status;
    }
    *found = (identity){walker_has_commits(&c->walk) ? 0 : c->directory.hash,
                        walker_head_row(&c->walk)->position, entry->hash};
    return CSPARSE_OK;
}

static csparse_status check_same(const identity *own, const identity *first, const char *path)
{
    const bool is_same_file = own->directory_hash == first->directory_hash;
    if (is_same_file && own->head_position != first->head_position)
        return fail(CSPARSE_BAD_ARGUMENT, "%s: rank 0 named another entry", path);
    if (!is_same_file || own->end_hash != first->end_hash)
        return fail(CSPARSE_IO_ERROR, "%s: not the file that rank 0 found; was it just replaced?",
                    path);
    return CSPARSE_OK;
}

static csparse_status agree_on_entry(group *g, csparse_status own, const identity *found,
                                     const char *path)
{
    identity expected = *found;
    TRY(agree(g, own));
    TRY(g->broadcast(g, 0, &expected, sizeof expected));
    return agree(g, check_same(found, &expected, path));
}

/* ---- Matrices. ---- */

static csparse_status read_block(joint_load *job, identity *found, cursor *c)
{
    TRY(find_entry(found, &job->entry, c, CSPARSE_ENTRY_MATRIX));
    const csparse_status status = choose_lines(job);
    listed_close(&job->entry);
    free(job->window);
    TRY(status);
    return load_range(&job->block, c, c->walk.entry.info.layout, job->lines, &c->options);
}

/* The blocks are converted as they arrive. Only the value type counts here too, since it may spare
 * text a second rounding. */
static csparse_status read_whole(csparse_matrix **out, cursor *c)
{
    csparse_read_options *as_stored = &c->options;
    as_stored->place = csparse_host(NULL);
    as_stored->offset_type = as_stored->index_type = CSPARSE_SAME_TYPE;
    as_stored->base = CSPARSE_SAME_BASE;
    as_stored->layout = CSPARSE_SAME_LAYOUT;
    as_stored->max_bytes = min_i64(as_stored->max_bytes, csparse_host_memory());
    return load_message(out, c);
}

static csparse_status scatter_whole(joint_load *job, group *g, const csparse_matrix *whole,
                                    csparse_read_options options)
{
    options.format = CSPARSE_FORMAT_AUTO;
    options.name = NULL;
    options.position = 0;
    return group_scatter(g, &job->block, &job->lines.first, whole, job->range, 0, &options);
}

static csparse_status check_request(csparse_read_options *resolved, const void *out,
                                    const char *path, const csparse_read_options *given)
{
    REQUIRE(out);
    REQUIRE(path);
    return read_options_resolve(resolved, given);
}

/* Rank 0 looks first, since no other may touch a pipe. */
static csparse_status load_blocks(joint_load *job, group *g, const char *path,
                                  const csparse_read_options *options)
{
    cursor c;
    identity found = {0};
    csparse_matrix *whole = NULL;
    const bool leads = g->rank == 0;
    csparse_status own = leads ? cursor_open(&c, csparse_path(path), options) : CSPARSE_OK;
    bool scatters = leads && (own != CSPARSE_OK || !cursor_can_jump(&c));
    own = first_failure(own, g->broadcast(g, 0, &scatters, sizeof scatters));
    if (!scatters && !leads)
        own = cursor_open(&c, csparse_path(path), options);
    if (!scatters || leads)
        own = cursor_close(&c, own != CSPARSE_OK ? own
                               : scatters        ? read_whole(&whole, &c)
                                                 : read_block(job, &found, &c));
    own = agree_on_entry(g, own, &found, path);
    if (own == CSPARSE_OK && scatters)
        own = scatter_whole(job, g, whole, *options);
    csparse_destroy(whole);
    return own;
}

csparse_status group_load(group *g, csparse_matrix **out, int64_t *first, const char *path,
                          const int64_t *range, const csparse_read_options *options)
{
    joint_load job = {.g = g, .range = range};
    csparse_read_options resolved;
    csparse_status status = agree(g, check_request(&resolved, out, path, options));
    if (status == CSPARSE_OK)
        status = load_blocks(&job, g, path, &resolved);
    if (first)
        *first = status == CSPARSE_OK ? job.lines.first : 0;
    return matrix_publish(out ? out : &job.block, job.block, status);
}

/* ---- Dense arrays and updates. ---- */

static csparse_status check_file(csparse_read_options *resolved, const char *path,
                                 const csparse_read_options *given)
{
    struct stat about;
    TRY(check_request(resolved, resolved, path, given));
    if (channel_named_fd(path) >= 0 || (stat(path, &about) == 0 && S_ISFIFO(about.st_mode)))
        return fail(CSPARSE_UNSUPPORTED, "%s: ranks can load this only from a regular file", path);
    return CSPARSE_OK;
}

static csparse_status select_entry(identity *found, cursor *c, csparse_entry_kind kind)
{
    listed_entry entry;
    c->file.describes = true;
    if (!cursor_is_csp(c))
        return cursor_select(c, kind, BY_DIRECTORY);
    TRY(find_entry(found, &entry, c, kind));
    listed_close(&entry);
    return CSPARSE_OK;
}

static csparse_status read_rows(identity *found, cursor *c, csparse_dense view, int64_t first)
{
    TRY(select_entry(found, c, CSPARSE_ENTRY_DENSE));
    if (view.cols != c->walk.entry.info.cols)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the view has %" PRId64 " columns, but the array has %" PRId64, view.cols,
                    c->walk.entry.info.cols);
    return load_block(view, c, (const int64_t[]){first, 0}, &c->options);
}

csparse_status group_load_dense(group *g, csparse_dense view, const char *path, int64_t first,
                                const csparse_read_options *options)
{
    csparse_read_options resolved;
    cursor c;
    identity found = {0};
    TRY(agree(g, check_file(&resolved, path, options)));
    csparse_status own = cursor_open(&c, csparse_path(path), options);
    own = cursor_close(&c, own == CSPARSE_OK ? read_rows(&found, &c, view, first) : own);
    return agree_on_entry(g, own, &found, path);
}

static csparse_status read_values(identity *found, cursor *c, update *u)
{
    TRY(select_entry(found, c, CSPARSE_ENTRY_VALUES));
    TRY(update_stage(u, c, c->options.threads));
    return update_check_fit(u);
}

csparse_status group_load_values(group *g, csparse_matrix *block, const char *path,
                                 const csparse_read_options *options)
{
    csparse_read_options resolved;
    tiling tiles;
    TRY(agree(g, check_file(&resolved, path, options)));
    /* An update leaves the descriptors alone, so they need not agree. */
    TRY(tile_blocks(&tiles, g, block, &(csparse_settings){.base = block ? block->base : 0}));
    TRY(agree(g, matrix_check_writable(block)));
    update u = {block, tiles.whole, .first = tiles.first_entry};
    TRY(joint_pattern_digest(&u.pattern, g, block, &tiles, resolved.threads));
    cursor c;
    identity found = {0};
    csparse_status status = cursor_open(&c, csparse_path(path), options);
    status = cursor_close(&c, status == CSPARSE_OK ? read_values(&found, &c, &u) : status);
    status = agree_on_entry(g, status, &found, path);
    if (status == CSPARSE_OK)
        status = agree(g, update_apply(&u, resolved.place.stream));
    buffer_free(u.values, block->place);
    return status;
}
