#include "serialize/cursor.h"

#include "serialize/csp/read/pipeline.h"
#include "src/base/cpu.h"

static csparse_status find_format(cursor *c)
{
    const bool is_path = c->from.kind == CSPARSE_ENDPOINT_PATH;
    if (!is_path && c->options.format <= CSPARSE_FORMAT_CSP) {
        c->options.format = CSPARSE_FORMAT_CSP;
        return CSPARSE_OK;
    }
    if (!is_path && !c->lasts)
        return fail(
            CSPARSE_BAD_ARGUMENT,
            "only calls that take a path, and a csparse_reader, read other formats than .csp");
    TRY(source_peek(&c->in, SNIFF_BYTES));
    if (c->in.kept.size == 0)
        return fail(CSPARSE_TRUNCATED, "the file is empty");
    c->found = format_of_bytes(c->in.kept.data, c->in.kept.size);
    if (c->options.format == CSPARSE_FORMAT_AUTO)
        c->options.format = c->found;
    c->in.continues &= cursor_is_csp(c);
    return CSPARSE_OK;
}

static csparse_status open_either(cursor *c, csparse_endpoint from,
                                  const csparse_read_options *given, bool lasts)
{
    *c = (cursor){.walk.in = &c->in, .lasts = lasts, .outer_threads = cpu_exchange_threads(0)};
    TRY(read_options_resolve(&c->options, given));
    cpu_exchange_threads(c->options.threads);
    meter_start(&c->meter, METER_OPTIONS(c->options));
    c->from = from;
    TRY(source_open(&c->in, from, c->options.timeout_ms, &c->meter));
    if (lasts)
        TRY(source_use_in_place(&c->in));
    c->in.limits = limits_of(&c->options, !source_is_seekable(&c->in));
    return find_format(c);
}

csparse_status cursor_open(cursor *c, csparse_endpoint from, const csparse_read_options *given)
{
    return open_either(c, from, given, false);
}

csparse_status cursor_open_lasting(cursor *c, csparse_endpoint from,
                                   const csparse_read_options *given)
{
    return open_either(c, from, given, true);
}

csparse_status cursor_close(cursor *c, csparse_status status)
{
    cpu_exchange_threads(c->outer_threads);
    walker_close(&c->walk);
    directory_free(&c->directory);
    source_close(&c->in);
    return at_endpoint(&c->from, status);
}

static csparse_status describe_only_entry(cursor *c)
{
    csparse_entry only = {0};
    if (c->lasts)
        source_keep(&c->in, c->options.max_bytes);
    const csparse_status status = format_describe(&only, &c->in, &c->options);
    c->in.keep_limit = 0;
    TRY(status);
    c->in.position = 0;
    c->walk.entry.info = only.info;
    c->is_dense = only.is_dense;
    return CSPARSE_OK;
}

csparse_status cursor_next(cursor *c, bool *found)
{
    if (cursor_is_csp(c))
        return walker_next_entry(&c->walk, found);
    *found = c->walk.stage == WALK_AT_MAGIC;
    if (*found)
        TRY(describe_only_entry(c));
    c->walk.stage = *found ? WALK_IN_ENTRY : WALK_ENDED;
    return CSPARSE_OK;
}

csparse_entry cursor_entry(const cursor *c)
{
    static const char *const no_metadata[] = {NULL};
    const head *entry = &c->walk.entry;
    if (!cursor_is_csp(c))
        return (csparse_entry){entry->info, .name = "", .metadata = no_metadata,
                               .is_dense = c->is_dense};
    return (csparse_entry){entry->info,
                           .name = entry->label.name,
                           .metadata = entry->label.metadata,
                           .position = (int64_t)walker_head_row(&c->walk)->position,
                           .kind = entry->kind,
                           .pattern_digest = entry->pattern,
                           .is_dense = entry->kind == CSPARSE_ENTRY_DENSE};
}

csparse_status cursor_check_end(cursor *c)
{
    char byte;
    size_t more;
    if (walker_has_commits(&c->walk)) /* what follows is an append that has not finished */
        return CSPARSE_OK;
    TRY(source_read(&c->in, &byte, 1, &more));
    return more ? fail(CSPARSE_CORRUPT, "the message ends at byte %" PRId64 ", but more follow",
                       c->in.position - 1)
                : CSPARSE_OK;
}

csparse_status cursor_read(cursor *c, destination *to, int threads)
{
    walker_restart_entry(&c->walk);
    TRY(read_payloads(&c->walk, to, threads));
    c->has_read = true;
    return CSPARSE_OK;
}

static csparse_status step(cursor *c, bool *found)
{
    destination nowhere = {.stored = c->walk.entry.info, .wanted = c->walk.entry.info};
    if (c->checks_rest && c->walk.stage == WALK_IN_ENTRY)
        TRY(read_payloads(&c->walk, &nowhere, c->options.threads));
    return walker_next_entry(&c->walk, found);
}

csparse_status cursor_finish(cursor *c, csparse_status status)
{
    for (bool found = cursor_is_csp(c) && !c->walk.jumped && (status == CSPARSE_OK || c->has_read);
         found;)
        TRY(step(c, &found));
    return status;
}

static bool is_sought(const cursor *c, csparse_entry_kind kind)
{
    const head *entry = &c->walk.entry;
    return is_named(c->options.name) ? strcmp(c->options.name, entry->label.name) == 0
                                     : entry->kind == kind;
}

static csparse_status walk_to(cursor *c, csparse_entry_kind kind, bool *found)
{
    do
        TRY(step(c, found));
    while (*found && !is_sought(c, kind));
    return CSPARSE_OK;
}

static csparse_status look_up(cursor *c, csparse_entry_kind kind, bool *found)
{
    TRY(directory_read(&c->directory, &c->walk));
    if (is_named(c->options.name) && c->directory.is_indexed)
        return directory_find(found, &c->directory, &c->walk, c->options.name);
    for (int64_t i = 0; i < c->directory.entries && !*found; i++) {
        TRY(directory_visit(&c->directory, &c->walk, directory_entry(&c->directory, i)));
        *found = is_sought(c, kind);
    }
    return CSPARSE_OK;
}

static csparse_status jump_to(cursor *c, csparse_entry_kind kind, bool *found)
{
    const csparse_status status = walker_jump(&c->walk, c->options.position, found);
    if (status != CSPARSE_OK)
        return fail_within(status, "the entry at position %" PRId64, c->options.position);
    *found = *found && is_sought(c, kind);
    return CSPARSE_OK;
}

static csparse_status fail_no_entry(csparse_entry_kind kind, const csparse_read_options *options)
{
    const char *name = options->name;
    if (options->position)
        return fail(CSPARSE_NOT_FOUND, "no %s%s is at position %" PRId64, entry_kind_name(kind),
                    is_named(name) ? " of that name" : "", options->position);
    if (is_named(name))
        return fail(CSPARSE_NOT_FOUND, "no entry is named \"%s\"",
                    printable(name, strlen(name)).text);
    return fail(CSPARSE_NOT_FOUND, "the message holds no %s", entry_kind_name(kind));
}

csparse_status cursor_select(cursor *c, csparse_entry_kind kind, approach way)
{
    const csparse_read_options *options = &c->options;
    if (!cursor_is_csp(c) && is_named(options->name))
        return fail(CSPARSE_NOT_FOUND, "only .csp has named entries");
    if (options->position && !cursor_can_jump(c))
        return fail(CSPARSE_BAD_ARGUMENT, "only an entry of a .csp file or buffer has a position");
    if (!cursor_is_csp(c))
        return kind == CSPARSE_ENTRY_VALUES
                   ? fail(CSPARSE_NOT_FOUND, "only .csp holds updates of values")
                   : CSPARSE_OK;
    bool found = false;
    c->checks_rest = way != BY_SKIPPING && !is_named(options->name);
    TRY(walker_begin(&c->walk));
    if (walker_has_commits(&c->walk) && is_named(options->name))
        way = BY_DIRECTORY;
    TRY((options->position                           ? jump_to
         : way == BY_DIRECTORY && cursor_can_jump(c) ? look_up
                                                     : walk_to)(c, kind, &found));
    if (!found)
        return fail_no_entry(kind, options);
    const csparse_entry_kind other = c->walk.entry.kind;
    if (other == kind)
        return CSPARSE_OK;
    TRY(cursor_finish(c, CSPARSE_OK));
    return fail(CSPARSE_NOT_FOUND, "\"%s\" is no %s: its kind is %s",
                printable(options->name, strlen(options->name)).text, entry_kind_name(kind),
                entry_kind_name(other));
}
