#include "serialize/csp/write/pipeline.h"

#include "serialize/csp/write/device_pipeline.h"
#include "src/base/hash.h"
#include "src/base/parallel.h"
#include "src/device/lane.h"
#include "src/matrix/validate.h"

/* What a worker takes at a time. It divides a segment, and fits a lane. */
#define ENCODED_JOB_BYTES MAX_CHUNK_BYTES
#define RAW_JOB_BYTES (LANE_SLOTS * SLOT_BYTES)

/* With fewer, the host is done before a device has found its workspace. */
#define FEWEST_DEVICE_BYTES MIB

enum {
    JOB_CHUNKS = RAW_JOB_BYTES / CHUNK_ELEMENTS,
    MOST_HELD = SEGMENT_BYTES / ENCODED_JOB_BYTES - 1,
    RAW_WORKERS = 3, /* hashing is several times faster than any sink */
    JOBS_PER_WORKER = 2,
    THREADS_WITH_A_WRITER = 6 /* from these on, writing is work enough for one */
};

typedef struct job {
    slice part;
    int chunk_count;
    chunk chunks[JOB_CHUNKS];
    const uint8_t *stored[JOB_CHUNKS]; /* each chunk's bytes */
    lane *staging;
    uint8_t *encoded; /* [ENCODED_JOB_BYTES]: the chunks that are not raw, back to back */
} job;

typedef struct saving {
    writer *out;
    const entry_parts *parts;
    csparse_compression mode;
    int version;
    bool needs_no_data; /* only the length is wanted, and the chunks are raw */
    size_t job_bytes;
    slicer next;
    job *jobs;
    job *held; /* [MOST_HELD]: those that are done, and wait for the rest of their segment */
    int held_count;
    encoder *encoders[MAX_THREADS];
} saving;

static csparse_status plan_job(void *context, int slot, bool *filled)
{
    saving *save = context;
    *filled = next_slice(&save->jobs[slot].part, &save->next, save->parts, save->job_bytes);
    return CSPARSE_OK;
}

/* `small` takes the longest chunks that the format allows, which have more repeats. */
static int32_t chunk_elements(const saving *save, csparse_type type)
{
    return save->mode == CSPARSE_COMPRESS_SMALL && class_of(type) != CLASS_COMPLEX
               ? 2 * CHUNK_ELEMENTS
               : CHUNK_ELEMENTS;
}

static csparse_status run_job(void *context, int slot, int worker)
{
    saving *save = context;
    job *j = &save->jobs[slot];
    element_run all = j->part.run;
    const size_t size = type_size(all.type);
    const int32_t most = chunk_elements(save, all.type);
    const bool encodes = save->mode != CSPARSE_COMPRESS_NONE;
    if (!save->needs_no_data)
        TRY(lane_fetch(&all.data, (size_t)all.count * size, save->parts->place, &j->staging));
    if (encodes && !j->encoded && !(j->encoded = memory_sparse(ENCODED_JOB_BYTES)))
        return CSPARSE_OUT_OF_MEMORY;
    size_t used = 0;
    j->chunk_count = 0;
    for (int32_t done = 0; done < all.count; done += most) {
        const element_run run = {(const uint8_t *)all.data + (size_t)done * size, all.type,
                                 (int32_t)min_i64(most, all.count - done), all.order, done > 0};
        if (!save->needs_no_data && j->part.array == ARRAY_INDICES &&
            !on_device(save->parts->place))
            TRY(validate_indices(save->parts->info, run.data, j->part.first + done, run.count,
                                 CSPARSE_BAD_ARGUMENT));
        chunk *c = &j->chunks[j->chunk_count];
        *c = (chunk){CODEC_RAW, run.count, (size_t)run.count * size, 0};
        if (encodes)
            TRY(chunk_encode(&c->codec, j->encoded + used, &c->bytes, &save->encoders[worker], run,
                             save->mode, save->version));
        const uint8_t *stored = c->codec == CODEC_RAW ? run.data : j->encoded + used;
        used += c->codec == CODEC_RAW ? 0 : c->bytes;
        c->hash = save->needs_no_data ? 0 : hash_bytes(stored, c->bytes);
        j->stored[j->chunk_count++] = stored;
    }
    return CSPARSE_OK;
}

/* Writes the held jobs and `last` as one segment. */
static csparse_status write_segment(saving *save, const job *last)
{
    const array_part *part = &save->parts->arrays[last->part.array];
    const int64_t size = (int64_t)type_size(last->part.run.type);
    const bool several = part->partial || part->count * size > (int64_t)SEGMENT_BYTES;
    chunk chunks[SEGMENT_CHUNKS];
    const uint8_t *stored[SEGMENT_CHUNKS];
    segment s = {.array = last->part.array,
                 .first = (save->held_count ? save->held : last)->part.first,
                 .chunks = chunks};
    for (int k = 0; k <= save->held_count; k++) {
        const job *j = k < save->held_count ? &save->held[k] : last;
        for (int i = 0; i < j->chunk_count; i++) {
            stored[s.chunk_count] = j->stored[i];
            chunks[s.chunk_count++] = j->chunks[i];
            s.count += j->chunks[i].count;
            s.bytes += j->chunks[i].bytes;
        }
    }
    save->held_count = 0;
    s.align = several && save->mode == CSPARSE_COMPRESS_NONE ? MAX_ALIGN : usual_alignment(&s);
    TRY(writer_segment(save->out, &s));
    for (int i = 0; i < s.chunk_count;) {
        /* Chunks that lie side by side leave in one write. */
        const uint8_t *start = stored[i];
        size_t bytes = 0;
        while (i < s.chunk_count && stored[i] == start + bytes)
            bytes += chunks[i++].bytes;
        TRY(sink_write(save->out->out, start, bytes));
    }
    return meter_add(save->out->out->channel.meter, s.count * size);
}

static csparse_status end_job(void *context, int slot)
{
    saving *save = context;
    job *j = &save->jobs[slot];
    if (j->part.ends_part || (size_t)(save->held_count + 1) * save->job_bytes == SEGMENT_BYTES)
        return write_segment(save, j);
    const job spent = save->held[save->held_count]; /* whose buffers the slot takes over */
    save->held[save->held_count++] = *j;
    *j = spent;
    return CSPARSE_OK;
}

/* A thread's encoder and jobs keep within what docs/limits.md allows for a thread, except with
 * complex values, whose chunks have twice the words. */
static int count_threads(const saving *save, size_t bytes, int requested)
{
    if (save->needs_no_data)
        return 1;
    if (save->mode == CSPARSE_COMPRESS_NONE)
        return cpu_threads(requested, min_i64((int64_t)(bytes / SEGMENT_BYTES), RAW_WORKERS));
    const int allowed = cpu_threads(requested, (int64_t)(bytes / (MIB / 2)));
    const bool heavy = save->mode == CSPARSE_COMPRESS_FAST &&
                       class_of(save->parts->info->value_type) == CLASS_COMPLEX;
    const int threads = heavy ? (int)min_i64(allowed, 2 + allowed * 5 / 8) : allowed;
    return on_device(save->parts->place) ? (int)min_i64(threads, MAX_LANES - MOST_HELD - 1)
                                         : threads;
}

static int count_slots(const saving *save, int threads)
{
    const int most = on_device(save->parts->place) ? MAX_LANES - MOST_HELD : INT32_MAX;
    return threads == 1 ? 1 : (int)min_i64(JOBS_PER_WORKER * ((int64_t)threads + 1), most);
}

static bool equip_thread(saving *save, int worker)
{
    for (job *j = save->held; j < save->jobs + count_slots(save, worker + 1); j++)
        if (!j->encoded && !(j->encoded = memory_sparse(ENCODED_JOB_BYTES)))
            return false;
    save->encoders[worker] = encoder_new();
    return save->encoders[worker] != NULL;
}

/* Returns how many threads to use. Their memory is taken before they start, so that a limit on the
 * address space costs threads and not the save. At the limit, half is left for stacks and the sink.
 */
static int equip_threads(saving *save, int threads)
{
    int ready = 0;
    while (ready < threads && equip_thread(save, ready))
        ready++;
    const int kept = ready == threads ? threads : (int)max_i64(ready / 2, 1);
    for (int worker = kept; worker < ready; worker++)
        encoder_free(save->encoders[worker]);
    return kept;
}

static csparse_status write_from_host(writer *w, const entry_parts *parts, size_t bytes,
                                      const csparse_write_options *options)
{
    const bool raw = options->compression == CSPARSE_COMPRESS_NONE;
    saving save = {w,
                   parts,
                   options->compression,
                   (int)options->codec_version,
                   .needs_no_data = raw && w->out->measures_up_to,
                   .job_bytes = raw ? RAW_JOB_BYTES : ENCODED_JOB_BYTES};
    int threads = count_threads(&save, bytes, options->threads);
    const size_t job_count = MOST_HELD + (size_t)count_slots(&save, threads);
    save.held = memory_zeroed(job_count, sizeof *save.held);
    if (!save.held)
        return CSPARSE_OUT_OF_MEMORY;
    save.jobs = save.held + MOST_HELD;
    if (!raw && threads > 1)
        threads = equip_threads(&save, threads);
    csparse_status status = pipeline_run(
        &(pipeline){plan_job, run_job, end_job, &save, count_slots(&save, threads), threads,
                    save.mode == CSPARSE_COMPRESS_FAST && threads >= THREADS_WITH_A_WRITER});
    for (job *j = save.held; j < save.held + job_count; j++) {
        free(j->encoded);
        status = lane_release(j->staging, status);
    }
    free(save.held);
    for (int worker = 0; worker < threads; worker++)
        encoder_free(save.encoders[worker]);
    return status;
}

csparse_status validate_for_segments(const csparse_matrix *matrix, void *stream, int threads)
{
    if (on_device(matrix->place))
        return validate_matrix(matrix, stream, 0, CSPARSE_BAD_ARGUMENT);
    return validate_array(matrix, ARRAY_OFFSETS, NULL, threads, CSPARSE_BAD_ARGUMENT);
}

csparse_status write_segments(writer *w, const entry_parts *parts,
                              const csparse_write_options *options)
{
    size_t bytes = 0;
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        bytes += (size_t)parts->arrays[array].count * type_size(array_type(parts->info, array));
    TRY(meter_expect(w->out->channel.meter, (int64_t)bytes));
    bool on_host = true;
    if (on_device(parts->place) && options->compression == CSPARSE_COMPRESS_FAST &&
        bytes >= FEWEST_DEVICE_BYTES && !w->out->spares_device)
        TRY(write_from_device(&on_host, w, parts, (int)options->codec_version));
    return on_host ? write_from_host(w, parts, bytes, options) : CSPARSE_OK;
}
