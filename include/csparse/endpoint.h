/* Endpoints: where a csparse_reader's bytes come from, or a csparse_writer's go. */
#ifndef CSPARSE_ENDPOINT_H
#define CSPARSE_ENDPOINT_H

#include <csparse/io.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum csparse_endpoint_kind {
    CSPARSE_ENDPOINT_PATH = 1,
    CSPARSE_ENDPOINT_FD = 2,
    CSPARSE_ENDPOINT_BUFFER = 3,
    CSPARSE_ENDPOINT_NEW_BUFFER = 4,
    CSPARSE_ENDPOINT_FIXED_BUFFER = 5,
    CSPARSE_ENDPOINT_CALLBACKS = 6
} csparse_endpoint_kind;

/* A plain value that owns nothing. Make it with one of the calls below, which check nothing. A
 * reader or writer copies a path; all else that the endpoint names must last as long as it does. */
typedef struct csparse_endpoint {
    csparse_endpoint_kind kind;
    int32_t fd;
    const char *path;
    const void *bytes;
    size_t size;
    void **new_bytes;
    size_t *written;
    csparse_read_fn read;
    csparse_write_fn write;
    void *context;
} csparse_endpoint;

/* A file, as csparse_load and csparse_save take it. */
CSPARSE_API csparse_endpoint csparse_path(const char *path);

/* A pipe, socket or open file, as csparse_recv and csparse_send take it. It stays open. */
CSPARSE_API csparse_endpoint csparse_fd(int fd);

/* As csparse_read and csparse_write take them. The one that is not needed may be NULL. */
CSPARSE_API csparse_endpoint csparse_callbacks(csparse_read_fn read, csparse_write_fn write,
                                               void *context);

/* For reading: one message that fills bytes[0, size), at any alignment. */
CSPARSE_API csparse_endpoint csparse_buffer(const void *bytes, size_t size);

/* For writing. A commit sets *bytes, which the caller frees with csparse_free, and *size. Until
 * then they are NULL and 0. */
CSPARSE_API csparse_endpoint csparse_new_buffer(void **bytes, size_t *size);

/* For writing into the caller's memory. A commit sets *size as csparse_serialize_into does, and
 * fails as it does if the message is too long. */
CSPARSE_API csparse_endpoint csparse_fixed_buffer(void *bytes, size_t capacity, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
