#include "serialize/csp/read/commit_index.h"

void commit_index_free(commit_index *index)
{
    commit_log_free(&index->log);
    free(index->chains);
    *index = (commit_index){0};
}

static csparse_status fail_unchained(const record_reader *r)
{
    return in_record(r, fail(CSPARSE_CORRUPT, "it does not fit the chain of commits"));
}

/* Adds the record's rows to the log, last first. They lie in order between `start` and itself. */
static csparse_status take_rows(commit_log *log, const commit_record *found, const record_reader *r,
                                uint64_t start)
{
    TRY(byte_list_reserve(&log->rows, log->rows.size + found->table_bytes));
    uint64_t next = (uint64_t)r->position;
    for (size_t at = found->table_bytes; at > 0; at -= sizeof(entry_row)) {
        entry_row *row = (entry_row *)(log->rows.data + log->rows.size);
        memcpy(row, (const char *)found->table + at - sizeof *row, sizeof *row);
        if (row->position < start || row->position >= next ||
            row->directory_position <= row->position ||
            row->directory_position >= (uint64_t)r->position)
            return fail_unchained(r);
        next = row->position;
        log->rows.size += sizeof *row;
    }
    return CSPARSE_OK;
}

/* Fills the log backwards: a link's `entries` counts those after it. */
static csparse_status follow_chain(commit_log *log, record_reader *r, source *in,
                                   commit_pointer last)
{
    commit_link link = {last.position, last.hash, INT64_MAX, 0};
    for (uint64_t end = last.length; link.position > 0;) {
        commit_record found;
        in->position = (int64_t)link.position;
        TRY(record_read(r, in));
        if (r->kind != RECORD_COMMIT || r->hash != link.hash || (uint64_t)in->position > end ||
            (end == last.length && (uint64_t)in->position != end))
            return fail_unchained(r);
        TRY(in_record(r, parse_commit(&found, &r->map)));
        if (found.number == 0 || found.number >= link.number || found.number > r->position)
            return fail_unchained(r);
        link.number = found.number;
        link.entries = log_entries(log);
        TRY(byte_list_append(&log->links, &link, sizeof link));
        TRY(take_rows(log, &found, r, last.start));
        TRY(CHECK_LIMIT("its entries are at least", (int64_t)log_entries(log), &in->limits,
                        max_entries));
        end = log_rows(log)[log_entries(log) - 1].position;
        if (found.after.position >= end)
            return fail_unchained(r);
        link.position = found.after.position;
        link.hash = found.after.hash;
    }
    return CSPARSE_OK;
}

static void turn_around(commit_log *log)
{
    entry_row *rows = (entry_row *)log->rows.data;
    const size_t entries = log_entries(log), count = log->links.size / sizeof(commit_link);
    for (size_t i = 0; i < entries / 2; i++) {
        const entry_row row = rows[i];
        rows[i] = rows[entries - 1 - i];
        rows[entries - 1 - i] = row;
    }
    commit_link *links = (commit_link *)log->links.data;
    for (size_t i = 0; i < count; i++)
        links[i].entries = entries - links[i].entries;
    for (size_t i = 0; i < count / 2; i++) {
        const commit_link link = links[i];
        links[i] = links[count - 1 - i];
        links[count - 1 - i] = link;
    }
}

/* Chains count rows from 1, and ascend. */
static csparse_status chain_names(commit_index *index)
{
    const size_t entries = log_entries(&index->log);
    while (index->mask < entries / 2)
        index->mask = 2 * index->mask + 1;
    if (!(index->chains = memory_zeroed(entries + index->mask + 1, sizeof *index->chains)))
        return CSPARSE_OUT_OF_MEMORY;
    for (size_t i = entries; i > 0; i--) {
        size_t *first =
            &index->chains[entries + (log_rows(&index->log)[i - 1].name_hash & index->mask)];
        index->chains[i - 1] = *first;
        *first = i;
    }
    return CSPARSE_OK;
}

csparse_status commit_index_read(commit_index *index, source *in, commit_pointer last)
{
    record_reader r = {0};
    commit_index_free(index);
    const csparse_status status = follow_chain(&index->log, &r, in, last);
    record_reader_free(&r);
    TRY(status);
    turn_around(&index->log);
    return chain_names(index);
}

static int by_position(const void *position, const void *row)
{
    const uint64_t a = *(const uint64_t *)position, b = ((const entry_row *)row)->position;
    return (a > b) - (a < b);
}

const entry_row *commit_index_at(const commit_index *index, uint64_t position)
{
    const size_t entries = log_entries(&index->log);
    return entries
               ? bsearch(&position, log_rows(&index->log), entries, sizeof(entry_row), by_position)
               : NULL;
}

const entry_row *commit_index_find(const commit_index *index, uint64_t hash, const entry_row *row)
{
    const entry_row *rows = log_rows(&index->log);
    size_t next =
        index->chains[row ? (size_t)(row - rows) : log_entries(&index->log) + (hash & index->mask)];
    while (next && rows[next - 1].name_hash != hash)
        next = index->chains[next - 1];
    return next ? &rows[next - 1] : NULL;
}
