#include "serialize/csp/read/directory.h"

#include "serialize/csp/records/name_index.h"

void directory_free(directory *d)
{
    free(d->table.data);
    free(d->heads.data);
    free(d->names.data);
    commit_index_free(&d->commits);
    *d = (directory){0};
}

csparse_status fail_unlisted(int64_t position)
{
    return fail(CSPARSE_CORRUPT,
                "the record at byte %" PRId64 " is not the one that the directory lists", position);
}

/* Only a walk from the front can tell a message that was cut short from one that is damaged, or
 * find the end of one that others follow. */
static csparse_status walk_to_trailer(directory *d, source *in)
{
    walker w = {.in = in};
    csparse_status status = CSPARSE_OK;
    in->position = 0;
    for (bool found = true; found && status == CSPARSE_OK;)
        status = walker_next_entry(&w, &found);
    walker_close(&w);
    TRY(status);
    if (!in->continues || d->position)
        return fail(CSPARSE_CORRUPT, "the trailer changed while being read");
    *d = (directory){
        .position = w.record.position, .end = in->position - TRAILER_BYTES, .hash = w.record.hash};
    return CSPARSE_OK;
}

static csparse_status read_trailer(directory *d, source *in)
{
    const int64_t end = in->size - TRAILER_BYTES;
    if (end < MAGIC_BYTES)
        return walk_to_trailer(d, in);
    uint8_t trailer[TRAILER_BYTES], expected[TRAILER_BYTES];
    in->position = end;
    TRY(read_exactly(in, trailer, sizeof trailer, "the trailer"));
    const int64_t position = (int64_t)big_endian_at(trailer + TRAILER_BYTES - 18, 8);
    const uint64_t hash = big_endian_at(trailer + TRAILER_BYTES - 8, 8);
    framing_trailer(expected, end, position, hash);
    if (memcmp(trailer, expected, sizeof trailer) != 0 || position < MAGIC_BYTES || position >= end)
        return walk_to_trailer(d, in);
    *d = (directory){.position = position, .end = end, .hash = hash};
    return CSPARSE_OK;
}

csparse_status directory_locate(directory *d, source *in)
{
    const int64_t before = in->position;
    const csparse_status status = d->position ? CSPARSE_OK : read_trailer(d, in);
    in->position = before;
    return status;
}

/* Positions ascend up to the directory, in an ordinary message from the magic, and heads and ends
 * enclose the segments. */
static csparse_status check_table(const byte_list *table, int64_t directory_position, bool is_whole)
{
    const directory_row *rows = rows_begin(table);
    const size_t count = rows_count(table);
    bool valid = table->size % sizeof *rows == 0, inside = false;
    for (size_t i = 0; i < count && valid; i++) {
        const uint32_t role = rows[i].role;
        valid =
            (i ? rows[i].position > rows[i - 1].position
               : !is_whole || rows[i].position == MAGIC_BYTES) &&
            rows[i].position < (uint64_t)directory_position &&
            (role == ROLE_OPTIONAL || (role < ROLE_OPTIONAL && inside == (role != ROLE_HEAD))) &&
            (rows[i].count > 0) == (role < ROLE_HEAD);
        inside = role == ROLE_HEAD || (inside && role != ROLE_END);
    }
    return valid && !inside ? CSPARSE_OK
                            : fail(CSPARSE_CORRUPT, "the directory does not list whole entries");
}

/* An index is the last record before the directory. */
static csparse_status read_index(directory *d, source *in, record_reader *r)
{
    const size_t count = rows_count(&d->table);
    const directory_row *last = count ? &rows_begin(&d->table)[count - 1] : NULL;
    if (!last || last->role != ROLE_OPTIONAL)
        return CSPARSE_OK;
    in->position = (int64_t)last->position;
    TRY(record_read(r, in));
    if (r->kind != RECORD_OPTIONAL || r->hash != last->hash)
        return fail_unlisted(r->position);
    const msgpack_object *index;
    TRY(in_record(r, parse_name_index(&index, &r->map)));
    if (index)
        TRY(byte_list_append(&d->names, index->via.bin.ptr, index->via.bin.size));
    d->is_indexed = index != NULL;
    return CSPARSE_OK;
}

static csparse_status take_table(directory *d, const record_reader *r, bool is_whole)
{
    const void *rows;
    size_t bytes;
    TRY(in_record(r, parse_directory(&rows, &bytes, &r->map)));
    d->table.size = 0;
    TRY(byte_list_append(&d->table, rows, bytes));
    return check_table(&d->table, r->position, is_whole);
}

static csparse_status read_table(directory *d, source *in, record_reader *r)
{
    TRY(directory_locate(d, in));
    in->position = d->position;
    TRY(record_read(r, in));
    if (r->kind != RECORD_DIRECTORY || r->hash != d->hash || in->position != d->end)
        return walk_to_trailer(d, in);
    TRY(take_table(d, r, true));
    const directory_row *rows = rows_begin(&d->table);
    d->heads.size = 0;
    for (size_t i = 0; i < rows_count(&d->table); i++)
        if (rows[i].role == ROLE_HEAD)
            TRY(byte_list_append(&d->heads, &rows[i].position, sizeof rows[i].position));
    d->entries = (int64_t)(d->heads.size / sizeof rows->position);
    return read_index(d, in, r);
}

static csparse_status read_commits(directory *d, const walker *w)
{
    TRY(commit_index_read(&d->commits, w->in, w->preamble.pointer));
    d->entries = (int64_t)log_entries(&d->commits.log);
    d->is_indexed = true;
    return CSPARSE_OK;
}

csparse_status directory_read(directory *d, const walker *w)
{
    if (d->is_read)
        return CSPARSE_OK;
    const int64_t before = w->in->position;
    record_reader r = {0};
    const csparse_status status =
        walker_has_commits(w) ? read_commits(d, w) : read_table(d, w->in, &r);
    record_reader_free(&r);
    w->in->position = before;
    d->is_read = status == CSPARSE_OK;
    return status;
}

uint64_t directory_entry(const directory *d, int64_t number)
{
    return d->heads.size ? ((const uint64_t *)d->heads.data)[number]
                         : log_rows(&d->commits.log)[number].position;
}

static csparse_status read_table_of_commit(directory *d, source *in, const entry_row *entry)
{
    if ((uint64_t)d->position == entry->directory_position && d->hash == entry->directory_hash)
        return CSPARSE_OK;
    const int64_t before = in->position;
    record_reader r = {0};
    in->position = (int64_t)entry->directory_position;
    csparse_status status = record_read(&r, in);
    if (status == CSPARSE_OK)
        status = r.kind == RECORD_DIRECTORY && r.hash == entry->directory_hash
                     ? take_table(d, &r, false)
                     : fail_unlisted(r.position);
    d->position = status == CSPARSE_OK ? r.position : 0;
    d->end = in->position;
    d->hash = r.hash;
    record_reader_free(&r);
    in->position = before;
    return status;
}

static int by_position(const void *left, const void *right)
{
    const directory_row *a = left, *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

csparse_status directory_head_at(const directory_row **out, directory *d, const walker *w,
                                 uint64_t position)
{
    *out = NULL;
    if (walker_has_commits(w)) {
        const entry_row *entry = commit_index_at(&d->commits, position);
        if (!entry)
            return CSPARSE_OK;
        TRY(read_table_of_commit(d, w->in, entry));
    }
    if (d->table.size == 0)
        return CSPARSE_OK;
    const directory_row *row = bsearch(&(directory_row){.position = position}, d->table.data,
                                       rows_count(&d->table), sizeof *row, by_position);
    *out = row && row->role == ROLE_HEAD ? row : NULL;
    return CSPARSE_OK;
}

static csparse_status visit_row(walker *w, const directory_row *head_row)
{
    bool found;
    TRY(walker_jump(w, (int64_t)head_row->position, &found));
    return found && memcmp(walker_head_row(w), head_row, sizeof *head_row) == 0
               ? CSPARSE_OK
               : fail_unlisted((int64_t)head_row->position);
}

csparse_status directory_visit(directory *d, walker *w, uint64_t position)
{
    const directory_row *row;
    TRY(directory_head_at(&row, d, w, position));
    return row ? visit_row(w, row) : fail_unlisted((int64_t)position);
}

void directory_visit_end(const directory *d, walker *w)
{
    walker_move(w, walker_has_commits(w) ? INT64_MAX : d->position);
}

csparse_status directory_index(directory *d, walker *w)
{
    if (d->is_indexed)
        return CSPARSE_OK;
    d->names.size = 0;
    for (int64_t i = 0; i < d->entries; i++) {
        TRY(directory_visit(d, w, directory_entry(d, i)));
        TRY(name_index_add(&d->names, w->entry.label.name, (int64_t)directory_entry(d, i)));
    }
    name_index_sort(&d->names);
    d->is_indexed = true;
    w->entries = 0;
    return CSPARSE_OK;
}

/* Visits an entry that an index lists under the name's hash. */
static csparse_status try_entry(bool *found, directory *d, walker *w, const char *name,
                                uint64_t position)
{
    const directory_row *head_row;
    TRY(directory_head_at(&head_row, d, w, position));
    if (head_row)
        TRY(visit_row(w, head_row));
    if (!head_row || name_hash(w->entry.label.name) != name_hash(name))
        return fail(CSPARSE_CORRUPT, "the index of names is wrong about byte %" PRIu64, position);
    *found = strcmp(name, w->entry.label.name) == 0;
    return CSPARSE_OK;
}

csparse_status directory_find(bool *found, directory *d, walker *w, const char *name)
{
    const uint64_t hash = name_hash(name);
    *found = false;
    if (walker_has_commits(w)) {
        for (const entry_row *row = NULL;
             !*found && (row = commit_index_find(&d->commits, hash, row));)
            TRY(try_entry(found, d, w, name, row->position));
        return CSPARSE_OK;
    }
    const name_row *rows = (const name_row *)d->names.data;
    for (size_t i = name_index_search(&d->names, hash);
         !*found && i < d->names.size / sizeof *rows && rows[i].hash == hash; i++)
        TRY(try_entry(found, d, w, name, rows[i].position));
    return CSPARSE_OK;
}
