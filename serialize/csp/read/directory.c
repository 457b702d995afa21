#include "serialize/csp/read/directory.h"

csparse_status fail_unlisted(int64_t position)
{
    return fail(CSPARSE_CORRUPT,
                "the record at byte %" PRId64 " is not the one that the directory lists", position);
}

/* Only a walk from the front can tell a message that was cut short from one that is damaged. */
static csparse_status explain_trailer(source *in)
{
    walker w = {.in = in};
    csparse_status status = CSPARSE_OK;
    in->position = 0;
    for (bool found = true; found && status == CSPARSE_OK;)
        status = walker_next_entry(&w, &found);
    walker_close(&w);
    TRY(status);
    return fail(CSPARSE_CORRUPT, "the trailer changed while being read");
}

static csparse_status read_trailer(directory *d, source *in)
{
    const int64_t end = in->size - TRAILER_BYTES;
    if (end < MAGIC_BYTES)
        return explain_trailer(in);
    uint8_t trailer[TRAILER_BYTES], expected[TRAILER_BYTES];
    in->position = end;
    TRY(read_exactly(in, trailer, sizeof trailer, "the trailer"));
    const int64_t position = (int64_t)big_endian_at(trailer + TRAILER_BYTES - 18, 8);
    const uint64_t hash = big_endian_at(trailer + TRAILER_BYTES - 8, 8);
    framing_trailer(expected, end, position, hash);
    if (memcmp(trailer, expected, sizeof trailer) != 0 || position < MAGIC_BYTES || position >= end)
        return explain_trailer(in);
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
    const directory_row *rows = (const directory_row *)table->data;
    const size_t count = table->size / sizeof *rows;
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

static csparse_status read_table(directory *d, source *in, record_reader *r)
{
    TRY(directory_locate(d, in));
    in->position = d->position;
    TRY(record_read(r, in));
    if (r->kind != RECORD_DIRECTORY || r->hash != d->hash || in->position != d->end)
        return explain_trailer(in);
    const void *rows;
    size_t bytes;
    TRY(in_record(r, parse_directory(&rows, &bytes, &r->map)));
    d->table.size = 0;
    TRY(byte_list_append(&d->table, rows, bytes));
    return check_table(&d->table, d->position);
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

csparse_status directory_visit(walker *w, const directory_row *head_row)
{
    bool found;
    TRY(walker_jump(w, (int64_t)head_row->position, &found));
    return found && memcmp(walker_head_row(w), head_row, sizeof *head_row) == 0
               ? CSPARSE_OK
               : fail_unlisted((int64_t)head_row->position);
}
