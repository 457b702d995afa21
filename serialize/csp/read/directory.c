#include "serialize/csp/read/directory.h"

#include "serialize/csp/records/name_index.h"

void directory_free(directory *d)
{
    free(d->table.data);
    free(d->names.data);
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
    *d = (directory){w.record.position, in->position - TRAILER_BYTES, .hash = w.record.hash};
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
    *d = (directory){position, end, .hash = hash};
    return CSPARSE_OK;
}

csparse_status directory_locate(directory *d, source *in)
{
    const int64_t before = in->position;
    const csparse_status status = d->position ? CSPARSE_OK : read_trailer(d, in);
    in->position = before;
    return status;
}

/* Positions ascend from the magic to the directory, and heads and ends enclose the segments. */
static csparse_status check_table(const byte_list *table, int64_t directory_position)
{
    const directory_row *rows = rows_begin(table);
    const size_t count = rows_count(table);
    bool valid = table->size % sizeof *rows == 0, inside = false;
    for (size_t i = 0; i < count && valid; i++) {
        const uint32_t role = rows[i].role;
        valid =
            (i ? rows[i].position > rows[i - 1].position : rows[i].position == MAGIC_BYTES) &&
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

static csparse_status read_table(directory *d, source *in, record_reader *r)
{
    TRY(directory_locate(d, in));
    in->position = d->position;
    TRY(record_read(r, in));
    if (r->kind != RECORD_DIRECTORY || r->hash != d->hash || in->position != d->end)
        return walk_to_trailer(d, in);
    const void *rows;
    size_t bytes;
    TRY(in_record(r, parse_directory(&rows, &bytes, &r->map)));
    d->table.size = 0;
    TRY(byte_list_append(&d->table, rows, bytes));
    TRY(check_table(&d->table, d->position));
    d->entries = 0;
    for (size_t i = 0; i < rows_count(&d->table); i++)
        d->entries += rows_begin(&d->table)[i].role == ROLE_HEAD;
    return read_index(d, in, r);
}

csparse_status directory_read(directory *d, source *in)
{
    const int64_t before = in->position;
    record_reader r = {0};
    const csparse_status status = d->is_read ? CSPARSE_OK : read_table(d, in, &r);
    record_reader_free(&r);
    in->position = before;
    d->is_read = status == CSPARSE_OK;
    return status;
}

static int by_position(const void *left, const void *right)
{
    const directory_row *a = left, *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

const directory_row *directory_head_at(const directory *d, uint64_t position)
{
    if (d->table.size == 0)
        return NULL;
    const directory_row *row = bsearch(&(directory_row){.position = position}, d->table.data,
                                       rows_count(&d->table), sizeof *row, by_position);
    return row && row->role == ROLE_HEAD ? row : NULL;
}

csparse_status directory_visit(walker *w, const directory_row *head_row)
{
    bool found;
    TRY(walker_jump(w, (int64_t)head_row->position, &found));
    return found && memcmp(walker_head_row(w), head_row, sizeof *head_row) == 0
               ? CSPARSE_OK
               : fail_unlisted((int64_t)head_row->position);
}

csparse_status directory_index(directory *d, walker *w)
{
    if (d->is_indexed)
        return CSPARSE_OK;
    const directory_row *rows = rows_begin(&d->table);
    d->names.size = 0;
    for (size_t i = 0; i < rows_count(&d->table); i++)
        if (rows[i].role == ROLE_HEAD) {
            TRY(directory_visit(w, &rows[i]));
            TRY(name_index_add(&d->names, w->entry.label.name, (int64_t)rows[i].position));
        }
    name_index_sort(&d->names);
    d->is_indexed = true;
    w->entries = 0;
    return CSPARSE_OK;
}

csparse_status directory_find(bool *found, const directory *d, walker *w, const char *name)
{
    const name_row *rows = (const name_row *)d->names.data;
    const uint64_t hash = name_hash(name);
    *found = false;
    for (size_t i = name_index_search(&d->names, hash);
         !*found && i < d->names.size / sizeof *rows && rows[i].hash == hash; i++) {
        const directory_row *head_row = directory_head_at(d, rows[i].position);
        if (head_row)
            TRY(directory_visit(w, head_row));
        if (!head_row || name_hash(w->entry.label.name) != hash)
            return fail(CSPARSE_CORRUPT, "the index of names is wrong about byte %" PRIu64,
                        rows[i].position);
        *found = strcmp(name, w->entry.label.name) == 0;
    }
    return CSPARSE_OK;
}
