/* Reading entry by entry, from any endpoint. csparse_writer_open_to writes to the same ones.
 *
 *     csparse_reader_open(&reader, csparse_fd(socket), NULL);
 *     while (csparse_reader_next(&entry, reader) == CSPARSE_OK && entry)
 *         if (entry->kind == CSPARSE_ENTRY_MATRIX)
 *             csparse_reader_load(&A, reader, NULL);
 *     csparse_reader_destroy(reader);
 *
 * A buffer, and a regular file by path or by descriptor, can be read in any order; here both are
 * called a "file". Anything else is a "stream". Errors are as in <csparse/io.h>. */
#ifndef CSPARSE_READER_H
#define CSPARSE_READER_H

#include <csparse/contents.h>
#include <csparse/dense.h>
#include <csparse/endpoint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For one thread at a time. A call that fails before it has read a byte, as on a bad argument, a
 * .csp entry past max_bytes or a timeout between messages, leaves the reader where it was. After
 * any other failure a stream is out of step, and every later call gives the same status. A file
 * stays usable: a failed load changes nothing, and after a failed move the reader can find, seek or
 * list. */
typedef struct csparse_reader csparse_reader;

/* Opens a reader before the first entry; the caller destroys *out. A path is read in the format of
 * its content, and other endpoints as .csp, unless options->format says otherwise. A stream of
 * another format than .csp is copied into memory if it is binary or has several entries. Opening a
 * path or a buffer reads the directory of .csp, so one that was cut short is refused here; through
 * a descriptor, stepping gives the whole entries up to the cut. A regular file is read from its
 * descriptor's offset, which moves only when the end of a message is reported. Of a file that is
 * being appended to, a reader has the commits that were finished when it first read it; open
 * another to see later ones.
 *
 * The format, petsc_scalar, the options that start with input_, and the limits hold for the
 * reader's life. timeout_ms, deadline_ms and `progress` apply anew to each call that is not given
 * its own. `name` and `position` are CSPARSE_BAD_ARGUMENT here and in every load, since the calls
 * below choose the entry. */
CSPARSE_API csparse_status csparse_reader_open(csparse_reader **out, csparse_endpoint from,
                                               const csparse_read_options *options);

/* The format that it reads; CSPARSE_FORMAT_AUTO for NULL. Until the first move, any HDF5 file shows
 * as Binsparse, and any zip archive as .npz. */
CSPARSE_API csparse_format csparse_reader_format(const csparse_reader *reader);

/* Frees the reader, and reads nothing more. NULL is allowed. */
CSPARSE_API void csparse_reader_destroy(csparse_reader *reader);

/* ---- Moving. *out describes the entry that the reader is then at. The reader owns it, and it
 * lasts until the next move. An entry that was not loaded is skipped: its records are checked, but
 * not its arrays. ---- */

/* Steps to the next entry. At the end of a message the call checks that no entry was missing, and
 * succeeds with *out NULL. A stream or a descriptor has then been read up to that end and not a
 * byte more. The call after that starts the next message, or gives CSPARSE_END_OF_STREAM. A buffer
 * and the path of a file hold one message, and no message follows an appendable file. */
CSPARSE_API csparse_status csparse_reader_next(const csparse_entry **out, csparse_reader *reader);

/* Goes to the entry of that name: in a file through the directory, and in a stream by stepping
 * forward. On a descriptor or a stream, it starts a new message if the end of one was just
 * reported. CSPARSE_NOT_FOUND leaves the reader after the last entry, in step. */
CSPARSE_API csparse_status csparse_reader_find(const csparse_entry **out, csparse_reader *reader,
                                               const char *name);

/* Goes to the entry that has that `position`. A stream gives CSPARSE_UNSUPPORTED, and a wrong
 * position CSPARSE_NOT_FOUND. */
CSPARSE_API csparse_status csparse_reader_seek(const csparse_entry **out, csparse_reader *reader,
                                               int64_t position);

/* Goes to the last entry, which in a checkpoint file belongs to the latest commit. A stream gives
 * CSPARSE_UNSUPPORTED, and a file with no entries CSPARSE_NOT_FOUND. */
CSPARSE_API csparse_status csparse_reader_last(const csparse_entry **out, csparse_reader *reader);

/* Lists the message as csparse_list does, and leaves the reader before its first entry; release
 * *out with csparse_free. It starts a new message when csparse_reader_find would. A stream must be
 * at the start of a message. That message is copied into memory, and can then be read like a file;
 * the limit is 4 times max_bytes, or half the memory. A path must end with the message, or the
 * status is CSPARSE_CORRUPT. */
CSPARSE_API csparse_status csparse_reader_list(csparse_contents **out, csparse_reader *reader);

/* ---- Loading the entry that the reader is at: once from a stream, and any number of times from a
 * file. An entry of another kind gives CSPARSE_NOT_FOUND, except that in another format than .csp
 * a matrix and a dense array each load as the other. NULL options mean those that the reader
 * was opened with. Others replace their place, conversions, threads and warnings, and can lower the
 * limits; another format, petsc_scalar or input_ option is CSPARSE_BAD_ARGUMENT. What is loaded
 * keeps no pointer into the reader or the endpoint. ---- */

/* A matrix, as csparse_load gives it; the caller destroys *out. */
CSPARSE_API csparse_status csparse_reader_load(csparse_matrix **out, csparse_reader *reader,
                                               const csparse_read_options *options);

/* A range of it, as csparse_load_rows and csparse_load_cols give it. */
CSPARSE_API csparse_status csparse_reader_load_rows(csparse_matrix **out, csparse_reader *reader,
                                                    int64_t first, int64_t end,
                                                    const csparse_read_options *options);
CSPARSE_API csparse_status csparse_reader_load_cols(csparse_matrix **out, csparse_reader *reader,
                                                    int64_t first, int64_t end,
                                                    const csparse_read_options *options);

/* An update, as csparse_load_values applies it. One that does not fit the matrix is left unread. */
CSPARSE_API csparse_status csparse_reader_load_values(csparse_matrix *matrix,
                                                      csparse_reader *reader,
                                                      const csparse_read_options *options);

/* A dense array, as csparse_load_dense gives it; release *out with csparse_dense_free. */
CSPARSE_API csparse_status csparse_reader_load_dense(csparse_dense *out, csparse_reader *reader,
                                                     const csparse_read_options *options);

/* A dense array, or a block of it, into the caller's memory, after the work on
 * options->place.stream. The view gives the type, the order and the place, and values are converted
 * as csparse_cast does. With a NULL `corner` the view has the array's shape. Otherwise it takes the
 * block of its own shape that starts at row corner[0] and column corner[1], counted from 0, and
 * from a file only the chunks that hold the block are read. A shape that does not fit is
 * CSPARSE_BAD_ARGUMENT. A failure may leave the view's elements partly written. On a device, a view
 * that has gaps or the other order is filled through a copy of the block on the host. */
CSPARSE_API csparse_status csparse_reader_load_dense_into(csparse_dense view,
                                                          csparse_reader *reader,
                                                          const int64_t *corner,
                                                          const csparse_read_options *options);

/* ---- Event loops, which receive the bytes themselves and then read from the buffer. ---- */

/* What is known of a message that is arriving. It starts as all zero, and owns nothing. */
typedef struct csparse_extent {
    int64_t length;    /* of a complete message; until then, the bytes that it has at least */
    int64_t complete;  /* whether all of it is there */
    int64_t state[14]; /* private to the library */
} csparse_extent;

/* Looks at the bytes received so far, which start with a .csp message and may go on past its end.
 * Call it again with the same extent when more have come; they may have moved in memory. After a
 * call that found the message complete, the extent starts anew, for the next one. Each record is
 * checked once, so the time for all the calls is linear, and none blocks. Receiving only up to
 * extent->length never takes a byte of the next message.
 *
 * A damaged record or a passed limit is reported as soon as that record is there. Here max_bytes
 * bounds the message's length as well as each entry's arrays. Only loading checks the arrays. After
 * a failure, the stream is out of step. */
CSPARSE_API csparse_status csparse_measure_message(csparse_extent *extent, const void *bytes,
                                                   size_t size,
                                                   const csparse_read_options *options);

#ifdef __cplusplus
}
#endif

#endif
