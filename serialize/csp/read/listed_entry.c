#include "serialize/csp/read/listed_entry.h"

#include "serialize/csp/read/pipeline.h"
#include "serialize/csp/read/reader.h"
#include "src/ops/structure/window.h"

enum {
    SMALL_DIRECTORY_BYTES = 16 << 10,
    PADDING_SHARE = 64 /* walking an entry reads its padding, which is up to this part of it */
};

typedef struct listed_run {
    const directory_row *row;
    int64_t first; /* element */
} listed_run;

static csparse_status fail_unlisted(const directory_row *row)
{
    return fail(CSPARSE_CORRUPT,
                "the record at byte %" PRIu64 " is not the one that the directory lists",
                row->position);
}

/* The walker has made a row of the record that it has just read. */
static csparse_status check_latest(const walker *w, const directory_row *row)
{
    const uint8_t *latest = w->rows.data + w->rows.size - sizeof *row;
    return memcmp(latest, row, sizeof *row) == 0 ? CSPARSE_OK : fail_unlisted(row);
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

/* Given the row of the head that has just been read, sorts out the segments and checks the end. */
static csparse_status list_segments(listed_entry *entry, const directory_row *head_row)
{
    walker *w = &entry->walk;
    const directory_row *row = head_row;
    for (; row->role != ROLE_END; row++) {
        if (row->role >= ARRAY_COUNT)
            continue;
        const listed_run run = {row, w->seen[row->role]};
        TRY(byte_list_append(&entry->segments[row->role], &run, sizeof run));
        w->seen[row->role] += row->count;
    }
    w->rows.size = 0;
    TRY(byte_list_append(&w->rows, head_row, (size_t)(row - head_row) * sizeof *row));
    w->in->position = (int64_t)row->position;
    segment unexpected;
    bool found;
    TRY(walker_next_segment(w, &unexpected, &found));
    return check_latest(w, row);
}

static void rewind_walker(walker *w)
{
    w->entries = 0;
    w->rows.size = 0;
    memset(w->seen, 0, sizeof w->seen);
}

/* Lists the entry at options->position from its own records, unless reading the directory is the
 * cheaper way. Then the table stays empty. */
static csparse_status list_by_walking(listed_entry *entry, const csparse_read_options *options)
{
    walker *w = &entry->walk;
    const int64_t directory_bytes = entry->directory.end - entry->directory.position;
    if (!options->position || directory_bytes <= SMALL_DIRECTORY_BYTES)
        return CSPARSE_OK;
    TRY(go_to_entry(w, CSPARSE_ENTRY_MATRIX, options));
    if (directory_bytes > info_bytes(listed_info(entry)) / PADDING_SHARE) {
        TRY(walker_skip_entry(w));
        TRY(byte_list_append(&entry->table, w->rows.data, w->rows.size));
    }
    rewind_walker(w);
    return CSPARSE_OK;
}

csparse_status listed_open(listed_entry *entry, source *in, const csparse_read_options *options)
{
    *entry = (listed_entry){0};
    walker *w = &entry->walk;
    TRY(walker_open(w, in));
    TRY(walker_read_trailer(w, &entry->directory));
    TRY(list_by_walking(entry, options));
    if (entry->table.size == 0) {
        TRY(walker_read_directory(w, entry->directory, &entry->table));
        TRY(check_table(&entry->table, entry->directory.position));
    }
    const directory_row *rows = (const directory_row *)entry->table.data;
    for (size_t i = 0; i < entry->table.size / sizeof *rows; i++) {
        if (rows[i].role != ROLE_HEAD ||
            (options->position && rows[i].position != (uint64_t)options->position))
            continue;
        bool found;
        in->position = (int64_t)rows[i].position;
        TRY(walker_next_entry(w, &found));
        TRY(found ? check_latest(w, &rows[i]) : fail_unlisted(&rows[i]));
        TRY(entry_matches(&found, &w->entry, CSPARSE_ENTRY_MATRIX, options->name));
        if (found)
            return list_segments(entry, &rows[i]);
    }
    return fail_no_entry(CSPARSE_ENTRY_MATRIX, options);
}

void listed_close(listed_entry *entry)
{
    walker_close(&entry->walk);
    free(entry->table.data);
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
    walker *w = &entry->walk;
    const listed_run run = runs_of(entry, array)[number];
    w->rows.size = sizeof(directory_row); /* only the head's stays */
    w->seen[array] = run.first;
    w->in->position = (int64_t)run.row->position;
    bool found;
    TRY(walker_next_segment(w, out, &found));
    TRY(check_latest(w, run.row));
    const bool adjoins = (uint64_t)w->in->position + out->bytes == run.row[1].position;
    return adjoins ? CSPARSE_OK : fail_unlisted(&run.row[1]);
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
        feed->entry->walk.in->position += (int64_t)out->chunks->bytes;
    }
    int taken = 0;
    for (left->first = out->first; taken < out->chunk_count && left->first < left->end; taken++)
        left->first += out->chunks[taken].count;
    out->chunk_count = taken;
    return CSPARSE_OK;
}

csparse_status listed_read(listed_entry *entry, destination *to, int threads)
{
    part_feed feed = {.entry = entry};
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        if (head_length(&entry->walk.entry, array) > 0)
            feed.left[array] = destination_range(to, array);
    return read_fed_payloads(entry->walk.in, feed_part, &feed, to, threads);
}

csparse_status listed_read_elements(void *out, csparse_type type, listed_entry *entry,
                                    array_id array, int64_t first, int64_t end, int threads)
{
    const csparse_info *info = listed_info(entry);
    TRY(check_range(array_name(array), first, end, array_length(info, array)));
    element_range part[ARRAY_COUNT] = {0};
    part[array] = (element_range){first, end};
    destination to = {.stored = *info, .wanted = *info, .part = part};
    to.wanted.offset_type = to.wanted.index_type = to.wanted.value_type = type;
    to.arrays[array] = out;
    return listed_read(entry, &to, threads);
}
