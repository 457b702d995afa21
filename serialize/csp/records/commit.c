#include "serialize/csp/records/commit.h"

#include "serialize/csp/records/name_index.h"
#include "src/base/arithmetic.h"

enum {
    MERGE_FACTOR = 16,
    MOST_MERGED_ROWS = 1 << 16 /* 2 MiB, so that no commit is held up for long */
};

csparse_status parse_commit(commit_record *out, const msgpack_object *map)
{
    const msgpack_object *table;
    int64_t after;
    *out = (commit_record){0};
    TRY(field_count(&out->number, map, "number"));
    TRY(field_count(&after, map, "after"));
    TRY(field_hash(&out->after.hash, map, "hash"));
    TRY(field_get(&table, map, "table", MSGPACK_OBJECT_BIN));
    out->after.position = (uint64_t)after;
    out->table = table->via.bin.ptr;
    out->table_bytes = table->via.bin.size;
    if (out->table_bytes == 0 || out->table_bytes % sizeof(entry_row) != 0)
        return fail(CSPARSE_CORRUPT, "\"table\" has %zu bytes, expected one or more rows of %zu",
                    out->table_bytes, sizeof(entry_row));
    return CSPARSE_OK;
}

void commit_log_free(commit_log *log)
{
    free(log->rows.data);
    free(log->links.data);
    *log = (commit_log){0};
}

/* The row of an entry that is not forgotten. */
static entry_row *row_at(const commit_log *log, size_t entry)
{
    return (entry_row *)log->rows.data + (entry - log->forgotten);
}

csparse_status log_continue(commit_log *out, const commit_log *earlier)
{
    const size_t kept = min_size(log_entries(earlier), MOST_MERGED_ROWS);
    *out = (commit_log){.forgotten = log_entries(earlier) - kept};
    if (kept == 0)
        return CSPARSE_OK;
    TRY(byte_list_reserve(&out->rows, 2 * kept * sizeof(entry_row)));
    TRY(byte_list_append(&out->rows, row_at(earlier, out->forgotten), kept * sizeof(entry_row)));
    return byte_list_append(&out->links, earlier->links.data, earlier->links.size);
}

static size_t count_links(const commit_log *log)
{
    return log->links.size / sizeof(commit_link);
}

/* The last of the first `count` links. */
static commit_link link_at(const commit_log *log, size_t count)
{
    return count ? ((const commit_link *)log->links.data)[count - 1] : (commit_link){0};
}

commit_link log_last(const commit_log *log)
{
    return link_at(log, count_links(log));
}

csparse_status log_add_entry(commit_log *log, const char *name, int64_t position)
{
    const entry_row row = {name_hash(name ? name : ""), (uint64_t)position, 0, 0};
    return byte_list_append(&log->rows, &row, sizeof row);
}

void log_set_directory(commit_log *log, uint64_t position, uint64_t hash)
{
    for (size_t i = log_last(log).entries; i < log_entries(log); i++) {
        row_at(log, i)->directory_position = position;
        row_at(log, i)->directory_hash = hash;
    }
}

/* Every 16th commit lists the entries of the last 16, every 256th those of the last 256, and so on.
 * Returns how many links of the chain stay. */
static size_t links_to_keep(const commit_log *log, int64_t number)
{
    size_t kept = count_links(log);
    for (int64_t span = 1, rest = number; rest % MERGE_FACTOR == 0; rest /= MERGE_FACTOR) {
        span *= MERGE_FACTOR;
        size_t fewer = kept;
        while (link_at(log, fewer).number > number - span)
            fewer--;
        if (log_entries(log) - link_at(log, fewer).entries > MOST_MERGED_ROWS)
            break;
        kept = fewer;
    }
    return kept;
}

void log_pack_commit(packer *p, commit_log *log)
{
    const int64_t number = log_last(log).number + 1;
    log->links.size = links_to_keep(log, number) * sizeof(commit_link);
    const commit_link after = log_last(log);
    start_record(p, RECORD_COMMIT, 4);
    pack_count_field(p, "number", number);
    pack_count_field(p, "after", (int64_t)after.position);
    pack_text(p, "hash");
    pack_hash(p, after.hash);
    pack_text(p, "table");
    pack_bytes(p, row_at(log, after.entries),
               (log_entries(log) - after.entries) * sizeof(entry_row));
}

csparse_status log_check_commit(commit_log *log, const commit_record *found)
{
    if (found->number != log_last(log).number + 1)
        return fail(CSPARSE_CORRUPT, "\"number\" is %" PRId64 ", expected %" PRId64, found->number,
                    log_last(log).number + 1);
    if (log_entries(log) == log_last(log).entries)
        return fail(CSPARSE_CORRUPT, "the commit has no entry");
    while (log_last(log).position > found->after.position)
        log->links.size -= sizeof(commit_link);
    const commit_link after = log_last(log);
    if (after.position != found->after.position || after.hash != found->after.hash)
        return fail(CSPARSE_CORRUPT, "the commit does not link to one of the chain before it");
    if (found->table_bytes != (log_entries(log) - after.entries) * sizeof(entry_row) ||
        memcmp(found->table, row_at(log, after.entries), found->table_bytes) != 0)
        return fail(CSPARSE_CORRUPT, "the commit does not list the entries that come before it");
    return CSPARSE_OK;
}

csparse_status log_add_commit(commit_log *log, int64_t number, uint64_t position, uint64_t hash)
{
    const commit_link link = {position, hash, number, log_entries(log)};
    return byte_list_append(&log->links, &link, sizeof link);
}
