#include "tests/support/transports.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

const char *transport_name(transport way)
{
    static const char *const names[] = {"memory",
                                        "odd memory",
                                        "file",
                                        "callbacks",
                                        "pipe",
                                        "Unix socket",
                                        "TCP socket",
                                        "non-blocking pipe",
                                        "non-blocking socket"};
    return names[way];
}

static void open_tcp(int ends[2])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *any = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ends[1] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_true(listener >= 0 && ends[1] >= 0);
    assert_equal(bind(listener, any, size), 0);
    assert_equal(listen(listener, 1), 0);
    assert_equal(getsockname(listener, any, &size), 0);
    assert_equal(connect(ends[1], any, size), 0);
    ends[0] = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    assert_true(ends[0] >= 0);
    close(listener);
}

void open_ends(transport way, int ends[2])
{
    if (way == BY_TCP_SOCKET)
        open_tcp(ends);
    else if (way == BY_PIPE || way == BY_NONBLOCKING_PIPE)
        assert_equal(pipe2(ends, O_CLOEXEC), 0);
    else
        assert_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    for (int i = 0; i < 2 && way >= BY_NONBLOCKING_PIPE; i++)
        assert_equal(fcntl(ends[i], F_SETFL, O_NONBLOCK), 0);
}

csparse_read_options reading_into(csparse_place place)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.place = place;
    return options;
}

csparse_write_options writing_from(csparse_place place)
{
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.stream = place.stream;
    options.no_fsync = 1;
    return options;
}

blob message_of(const csparse_matrix *matrix, const csparse_write_options *options)
{
    void *bytes;
    size_t size;
    assert_ok(csparse_serialize(matrix, &bytes, &size, options));
    blob message = {0};
    blob_append(&message, bytes, size);
    csparse_free(bytes);
    return message;
}

blob message_of_reference(const reference *r)
{
    csparse_matrix *matrix = matrix_from(r, csparse_host(NULL));
    const blob message = message_of(matrix, NULL);
    csparse_destroy(matrix);
    return message;
}

const char *file_of_reference(const reference *r, csparse_compression mode)
{
    const char *path = temp_path("a.csp");
    csparse_matrix *matrix = matrix_from(r, csparse_host(NULL));
    csparse_write_options options = writing_from(csparse_host(NULL));
    options.compression = mode;
    assert_ok(csparse_save(matrix, path, &options));
    csparse_destroy(matrix);
    return path;
}

int write_to_blob(void *context, const char *bytes, size_t size)
{
    blob_append(context, bytes, size);
    return 0;
}

int64_t read_from_blob(void *context, char *bytes, size_t size)
{
    blob_reader *reader = context;
    const size_t left = reader->bytes.size - reader->position;
    size = size < left ? size : left;
    size = size < reader->most ? size : reader->most;
    if (size)
        memcpy(bytes, reader->bytes.data + reader->position, size);
    reader->position += size;
    return (int64_t)size;
}

static void *send_and_close(void *argument)
{
    sender *job = argument;
    for (int i = 0; i < job->repeats && job->status == CSPARSE_OK; i++)
        job->status = csparse_send(job->matrix, job->fd, job->options);
    close(job->fd);
    return NULL;
}

void start_sender(sender *job)
{
    assert_equal(pthread_create(&job->thread, NULL, send_and_close, job), 0);
}

csparse_status finish_sender(sender *job)
{
    assert_equal(pthread_join(job->thread, NULL), 0);
    return job->status;
}

/* The copy ends with its allocation, so that a sanitizer sees any read past it. */
static csparse_status read_memory(csparse_matrix **out, blob bytes, size_t shift,
                                  const csparse_read_options *options)
{
    uint8_t *copy = test_new(bytes.size + shift, 1);
    if (bytes.size)
        memcpy(copy + shift, bytes.data, bytes.size);
    const csparse_status status = csparse_deserialize(out, copy + shift, bytes.size, options);
    free(copy);
    return status;
}

static csparse_status read_by(csparse_matrix **out, blob bytes, transport way,
                              const csparse_read_options *options)
{
    if (way == BY_MEMORY || way == BY_ODD_MEMORY)
        return read_memory(out, bytes, way == BY_ODD_MEMORY, options);
    if (way == BY_CALLBACKS)
        return csparse_read(out, read_from_blob, &(blob_reader){bytes, 0, 4099}, options);
    assert_equal(way, BY_FILE);
    const char *path = temp_path("message.csp");
    unlink(path); /* some file systems flush a file that is truncated and written again */
    write_file(path, bytes.data, bytes.size);
    return csparse_load(out, path, options);
}

csparse_status read_message(csparse_matrix **out, blob bytes, transport way,
                            const csparse_read_options *options)
{
    static int unset;
    *out = (csparse_matrix *)&unset;
    const csparse_status status = read_by(out, bytes, way, options);
    assert_true((status == CSPARSE_OK) == (*out != NULL));
    return status;
}

static blob write_by(const csparse_matrix *matrix, transport way,
                     const csparse_write_options *options)
{
    if (way == BY_MEMORY)
        return message_of(matrix, options);
    blob message = {0};
    if (way == BY_CALLBACKS) {
        assert_ok(csparse_write(matrix, write_to_blob, &message, options));
        return message;
    }
    size_t needed;
    assert_ok(csparse_serialize_into(matrix, NULL, 0, &needed, options));
    message.data = test_new(needed + 1, 1);
    assert_ok(csparse_serialize_into(matrix, message.data + 1, needed, &message.size, options));
    assert_equal(message.size, needed);
    memmove(message.data, message.data + 1, needed);
    return message;
}

csparse_matrix *round_trip(const csparse_matrix *matrix, transport way,
                           const csparse_write_options *write, const csparse_read_options *read)
{
    csparse_matrix *arrived;
    if (way == BY_FILE) {
        const char *path = temp_path("trip.csp");
        assert_ok(csparse_save(matrix, path, write));
        assert_ok(csparse_load(&arrived, path, read));
        unlink(path);
    } else if (way < BY_PIPE) {
        const blob message = write_by(matrix, way, write);
        assert_ok(read_message(&arrived, message, way, read));
        free(message.data);
    } else {
        int ends[2];
        open_ends(way, ends);
        sender job = {.matrix = matrix, .fd = ends[1], .repeats = 1, .options = write};
        start_sender(&job);
        assert_ok(csparse_recv(&arrived, ends[0], read));
        assert_ok(finish_sender(&job));
        close(ends[0]);
    }
    return arrived;
}
