#include "serialize/transport/source.h"

#include "src/base/arithmetic.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void source_from_memory(source *in, const void *bytes, size_t size)
{
    *in = (source){.size = (int64_t)min_size(size, INT64_MAX),
                   .bytes = bytes,
                   .channel.fd = -1,
                   .limits = limits_of(&(csparse_read_options){0})};
}

static csparse_status open_path(source *in, const char *path, int64_t timeout_ms)
{
    REQUIRE(path);
    int fd = channel_named_fd(path);
    if (fd >= 0)
        return channel_init(&in->channel, fd, timeout_ms);
    /* Opening a FIFO waits for a writer, which a timeout must be able to end. */
    const int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | (timeout_ms ? O_NONBLOCK : 0);
    if ((fd = (int)TEMP_FAILURE_RETRY(open(path, flags))) < 0)
        return fail_errno(errno, "cannot open");
    in->owns_fd = true;
    TRY(channel_init(&in->channel, fd, timeout_ms));
    struct stat about;
    if (fstat(fd, &about) != 0)
        return fail_errno(errno, "cannot open");
    if (S_ISREG(about.st_mode) && about.st_size > 0) /* files in /proc claim to be empty */
        in->size = about.st_size;
    if (S_ISFIFO(about.st_mode) && timeout_ms)
        in->channel.must_poll = true; /* with no writer yet, a read would report the end */
    return CSPARSE_OK;
}

csparse_status source_open(source *in, csparse_endpoint from, int64_t timeout_ms)
{
    source_from_memory(in, from.bytes, from.size);
    if (from.kind == CSPARSE_ENDPOINT_BUFFER) {
        if (from.size == 0)
            return fail(CSPARSE_TRUNCATED, "the buffer is empty");
        return from.bytes ? CSPARSE_OK : fail(CSPARSE_BAD_ARGUMENT, "bytes is NULL");
    }
    in->size = -1;
    if (from.kind == CSPARSE_ENDPOINT_PATH)
        return open_path(in, from.path, timeout_ms);
    if (from.kind == CSPARSE_ENDPOINT_FD)
        return channel_init(&in->channel, from.fd, timeout_ms);
    in->read = from.read;
    in->context = from.context;
    return from.read ? CSPARSE_OK : fail(CSPARSE_BAD_ARGUMENT, "read is NULL");
}

void source_close(source *in)
{
    if (in->owns_fd)
        close(in->channel.fd);
    in->owns_fd = false;
}

csparse_status source_read_at(const source *in, void *to, size_t size, int64_t position,
                              size_t *got)
{
    size = min_size(size, (size_t)max_i64(in->size - position, 0));
    if (in->bytes && size > 0) {
        memcpy(to, in->bytes + position, size);
        *got = size;
        return CSPARSE_OK;
    }
    for (*got = 0; *got < size;) {
        const ssize_t count =
            pread(in->channel.fd, (char *)to + *got, size - *got, position + (int64_t)*got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return fail_errno(errno, "cannot read");
    }
    return CSPARSE_OK;
}

static csparse_status read_stream(source *in, char *to, size_t size, size_t *got)
{
    if (!in->read)
        return channel_read(&in->channel, to, size, got);
    for (*got = 0; *got < size;) {
        const int64_t count = in->read(in->context, to + *got, size - *got);
        if (count == 0)
            break;
        if (count < 0 || (uint64_t)count > size - *got)
            return fail(CSPARSE_IO_ERROR,
                        "the read callback returned %" PRId64 " when asked for %zu bytes", count,
                        size - *got);
        *got += (size_t)count;
    }
    return CSPARSE_OK;
}

csparse_status source_read(source *in, void *to, size_t size, size_t *got)
{
    size_t kept = 0;
    if (size > 0 && in->position < (int64_t)in->peeked) {
        kept = min_size(size, in->peeked - (size_t)in->position);
        memcpy(to, in->ahead + in->position, kept);
    }
    char *rest = (char *)to + kept;
    const csparse_status status =
        source_is_seekable(in)
            ? source_read_at(in, rest, size - kept, in->position + (int64_t)kept, got)
            : read_stream(in, rest, size - kept, got);
    *got += kept;
    in->position += (int64_t)*got;
    return status;
}

csparse_status source_peek(source *in, size_t size)
{
    size = min_size(size, sizeof in->ahead);
    if (size <= in->peeked)
        return CSPARSE_OK;
    size_t got;
    in->position = (int64_t)in->peeked;
    const csparse_status status = source_read(in, in->ahead + in->peeked, size - in->peeked, &got);
    in->peeked += got;
    in->position = 0;
    return status;
}
