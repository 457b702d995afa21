#include "serialize/csp/write/writer.h"

#include "serialize/csp/records/name_index.h"
#include "src/base/hash.h"

enum {
    NAMES_WORTH_AN_INDEX = 64 /* fewer heads are read in a fraction of a millisecond */
};

static const uint8_t zeros[MAX_ALIGN];

/* Writes the packed record, and gives its position and hash in *row. */
static csparse_status write_record(writer *w, directory_row *row)
{
    TRY(w->record.status);
    const byte_list *map = &w->record.bytes;
    if (map->size > MAX_RECORD_BYTES)
        return fail(CSPARSE_OVER_LIMIT, "a record of %zu bytes passes the format's limit of %zu",
                    map->size, MAX_RECORD_BYTES);
    row->position = (uint64_t)w->out->position;
    row->hash = hash_bytes(map->data, map->size);
    uint8_t prefix[PREFIX_BYTES];
    framing_prefix(prefix, (uint32_t)map->size, row->hash);
    TRY(sink_write(w->out, prefix, sizeof prefix));
    return sink_write(w->out, map->data, map->size);
}

static csparse_status write_listed(writer *w, uint32_t role, int64_t count)
{
    directory_row row = {.count = (uint32_t)count, .role = role};
    TRY(write_record(w, &row));
    return byte_list_append(&w->rows, &row, sizeof row);
}

csparse_status writer_open(writer *w, sink *out)
{
    *w = (writer){.out = out};
    return sink_write(out, MAGIC, MAGIC_BYTES);
}

/* The rest of the directory's map takes up to 32 bytes. */
#define MOST_ROWS ((int64_t)((MAX_RECORD_BYTES - 32) / sizeof(directory_row)))

static bool has_room(const writer *w, int64_t records)
{
    return records <= MOST_ROWS - (int64_t)(w->rows.size / sizeof(directory_row));
}

csparse_status writer_check_room(const writer *w, int64_t records)
{
    if (has_room(w, records))
        return CSPARSE_OK;
    return fail(CSPARSE_OVER_LIMIT,
                "the entry does not fit: a directory lists at most %" PRId64
                " records; commit, and add it to the next commit or file",
                MOST_ROWS);
}

csparse_status writer_head(writer *w, const head *entry)
{
    TRY(w->log ? log_add_entry(w->log, entry->label.name, w->out->position)
               : name_index_add(&w->names, entry->label.name, w->out->position));
    pack_head(&w->record, entry);
    return write_listed(w, ROLE_HEAD, 0);
}

static directory_row *present_head(const writer *w)
{
    directory_row *row = (directory_row *)(w->rows.data + w->rows.size) - 1;
    while (row->role != ROLE_HEAD)
        row--;
    return row;
}

csparse_status writer_drop_entry(writer *w)
{
    const directory_row *row = present_head(w);
    w->rows.size = (size_t)((const uint8_t *)row - w->rows.data);
    if (w->names.size > 0 &&
        ((const name_row *)(w->names.data + w->names.size))[-1].position == row->position)
        w->names.size -= sizeof(name_row);
    if (w->log)
        w->log->rows.size -= sizeof(entry_row);
    return sink_truncate(w->out, (int64_t)row->position);
}

csparse_status writer_rewrite_head(writer *w, const head *entry)
{
    directory_row *row = present_head(w);
    pack_head(&w->record, entry);
    TRY(w->record.status);
    const byte_list *map = &w->record.bytes;
    row->hash = hash_bytes(map->data, map->size);
    uint8_t prefix[PREFIX_BYTES];
    framing_prefix(prefix, (uint32_t)map->size, row->hash);
    TRY(sink_rewrite(w->out, prefix, sizeof prefix, (int64_t)row->position));
    return sink_rewrite(w->out, map->data, map->size, (int64_t)row->position + PREFIX_BYTES);
}

static csparse_status write_bin_header(sink *out, size_t length)
{
    uint8_t header[BIN_HEADER_BYTES];
    framing_bin_header(header, length);
    return sink_write(out, header, sizeof header);
}

csparse_status writer_segment(writer *w, const segment *s)
{
    pack_segment(&w->record, s);
    TRY(write_listed(w, s->array, s->count));
    const size_t padding = framing_padding(w->out->position, s->align);
    TRY(write_bin_header(w->out, padding));
    TRY(sink_write(w->out, zeros, padding));
    return write_bin_header(w->out, s->bytes);
}

csparse_status writer_fill(writer *w, size_t align)
{
    const size_t position = (size_t)w->out->position;
    if (position % align == 0)
        return CSPARSE_OK;
    packer *p = &w->record;
    start_optional_record(p, "filler", 1);
    pack_text(p, "zeros");
    TRY(p->status);
    /* The widest header, so that the record's size is known before the count is. */
    const size_t used = (position + PREFIX_BYTES + p->bytes.size + BIN_HEADER_BYTES) % align;
    const size_t count = (align - used) % align;
    uint8_t header[BIN_HEADER_BYTES];
    framing_bin_header(header, count);
    TRY(byte_list_append(&p->bytes, header, sizeof header));
    TRY(byte_list_append(&p->bytes, zeros, count));
    return write_listed(w, ROLE_OPTIONAL, 0);
}

csparse_status writer_end(writer *w, int64_t nnz)
{
    uint64_t digest;
    TRY(framing_digest(&digest, &w->rows));
    pack_end(&w->record, nnz, digest);
    return write_listed(w, ROLE_END, 0);
}

static csparse_status write_closing(writer *w)
{
    if (w->names.size >= NAMES_WORTH_AN_INDEX * sizeof(name_row) && has_room(w, 1)) {
        name_index_sort(&w->names);
        pack_name_index(&w->record, &w->names);
        TRY(write_listed(w, ROLE_OPTIONAL, 0));
    }
    directory_row directory;
    pack_directory(&w->record, &w->rows);
    TRY(write_record(w, &directory));
    uint8_t trailer[TRAILER_BYTES];
    framing_trailer(trailer, w->out->position, (int64_t)directory.position, directory.hash);
    return sink_write(w->out, trailer, sizeof trailer);
}

csparse_status writer_end_commit(writer *w)
{
    directory_row row;
    const int64_t number = log_last(w->log).number + 1;
    pack_directory(&w->record, &w->rows);
    TRY(write_record(w, &row));
    w->rows.size = 0;
    log_set_directory(w->log, row.position, row.hash);
    log_pack_commit(&w->record, w->log);
    TRY(write_record(w, &row));
    return log_add_commit(w->log, number, row.position, row.hash);
}

byte_list writer_suspend(writer *w)
{
    free(w->record.bytes.data);
    free(w->names.data);
    return w->rows;
}

csparse_status writer_close(writer *w, csparse_status status)
{
    if (status == CSPARSE_OK)
        status = write_closing(w);
    free(writer_suspend(w).data);
    return status;
}
