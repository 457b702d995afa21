#include "serialize/cursor.h"

#include "serialize/csp/read/pipeline.h"
#include "serialize/formats/common/reading.h"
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
    const csparse_status status = format_open(&c->file, &c->in, c->from.path, c->options.format);
    if (c->options.format == CSPARSE_FORMAT_AUTO)
        c->options.format = c->file.format;
    c->file.describes = c->lasts;
    return status;
}

static csparse_status open_either(cursor *c, csparse_endpoint from,
                                  const csparse_read_options *given, bool lasts)
{
    *c = (cursor){
        .walk.in = &c->in, .item = -1, .lasts = lasts, .outer_threads = cpu_exchange_threads(0)};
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
    format_close(&c->file);
    source_close(&c->in);
    return at_endpoint(&c->from, status);
}

csparse_status cursor_list_items(cursor *c)
{
    if (c->file.is_listed)
        return CSPARSE_OK;
    TRY(format_list(&c->file, &c->options));
    c->main_item = catalog_main(&c->file);
    return CSPARSE_OK;
}

csparse_status cursor_visit_item(cursor *c, int64_t number)
{
    TRY(catalog_check(catalog_at(&c->file, number)));
    c->item = number;
    c->walk.entry.info = cursor_item(c)->info;
    return CSPARSE_OK;
}

csparse_status cursor_visit_main(cursor *c)
{
    const catalog_item *item = catalog_at(&c->file, c->main_item);
    if (c->file.format == CSPARSE_FORMAT_H5AD && !item->is_main)
        warn_caller(&c->options, "it has no X, so \"%s\" is taken",
                    printable(item->name, strlen(item->name)).text);
    return cursor_visit_item(c, c->main_item);
}

int64_t cursor_item_at(const cursor *c, int64_t position)
{
    if (position == 0)
        return c->main_item;
    const bool exists = position > 0 && position <= catalog_count(&c->file);
    return exists && position - 1 != c->main_item ? position - 1 : -1;
}

void cursor_rewind(cursor *c)
{
    walker_rewind(&c->walk);
    c->item = -1;
}

csparse_status cursor_next(cursor *c, bool *found)
{
    if (cursor_is_csp(c))
        return walker_next_entry(&c->walk, found);
    TRY(cursor_list_items(c));
    const int64_t count = catalog_count(&c->file);
    do
        c->item += c->item < count;
    while (c->item < count && cursor_item(c)->refusal);
    *found = c->item < count;
    return *found ? cursor_visit_item(c, c->item) : CSPARSE_OK;
}

csparse_entry cursor_entry(const cursor *c)
{
    static const char *const no_metadata[] = {NULL};
    const head *entry = &c->walk.entry;
    if (!cursor_is_csp(c))
        return (csparse_entry){entry->info,
                               .name = format_item_name(&c->file, cursor_item(c)),
                               .metadata = no_metadata,
                               .position = c->item == c->main_item ? 0 : c->item + 1,
                               .kind = cursor_item(c)->kind,
                               .is_dense = cursor_item(c)->is_dense};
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

/* A matrix and a dense array can each be loaded as the other. */
static csparse_status select_item(cursor *c, csparse_entry_kind kind)
{
    const csparse_read_options *options = &c->options;
    if (kind == CSPARSE_ENTRY_VALUES)
        return fail(CSPARSE_NOT_FOUND, "only .csp holds updates of values");
    c->file.is_read_once = true;
    c->file.is_for_one = options->position == 0;
    c->file.wanted = is_named(options->name) ? options->name : NULL;
    TRY(cursor_list_items(c));
    const int64_t placed = cursor_item_at(c, options->position);
    const int64_t number = c->file.wanted ? catalog_find(&c->file, options->name) : placed;
    if (number < 0 || (options->position && number != placed))
        return fail_no_entry(kind, options);
    return c->file.wanted || options->position ? cursor_visit_item(c, number)
                                               : cursor_visit_main(c);
}

csparse_status cursor_select(cursor *c, csparse_entry_kind kind, approach way)
{
    const csparse_read_options *options = &c->options;
    if (options->position && !source_is_seekable(&c->in))
        return fail(CSPARSE_BAD_ARGUMENT, "only an entry of a file or a buffer has a position");
    if (!cursor_is_csp(c))
        return select_item(c, kind);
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
