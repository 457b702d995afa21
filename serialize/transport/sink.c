#include "serialize/transport/sink.h"

#include "src/base/arithmetic.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Writes are gathered up to this size. */
#define PENDING_BYTES (128 * KIB)

/* Opening a FIFO waits for a reader. If that wait can be cut short, it is a series of tries. */
static csparse_status open_stream(int *fd, const char *path, bool is_fifo, int64_t timeout_ms,
                                  meter *progress)
{
    const int flags =
        O_WRONLY | O_CLOEXEC | O_NOCTTY | (timeout_ms || meter_is_on(progress) ? O_NONBLOCK : 0);
    for (int64_t waited_ms = 0; (*fd = open(path, flags)) < 0;) {
        if (errno == EINTR)
            continue;
        if (errno != ENXIO || !is_fifo)
            return fail_errno(errno, "cannot open for writing");
        TRY(meter_transfer(progress, 0));
        if (timeout_ms && waited_ms++ >= timeout_ms)
            return fail(CSPARSE_TIMEOUT, "no reader came for %" PRId64 " ms", timeout_ms);
        for (struct timespec left = {0, 1000000}; nanosleep(&left, &left) != 0 && errno == EINTR;)
            continue;
    }
    return CSPARSE_OK;
}

/* A file that another writer is just replacing has no links either, but the path then moves on. */
static bool stays_nameless(const char *path, const struct stat *about)
{
    struct stat again;
    return about->st_nlink == 0 && stat(path, &again) == 0 && again.st_nlink == 0 &&
           again.st_ino == about->st_ino;
}

static csparse_status open_path(sink *out, const char *path, bool durable, int64_t timeout_ms)
{
    meter *progress = out->channel.meter;
    REQUIRE(path);
    int fd = channel_named_fd(path);
    if (fd >= 0)
        return channel_init(&out->channel, fd, timeout_ms, progress);

    struct stat about;
    const bool exists = stat(path, &about) == 0;
    /* We follow links by hand, and must not follow one that the system refuses to. */
    if (!exists && errno != ENOENT)
        return fail_errno(errno, "cannot create");
    if (exists && !S_ISREG(about.st_mode)) {
        TRY(open_stream(&fd, path, S_ISFIFO(about.st_mode), timeout_ms, progress));
        const csparse_status status = channel_init(&out->channel, fd, timeout_ms, progress);
        out->owns_fd = true;
        return status == CSPARSE_OK ? status : sink_close(out, status);
    }
    /* The link in /proc to a deleted file or a memfd reads as a path that is not that file. */
    if (exists && stays_nameless(path, &about))
        return fail(CSPARSE_IO_ERROR, "cannot replace a file that has no name; write to its "
                                      "descriptor with csparse_send or as /dev/fd/N");
    out->kind = SINK_FILE;
    TRY(atomic_file_open(&out->file, path, durable));
    out->channel = (channel){.fd = out->file.fd, .is_file = true, .meter = progress};
    if (durable)
        out->behind = write_behind_begin(0);
    return CSPARSE_OK;
}

csparse_status sink_open(sink *out, csparse_endpoint to, const csparse_write_options *options,
                         meter *progress)
{
    *out = (sink){.kind = SINK_CHANNEL, .channel.meter = progress, .to = to};
    if (options->append)
        return fail(CSPARSE_BAD_ARGUMENT, "only the path of a .csp file can be appended to");
    TRY(endpoint_await(to));
    switch (to.kind) {
    case CSPARSE_ENDPOINT_PATH:
        return open_path(out, to.path, !options->no_fsync, options->timeout_ms);
    case CSPARSE_ENDPOINT_FD:
        return channel_init(&out->channel, to.fd, options->timeout_ms, progress);
    case CSPARSE_ENDPOINT_NEW_BUFFER:
        out->kind = SINK_GROWING;
        return to.new_bytes && to.written
                   ? CSPARSE_OK
                   : fail(CSPARSE_BAD_ARGUMENT, "%s is NULL", to.new_bytes ? "size" : "bytes");
    case CSPARSE_ENDPOINT_FIXED_BUFFER:
        out->kind = SINK_FIXED;
        out->memory = (byte_list){(uint8_t *)to.bytes, 0, to.size};
        return to.written && (to.bytes || !to.size)
                   ? CSPARSE_OK
                   : fail(CSPARSE_BAD_ARGUMENT, "%s is NULL", to.written ? "bytes" : "size");
    case CSPARSE_ENDPOINT_CALLBACKS:
        out->kind = SINK_CALLBACK;
        return to.write ? CSPARSE_OK : fail(CSPARSE_BAD_ARGUMENT, "write is NULL");
    default:
        return fail(
            CSPARSE_BAD_ARGUMENT,
            "the endpoint is no path, descriptor, new or fixed buffer, or callback to write to");
    }
}

void sink_to_new_memory(sink *out)
{
    *out = (sink){.kind = SINK_GROWING};
}

static csparse_status seek_to(const sink *out, int64_t position)
{
    return lseek(out->channel.fd, position, SEEK_SET) < 0 ? fail_errno(errno, "cannot seek")
                                                          : CSPARSE_OK;
}

csparse_status sink_skip_to(sink *out, int64_t position)
{
    TRY(sink_flush(out));
    out->position = position;
    if (out->file.durable)
        out->behind = write_behind_begin(position);
    return seek_to(out, position);
}

csparse_status sink_resume(sink *out, const atomic_file *file, int64_t position, meter *progress)
{
    *out = (sink){.kind = SINK_FILE,
                  .channel = {.fd = file->fd, .is_file = true, .meter = progress},
                  .file = *file,
                  .is_lent = true};
    return sink_skip_to(out, position);
}

void sink_allow_thread(sink *out, int threads)
{
    if (out->kind == SINK_FILE && out->file.durable)
        out->syncing = background_sync_begin(out->file.fd, threads);
}

void sink_expect(sink *out, int64_t bytes)
{
    /* Pages that are never touched cost nothing. If this fails, the buffer grows as it must. */
    if (out->kind == SINK_GROWING)
        (void)byte_list_reserve(&out->memory, (size_t)bytes);
}

static csparse_status deliver(sink *out, const void *bytes, size_t size)
{
    if (size == 0)
        return CSPARSE_OK;
    if (out->kind != SINK_CALLBACK)
        return channel_write(&out->channel, bytes, size);
    const int result = out->to.write(out->to.context, bytes, size);
    if (result != 0)
        return fail(CSPARSE_IO_ERROR, "the write callback returned %d", result);
    return meter_transfer(out->channel.meter, size);
}

csparse_status sink_flush(sink *out)
{
    const size_t size = out->pending.size;
    out->pending.size = 0;
    return deliver(out, out->pending.data, size);
}

csparse_status sink_flush_stream(sink *out)
{
    return out->kind == SINK_FILE ? CSPARSE_OK : sink_flush(out);
}

csparse_status sink_write(sink *out, const void *bytes, size_t size)
{
    out->position += (int64_t)size;
    if (out->measures_up_to && out->position > out->measures_up_to)
        return fail(CSPARSE_OVER_LIMIT, "the message takes more than %" PRId64 " bytes",
                    out->measures_up_to);
    if (out->kind == SINK_GROWING || out->kind == SINK_FIXED)
        TRY(meter_transfer(out->channel.meter, size));
    if (out->kind == SINK_GROWING)
        return byte_list_append(&out->memory, bytes, size);
    if (out->kind == SINK_FIXED)
        return (size_t)out->position <= out->memory.capacity
                   ? byte_list_append(&out->memory, bytes, size)
                   : CSPARSE_OK;
    if (out->pending.size + size > PENDING_BYTES)
        TRY(sink_flush(out));
    TRY(size < PENDING_BYTES ? byte_list_append(&out->pending, bytes, size)
                             : deliver(out, bytes, size));
    const int64_t delivered = out->position - (int64_t)out->pending.size;
    TRY(write_behind_advance(&out->behind, out->channel.fd, delivered));
    return background_sync_advance(&out->syncing, delivered);
}

csparse_status sink_rewrite(sink *out, const void *bytes, size_t size, int64_t position)
{
    if (out->kind == SINK_GROWING) {
        memcpy(out->memory.data + position, bytes, size);
        return CSPARSE_OK;
    }
    TRY(sink_flush(out));
    TRY(seek_to(out, position));
    TRY(channel_write(&out->channel, bytes, size));
    return seek_to(out, out->position);
}

csparse_status sink_truncate(sink *out, int64_t position)
{
    TRY(sink_flush(out));
    out->position = position;
    if (TEMP_FAILURE_RETRY(ftruncate(out->channel.fd, position)) != 0)
        return fail_errno(errno, "cannot truncate");
    return seek_to(out, position);
}

static csparse_status hand_over_buffer(sink *out, csparse_status status)
{
    const size_t size = *out->to.written = status == CSPARSE_OK ? (size_t)out->position : 0;
    if (out->kind == SINK_FIXED && out->to.bytes && size > out->to.size)
        return fail(CSPARSE_OVER_LIMIT, "the message takes %zu bytes, but the buffer has %zu", size,
                    out->to.size);
    if (out->kind == SINK_GROWING && size == 0) {
        free(out->memory.data);
    } else if (out->kind == SINK_GROWING) {
        void *fitted = realloc(out->memory.data, size);
        *out->to.new_bytes = fitted ? fitted : out->memory.data;
    }
    return status;
}

csparse_status sink_close(sink *out, csparse_status status)
{
    if (status == CSPARSE_OK) /* a stream's last chance to cancel, while its trailer is held */
        status = meter_report(out->channel.meter);
    if (status == CSPARSE_OK)
        status = sink_flush(out);
    if (status == CSPARSE_OK)
        status = channel_push(&out->channel);
    free(out->pending.data);
    out->pending = (byte_list){0};
    if (out->to.written)
        return hand_over_buffer(out, status);
    if (out->kind == SINK_FILE && !out->is_lent)
        return atomic_file_close(&out->file, background_sync_end(&out->syncing, status),
                                 out->channel.meter);
    if (out->owns_fd && close(out->channel.fd) != 0 && status == CSPARSE_OK)
        return fail_errno(errno, "cannot finish writing");
    return status;
}
