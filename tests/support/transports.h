/* Every way that a message can travel. */
#ifndef CSPARSE_TESTS_TRANSPORTS_H
#define CSPARSE_TESTS_TRANSPORTS_H

#include "tests/support/files.h"
#include "tests/support/reference.h"

#include <pthread.h>

typedef enum transport {
    BY_MEMORY,
    BY_ODD_MEMORY, /* the caller's buffer, at an odd address */
    BY_FILE,
    BY_CALLBACKS, /* with short reads */
    BY_PIPE,      /* from here on they are pairs of descriptors */
    BY_UNIX_SOCKET,
    BY_TCP_SOCKET,
    BY_NONBLOCKING_PIPE,
    BY_NONBLOCKING_SOCKET,
    TRANSPORT_COUNT
} transport;

const char *transport_name(transport way);

/* ends[0] reads and ends[1] writes. TCP goes through a port of the test's own on the loopback. */
void open_ends(transport way, int ends[2]);

/* The default options with one place, whose stream orders the call. */
csparse_read_options reading_into(csparse_place place);
csparse_write_options writing_from(csparse_place place);

/* The matrix's message, which the caller frees. */
blob message_of(const csparse_matrix *matrix, const csparse_write_options *options);
blob message_of_reference(const reference *r);

/* Saves it as a.csp in the test's folder, and returns that path. */
const char *file_of_reference(const reference *r, csparse_compression mode);

/* Writes a matrix and reads it back. */
csparse_matrix *round_trip(const csparse_matrix *matrix, transport way,
                           const csparse_write_options *write, const csparse_read_options *read);

/* Reads any bytes as a message. *out is checked to be NULL on failure. */
csparse_status read_message(csparse_matrix **out, blob bytes, transport way,
                            const csparse_read_options *options);

/* A csparse_write_fn over a blob. */
int write_to_blob(void *context, const char *bytes, size_t size);

/* A csparse_read_fn over a blob that hands out at most `most` bytes at a time. */
typedef struct blob_reader {
    blob bytes;
    size_t position, most;
} blob_reader;
int64_t read_from_blob(void *context, char *bytes, size_t size);

/* A thread that sends a matrix `repeats` times and then closes the descriptor. */
typedef struct sender {
    const csparse_matrix *matrix;
    int fd, repeats;
    const csparse_write_options *options;
    csparse_status status;
    pthread_t thread;
} sender;
void start_sender(sender *job);
csparse_status finish_sender(sender *job);

#endif
