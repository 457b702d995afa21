#include "serialize/csp/read/listed_entry.h"

#include "serialize/csp/read/pipeline.h"
#include "src/ops/structure/window.h"

enum {
    SMALL_DIRECTORY_BYTES = 16 << 10,
    PADDING_SHARE = 64 /* walking an entry reads its padding, which is up to this part of it */
};

typedef struct listed_run {
    const directory_row *row;
    int64_t first; /* element */
} listed_run;

/* Reads the record of a row, which must be of that kind. */
static csparse_status read_listed(walker *w, const directory_row *row, record_kind kind)
{
    w->in->position = (int64_t)row->position;
    TRY(record_read(&w->record, w->in));
    return w->record.kind == kind && w->record.hash == row->hash
               ? CSPARSE_OK
               : fail_unlisted(w->record.position);
}

/* Sorts out the segments after a head's row, and checks the end. */
static csparse_status list_segments(listed_entry *entry, const directory_row *head_row)
{
    walker *w = entry->walk;
    int64_t seen[ARRAY_COUNT] = {0};
    const directory_row *row = head_row;
    for (; row->role != ROLE_END; row++) {
        if (row->role >= ARRAY_COUNT)
            continue;
        const listed_run run = {row, seen[row->role]};
        TRY(byte_list_append(&entry->segments[row->role], &run, sizeof run));
        seen[row->role] += row->count;
    }
    TRY(read_listed(w, row, RECORD_END));
    entry->hash = row->hash;
    const byte_list rows = {(uint8_t *)head_row, .size = (size_t)(row - head_row) * sizeof *row};
    return in_record(&w->record, record_check_end(&w->record, &w->entry, seen, &rows));
}

csparse_status listed_open(listed_entry *entry, walker *w, directory *d)
{
    *entry = (listed_entry){w, .position = w->in->position};
    if (!walker_has_commits(w))
        TRY(directory_locate(d, w->in));
    const int64_t directory_bytes = walker_has_commits(w) ? INT64_MAX : d->end - d->position;
    if (!d->is_read && directory_bytes > max_i64(SMALL_DIRECTORY_BYTES,
                                                 info_bytes(&w->entry.info) / PADDING_SHARE)) {
        /* The entry's own records give its rows more cheaply. */
        TRY(walker_skip_entry(w, NULL));
        entry->position = w->in->position;
        return list_segments(entry, walker_head_row(w));
    }
    TRY(directory_read(d, w));
    const directory_row *own = walker_head_row(w), *row;
    TRY(directory_head_at(&row, d, w, own->position));
    if (!row || memcmp(row, own, sizeof *row) != 0)
        return fail_unlisted((int64_t)own->position);
    return list_segments(entry, row);
}

void listed_close(listed_entry *entry)
{
    entry->walk->in->position = entry->position;
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        free(entry->segments[array].data);
}

static const listed_run *runs_of(const listed_entry *entry, array_id array)
{
    return (const listed_run *)entry->segments[array].data;
}

int64_t listed_segment_count(const listed_entry *entry, array_id array)
{
    return (int64_t)(entry->segments[array].size / sizeof(listed_run));
}

csparse_status listed_segment(segment *out, listed_entry *entry, array_id array, int64_t number)
{
    walker *w = entry->walk;
    record_reader *r = &w->record;
    const listed_run run = runs_of(entry, array)[number];
    TRY(read_listed(w, run.row, RECORD_SEGMENT));
    TRY(in_record(r, parse_segment(out, &r->chunks, &r->map, &w->entry)));
    if (out->array != array || out->first != run.first || out->count != run.row->count)
        return fail_unlisted(r->position);
    TRY(record_read_padding(r, w->in, out));
    const bool adjoins = (uint64_t)w->in->position + out->bytes == run.row[1].position;
    return adjoins ? CSPARSE_OK : fail_unlisted((int64_t)run.row[1].position);
}

/* The number of the segment that holds an element. */
static int64_t segment_of(const listed_entry *entry, array_id array, int64_t element)
{
    int64_t low = 0, high = listed_segment_count(entry, array);
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (runs_of(entry, array)[middle].first <= element)
            low = middle;
        else
            high = middle;
    }
    return low;
}

typedef struct part_feed {
    listed_entry *entry;
    const destination *to;
    element_range left[ARRAY_COUNT];
} part_feed;

/* The next segment of the part, less the chunks that lie outside it. */
static csparse_status feed_part(void *context, segment *out, bool *found)
{
    part_feed *feed = context;
    array_id array = 0;
    while (array < ARRAY_COUNT && feed->left[array].first >= feed->left[array].end)
        array++;
    *found = array < ARRAY_COUNT;
    if (!*found)
        return CSPARSE_OK;
    element_range *left = &feed->left[array];
    TRY(listed_segment(out, feed->entry, array, segment_of(feed->entry, array, left->first)));
    for (; out->first + out->chunks->count <= left->first; out->chunks++, out->chunk_count--) {
        out->first += out->chunks->count;
        feed->entry->walk->in->position += (int64_t)out->chunks->bytes;
    }
    int taken = 0;
    for (int64_t end = out->first;
         taken < out->chunk_count &&
         left->first < min_i64(left->end, end + out->chunks[taken].count);) {
        end += out->chunks[taken++].count;
        left->first = destination_next(feed->to, array, end);
    }
    out->chunk_count = taken;
    return CSPARSE_OK;
}

csparse_status listed_read(listed_entry *entry, destination *to, int threads)
{
    part_feed feed = {entry, .to = to};
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        if (head_length(&entry->walk->entry, array) > 0)
            feed.left[array] = destination_range(to, array);
    return read_fed_payloads(entry->walk, feed_part, &feed, to, threads);
}

csparse_status listed_read_elements(void *out, csparse_type type, listed_entry *entry,
                                    array_id array, int64_t first, int64_t end, int threads)
{
    const csparse_info *info = listed_info(entry);
    TRY(check_range(array_name(array), first, end, array_length(info, array)));
    element_range part[ARRAY_COUNT] = {0};
    part[array] = (element_range){first, end};
    destination to = {.stored = *info, .wanted = *info, .part = part, .is_interim = true};
    to.wanted.offset_type = to.wanted.index_type = to.wanted.value_type = type;
    to.arrays[array] = out;
    return listed_read(entry, &to, threads);
}
