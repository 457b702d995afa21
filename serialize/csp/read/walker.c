#include "serialize/csp/read/walker.h"

#include "serialize/csp/records/name_index.h"
#include "src/base/arithmetic.h"

void walker_close(walker *w)
{
    record_reader_free(&w->record);
    free(w->label.data);
    free(w->rows.data);
    free(w->names.data);
    commit_log_free(&w->log);
}

void walker_rewind(walker *w)
{
    w->in->position = w->entries = 0;
    w->stage = WALK_AT_MAGIC;
    w->rows.size = w->names.size = 0;
    w->log.rows.size = w->log.links.size = 0;
    w->jumped = false;
}

static int64_t committed_length(const walker *w)
{
    return (int64_t)w->preamble.pointer.length;
}

static csparse_status begin_commits(walker *w)
{
    preamble found;
    source *in = w->in;
    TRY(read_preamble(&found, &w->record, in));
    const int64_t length = (int64_t)found.pointer.length;
    if (source_is_seekable(in) && !in->bytes && length > in->size) /* it may just have grown */
        TRY(source_update_size(in));
    if (source_is_seekable(in) && length > in->size)
        return fail(CSPARSE_TRUNCATED,
                    "the input ends at byte %" PRId64 ", but its last commit at byte %" PRId64,
                    in->size, length);
    w->preamble = found;
    return CSPARSE_OK;
}

static csparse_status look_for_commits(walker *w)
{
    if (walker_has_commits(w)) {
        w->in->position = (int64_t)w->preamble.pointer.start;
        return CSPARSE_OK;
    }
    bool found;
    TRY(has_preamble(&found, w->in));
    if (!found)
        return CSPARSE_OK;
    TRY(record_read(&w->record, w->in));
    return begin_commits(w);
}

csparse_status walker_begin(walker *w)
{
    if (w->stage == WALK_AT_MAGIC) {
        if (source_is_seekable(w->in)) /* an earlier try may have failed */
            w->in->position = 0;
        TRY(read_magic(w->in));
        if (source_is_seekable(w->in))
            TRY(look_for_commits(w));
        w->stage = WALK_BETWEEN_ENTRIES;
    }
    return CSPARSE_OK;
}

static csparse_status add_row(walker *w, uint32_t role, int64_t count)
{
    if (w->rows.size >= MAX_RECORD_BYTES)
        return fail(CSPARSE_OVER_LIMIT, "the message has more records than a directory can list");
    const directory_row row = {(uint64_t)w->record.position, w->record.hash, (uint32_t)count, role};
    return byte_list_append(&w->rows, &row, sizeof row);
}

static csparse_status check_name_index(walker *w, const msgpack_object *table)
{
    name_index_sort(&w->names);
    const size_t size = w->names.size;
    if (w->jumped || (table->via.bin.size == size &&
                      (size == 0 || memcmp(table->via.bin.ptr, w->names.data, size) == 0)))
        return CSPARSE_OK;
    return fail(CSPARSE_CORRUPT,
                "the index of names does not list the entries that come before it");
}

static csparse_status read_record(walker *w)
{
    if (walker_has_commits(w) && w->in->position >= committed_length(w))
        return fail(CSPARSE_CORRUPT, "no commit ends at byte %" PRId64 ", where the pointer says",
                    committed_length(w));
    return record_read(&w->record, w->in);
}

/* Reads the next record that we know, which must be of one of two kinds, or else a preamble in its
 * place. RECORD_MATRIX stands for any head. */
static csparse_status read_either(walker *w, record_kind one, record_kind other)
{
    TRY(read_record(w));
    if (w->record.kind == RECORD_PREAMBLE && w->record.position == MAGIC_BYTES && !w->jumped)
        return CSPARSE_OK;
    while (w->record.kind == RECORD_OPTIONAL) {
        const msgpack_object *index;
        TRY(in_record(&w->record, parse_name_index(&index, &w->record.map)));
        if (index)
            TRY(in_record(&w->record, check_name_index(w, index)));
        TRY(add_row(w, ROLE_OPTIONAL, 0));
        TRY(read_record(w));
        if (index && w->record.kind != RECORD_DIRECTORY)
            return in_record(&w->record, fail(CSPARSE_CORRUPT,
                                              "only the directory may follow the index of names"));
    }
    if ((w->record.kind <= RECORD_VALUES ? RECORD_MATRIX : w->record.kind) == one ||
        w->record.kind == other)
        return CSPARSE_OK;
    return in_record(&w->record, fail(CSPARSE_CORRUPT, "it is \"%s\", expected \"%s\" or \"%s\"",
                                      record_kind_name(w->record.kind), record_kind_name(one),
                                      record_kind_name(other)));
}

static csparse_status check_directory(walker *w)
{
    const void *table;
    size_t bytes;
    TRY(in_record(&w->record, parse_directory(&table, &bytes, &w->record.map)));
    const size_t own = w->rows.size;
    if ((w->jumped ? bytes < own : bytes != own) ||
        (own > 0 && memcmp((const char *)table + (bytes - own), w->rows.data, own) != 0))
        return in_record(&w->record,
                         fail(CSPARSE_CORRUPT, "the directory does not list the records that "
                                               "come before it"));
    return CSPARSE_OK;
}

static csparse_status check_commit(walker *w)
{
    record_reader *r = &w->record;
    commit_record found;
    log_set_directory(&w->log, (uint64_t)r->position, r->hash);
    TRY(read_record(w));
    if (r->kind != RECORD_COMMIT)
        return in_record(r, fail(CSPARSE_CORRUPT, "only a commit may follow the directory"));
    TRY(in_record(r, parse_commit(&found, &r->map)));
    if (!w->jumped) {
        TRY(in_record(r, log_check_commit(&w->log, &found)));
        TRY(log_add_commit(&w->log, found.number, (uint64_t)r->position, r->hash));
    }
    const commit_pointer *last = &w->preamble.pointer;
    if (w->in->position >= committed_length(w) &&
        ((uint64_t)r->position != last->position || r->hash != last->hash))
        return in_record(r, fail(CSPARSE_CORRUPT, "it is not the commit that the pointer names"));
    w->rows.size = w->names.size = 0;
    return CSPARSE_OK;
}

static csparse_status check_trailer(walker *w)
{
    const int64_t position = w->in->position;
    uint8_t trailer[TRAILER_BYTES], expected[TRAILER_BYTES];
    framing_trailer(expected, position, w->record.position, w->record.hash);
    TRY(read_exactly(w->in, trailer, sizeof trailer, "the trailer"));
    if (memcmp(trailer, expected, sizeof trailer) != 0)
        return fail(CSPARSE_CORRUPT, "the trailer at byte %" PRId64 " does not match the message",
                    position);
    if (!w->in->continues && w->in->position < w->in->size)
        return fail(CSPARSE_CORRUPT,
                    "the message ends at byte %" PRId64 ", but %" PRId64 " more follow",
                    w->in->position, w->in->size - w->in->position);
    w->stage = WALK_ENDED;
    return CSPARSE_OK;
}

/* Passes whatever lies before the next head, and reads that or ends the walk. */
static csparse_status read_to_head(walker *w)
{
    while (w->stage != WALK_ENDED) {
        if (walker_has_commits(w) && w->in->position == committed_length(w) && w->rows.size == 0) {
            w->stage = WALK_ENDED;
            break;
        }
        TRY(read_either(w, RECORD_MATRIX, RECORD_DIRECTORY));
        if (w->record.kind <= RECORD_VALUES)
            break;
        if (w->record.kind == RECORD_PREAMBLE) {
            TRY(begin_commits(w));
        } else {
            TRY(check_directory(w));
            TRY(walker_has_commits(w) ? check_commit(w) : check_trailer(w));
        }
    }
    return CSPARSE_OK;
}

csparse_status walker_next_entry(walker *w, bool *found)
{
    *found = false;
    if (w->stage == WALK_ENDED)
        return CSPARSE_OK;
    TRY(w->stage == WALK_IN_ENTRY ? walker_skip_entry(w, NULL) : walker_begin(w));
    TRY(read_to_head(w));
    if (w->stage == WALK_ENDED)
        return CSPARSE_OK;
    const read_limits *limits = &w->in->limits;
    TRY(record_parse_head(&w->entry, &w->label, &w->record, limits));
    TRY(in_record(&w->record, CHECK_LIMIT("it starts entry", ++w->entries, limits, max_entries)));
    if (w->entry.shared.bytes && !w->takes_hand_over)
        return fail(CSPARSE_UNSUPPORTED, "the message is a hand-over, which holds no arrays; only "
                                         "csparse_take_over reads one, from its Unix socket");
    w->head_row = w->rows.size;
    w->body = w->in->position;
    TRY(add_row(w, ROLE_HEAD, 0));
    if (!w->jumped)
        TRY(name_index_add(&w->names, w->entry.label.name, w->record.position));
    if (!w->jumped && walker_has_commits(w))
        TRY(log_add_entry(&w->log, w->entry.label.name, w->record.position));
    walker_restart_entry(w);
    *found = true;
    return CSPARSE_OK;
}

void walker_move(walker *w, int64_t position)
{
    w->in->position = min_i64(position, walker_has_commits(w) ? committed_length(w) : w->in->size);
    w->stage = WALK_BETWEEN_ENTRIES;
    w->jumped = true;
    w->rows.size = 0;
}

csparse_status walker_jump(walker *w, int64_t position, bool *found)
{
    TRY(walker_begin(w));
    walker_move(w, position);
    return walker_next_entry(w, found);
}

void walker_restart_entry(walker *w)
{
    w->in->position = w->body;
    w->stage = WALK_IN_ENTRY;
    w->rows.size = w->head_row + sizeof(directory_row);
    memset(w->seen, 0, sizeof w->seen);
}

static csparse_status check_tiling(walker *w, const segment *s)
{
    const int64_t length = head_length(&w->entry, s->array);
    if (s->first != w->seen[s->array] || s->count > length - s->first)
        return fail(CSPARSE_CORRUPT,
                    "the segment has %" PRId64 " %s from %" PRId64 ", expected at most %" PRId64
                    " from %" PRId64,
                    s->count, array_name(s->array), s->first, length - w->seen[s->array],
                    w->seen[s->array]);
    w->seen[s->array] += s->count;
    return CSPARSE_OK;
}

csparse_status walker_next_segment(walker *w, segment *out, bool *found)
{
    record_reader *r = &w->record;
    *found = false;
    TRY(read_either(w, RECORD_SEGMENT, RECORD_END));
    if (r->kind == RECORD_END) {
        TRY(in_record(r, record_check_end(r, &w->entry, w->seen, &w->rows)));
        TRY(add_row(w, ROLE_END, 0));
        w->stage = WALK_BETWEEN_ENTRIES;
        return CSPARSE_OK;
    }
    TRY(in_record(r, parse_segment(out, &r->chunks, &r->map, &w->entry)));
    TRY(in_record(r, check_tiling(w, out)));
    TRY(add_row(w, out->array, out->count));
    TRY(record_read_padding(r, w->in, out));
    *found = true;
    return CSPARSE_OK;
}

csparse_status walker_skip_payload(walker *w, const segment *s)
{
    if (source_is_seekable(w->in)) {
        w->in->position += (int64_t)s->bytes; /* walker_next_segment saw that they are there */
        return CSPARSE_OK;
    }
    char unused[16 * KIB];
    for (size_t done = 0; done < s->bytes; done += sizeof unused)
        TRY(read_exactly(w->in, unused, min_size(s->bytes - done, sizeof unused),
                         "a segment's payload"));
    return CSPARSE_OK;
}

static void count_segment(csparse_storage *storage, const segment *s)
{
    storage->bytes += (int64_t)s->bytes;
    for (int i = 0; i < s->chunk_count; i++) {
        storage->raw_chunks += s->chunks[i].codec == CODEC_RAW;
        storage->packed_chunks += codec_is_packed(s->chunks[i].codec);
        storage->zstd_chunks += codec_is_zstd(s->chunks[i].codec);
    }
}

csparse_status walker_skip_entry(walker *w, csparse_storage storage[ARRAY_COUNT])
{
    for (walker_restart_entry(w);;) {
        segment s;
        bool found;
        TRY(walker_next_segment(w, &s, &found));
        if (!found)
            return CSPARSE_OK;
        if (storage)
            count_segment(&storage[s.array], &s);
        TRY(walker_skip_payload(w, &s));
    }
}
