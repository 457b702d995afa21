#include "serialize/csp/read/pipeline.h"

#include "serialize/transport/read_ahead.h"
#include "src/base/arithmetic.h"
#include "src/base/hash.h"
#include "src/base/parallel.h"
#include "src/matrix/validate.h"

#include <string.h>

/* What one worker takes at a time, decoded. Whole huge pages, so that no two fault the same one. */
#define JOB_BYTES (4 * MIB)

/* The decoded bytes that make a thread worth starting. */
#define BYTES_PER_THREAD MIB

enum {
    JOB_CHUNKS = 64,
    MOST_WORKERS = MAX_LANES - 1, /* one lane takes the faults; this also bounds the buffers */
    JOBS_PER_WORKER = 4           /* queued, so that none waits while the calling thread works */
};

/* Consecutive chunks of one segment. */
typedef struct job {
    array_id array;
    int64_t first;    /* element */
    int64_t position; /* of the stored bytes */
    int chunk_count;
    chunk chunks[JOB_CHUNKS];
    uint8_t *landing; /* from a stream: the job is one batch, and its bytes are here already */
    int64_t decoded_bytes;
    offset_span span;
} job;

typedef struct loading {
    source *in;
    segment_feed feed;
    void *feed_context;
    const destination *to;
    bool seekable;
    segment rest; /* what is left of the present segment */
    int64_t last_offset;
    int64_t uncounted; /* the bytes of progress that are still to come */
    int64_t stored;    /* the bytes of the jobs so far */
    read_ahead ahead;
    job *jobs;
    workbench benches[MOST_WORKERS]; /* by worker, or by slot when reading a stream */
} loading;

static chunk_batch next_batch(const loading *load, array_id array, int64_t first,
                              const chunk *chunks, int chunk_count)
{
    return destination_batch(load->to, array, first, chunks, chunk_count, !load->seekable);
}

static int chunks_for_job(const loading *load)
{
    const segment *rest = &load->rest;
    const size_t size = type_size(array_type(&load->to->stored, rest->array));
    int taken = 0;
    for (size_t bytes = 0; taken < min_i64(rest->chunk_count, JOB_CHUNKS) && bytes < JOB_BYTES;)
        bytes += (size_t)rest->chunks[taken++].count * size;
    return load->seekable
               ? taken
               : next_batch(load, rest->array, rest->first, rest->chunks, taken).chunk_count;
}

/* Only the directory says where an entry ends, so reading ahead runs on into what follows it. That
 * is allowed where it adds at most a quarter to what the entry is likely to take: its bytes so far,
 * and the rest of this array at this job's rate. */
static bool may_read_ahead(const loading *load, const job *j, int64_t bytes)
{
    const int64_t end = load->rest.first, left = array_length(&load->to->stored, j->array) - end;
    const int64_t to_come = multiply_saturated(left / max_i64(end - j->first, 1), bytes);
    const int64_t beyond = load->in->size - load->in->position - min_i64(to_come, load->in->size);
    return min_i64(beyond, READ_AHEAD_REACH) <= add_saturated(load->stored, to_come) / 4;
}

static csparse_status fill_job(void *context, int slot, bool *filled)
{
    loading *load = context;
    source *in = load->in;
    segment *rest = &load->rest;
    *filled = true;
    if (rest->chunk_count == 0)
        TRY(load->feed(load->feed_context, rest, filled));
    if (!*filled)
        return CSPARSE_OK;

    job *j = &load->jobs[slot];
    j->array = rest->array;
    j->first = rest->first;
    j->position = in->position;
    j->chunk_count = chunks_for_job(load);
    j->span.known = false;
    size_t bytes = 0;
    for (int i = 0; i < j->chunk_count; i++, rest->chunk_count--) {
        j->chunks[i] = *rest->chunks++;
        rest->first += j->chunks[i].count;
        bytes += j->chunks[i].bytes;
    }
    j->decoded_bytes =
        (rest->first - j->first) * (int64_t)type_size(array_type(&load->to->stored, j->array));
    if (!load->to->arrays[j->array]) {
        in->unkept_bytes += j->decoded_bytes - (int64_t)bytes;
        TRY(check_unkept_bytes(in->unkept_bytes, &in->limits));
    }
    if (load->seekable) {
        in->position += (int64_t)bytes;
        load->stored += (int64_t)bytes;
        if (may_read_ahead(load, j, (int64_t)bytes))
            read_ahead_through(&load->ahead, j->position, (int64_t)bytes);
        return CSPARSE_OK;
    }
    const chunk_batch b = next_batch(load, j->array, j->first, j->chunks, j->chunk_count);
    TRY(destination_landing(&j->landing, load->to, &load->benches[slot], &b));
    return read_exactly(in, j->landing, bytes, "a segment's payload");
}

static csparse_status check_hashes(const chunk_batch *b, const uint8_t *bytes, int64_t position)
{
    int64_t first = b->first;
    for (const chunk *c = b->chunks; c < b->chunks + b->chunk_count; c++) {
        const uint64_t hash = hash_bytes(bytes, c->bytes);
        if (hash != c->hash)
            return fail(CSPARSE_CORRUPT,
                        "%s[%" PRId64 ":%" PRId64 "] at byte %" PRId64
                        ": the checksum is %016" PRIx64 ", expected %016" PRIx64,
                        array_name(b->array), first, first + c->count, position, hash, c->hash);
        first += c->count;
        bytes += c->bytes;
        position += (int64_t)c->bytes;
    }
    return CSPARSE_OK;
}

static csparse_status run_job(void *context, int slot, int worker)
{
    loading *load = context;
    job *j = &load->jobs[slot];
    workbench *bench = &load->benches[load->seekable ? worker : slot];
    int64_t first = j->first, position = j->position;
    for (int i = 0; i < j->chunk_count;) {
        const chunk_batch b = next_batch(load, j->array, first, j->chunks + i, j->chunk_count - i);
        if (load->seekable) {
            size_t got;
            TRY(destination_landing(&j->landing, load->to, bench, &b));
            TRY(source_read_at(load->in, j->landing, b.bytes, position, &got));
            if (got < b.bytes)
                return fail_truncated(position + (int64_t)got, "a segment's payload");
        }
        TRY(check_hashes(&b, j->landing, position));
        TRY(destination_accept(load->to, bench, &b, j->landing, &j->span));
        i += b.chunk_count;
        first += b.count;
        position += (int64_t)b.bytes;
    }
    return CSPARSE_OK;
}

static csparse_status count_progress(loading *load, int64_t bytes)
{
    bytes = min_i64(bytes, load->uncounted);
    load->uncounted -= bytes;
    return meter_add(load->in->channel.meter, bytes);
}

/* Jobs end in order here, so this is where offsets are checked across them. */
static csparse_status end_job(void *context, int slot)
{
    loading *load = context;
    const job *j = &load->jobs[slot];
    TRY(count_progress(load, j->decoded_bytes));
    if (!j->span.known)
        return CSPARSE_OK;
    const csparse_info *info = &load->to->stored;
    int64_t first;
    index_set(&first, info->offset_type, 0, j->span.first);
    TRY(validate_offsets(info, &first, j->first, 1, load->last_offset, CSPARSE_CORRUPT));
    load->last_offset = j->span.last;
    return CSPARSE_OK;
}

static int64_t bytes_to_read(const destination *to, const head *entry)
{
    int64_t bytes = 0;
    for (array_id array = 0; array < ARRAY_COUNT; array++) {
        const element_range range =
            head_has(entry, array) ? destination_range(to, array) : (element_range){0};
        bytes = add_saturated(
            bytes, multiply_saturated(range.end - range.first,
                                      (int64_t)type_size(array_type(&to->stored, array))));
    }
    return bytes;
}

csparse_status read_fed_payloads(walker *w, segment_feed feed, void *context, destination *to,
                                 int threads)
{
    source *in = w->in;
    const int64_t bytes = bytes_to_read(to, &w->entry);
    if (!to->is_interim)
        TRY(meter_expect(in->channel.meter, bytes));
    loading load = {.in = in,
                    .uncounted = to->is_interim ? 0 : bytes,
                    .feed = feed,
                    .feed_context = context,
                    .to = to,
                    .seekable = source_is_seekable(in),
                    .last_offset = to->stored.settings.base};
    if (!to->part && !to->block && bytes > (int64_t)JOB_BYTES)
        load.ahead = read_ahead_begin(in);
    /* The widest elements make chunks, and so each worker's buffers, twice as large. */
    const bool few = !load.seekable || to->stored.value_type == CSPARSE_C128;
    threads = cpu_threads(
        threads, min_i64(bytes / (int64_t)BYTES_PER_THREAD, few ? MOST_WORKERS / 2 : MOST_WORKERS));
    const int slots = threads == 1 ? 1 : threads * (load.seekable ? JOBS_PER_WORKER : 2);
    load.jobs = memory_new((size_t)slots, sizeof *load.jobs);
    if (!load.jobs)
        return CSPARSE_OUT_OF_MEMORY;
    csparse_status status = destination_open(to);
    if (status == CSPARSE_OK)
        status =
            pipeline_run(&(pipeline){fill_job, run_job, end_job, &load, slots, .threads = threads});
    if (status == CSPARSE_OK) /* a block leaves some out */
        status = count_progress(&load, load.uncounted);
    free(load.jobs);
    return destination_close(to, load.benches, (int)min_i64(slots, MOST_WORKERS), status);
}

typedef struct walking_feed {
    walker *walk;
    const destination *to;
} walking_feed;

static csparse_status feed_in_order(void *context, segment *out, bool *found)
{
    const walking_feed *feed = context;
    for (;;) {
        TRY(walker_next_segment(feed->walk, out, found));
        if (!*found ||
            destination_next(feed->to, out->array, out->first) <
                min_i64(out->first + out->count, destination_range(feed->to, out->array).end))
            return CSPARSE_OK;
        TRY(walker_skip_payload(feed->walk, out));
    }
}

csparse_status read_payloads(walker *w, destination *to, int threads)
{
    return read_fed_payloads(w, feed_in_order, &(walking_feed){w, to}, to, threads);
}
