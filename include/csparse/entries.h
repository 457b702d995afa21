/* More than one matrix in a .csp file or message: named matrices, dense arrays and updates of
 * values. Each is an "entry", labelled by the name and metadata of its write options.
 * <csparse/reader.h> reads them one by one, and the read option `name` or `position` picks one for
 * any other call. Errors are as in <csparse/io.h>. */
#ifndef CSPARSE_ENTRIES_H
#define CSPARSE_ENTRIES_H

#include <csparse/dense.h>
#include <csparse/endpoint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Writing entries one by one. ---- */

/* A .csp file or message in the making, for one thread at a time. A call that fails before it has
 * begun to write, as on a bad argument, leaves the writer as it was. A later failure discards the
 * file, or leaves a stream out of step, and every further call is refused. No call keeps a pointer
 * to an entry or its options.
 *
 * A file holds about 560,000 small matrices, or 930,000 updates. An entry that does not fit gives
 * CSPARSE_OVER_LIMIT and is left out, whole, even if it came in blocks; a commit then keeps all the
 * others. In a file that is appended to, that limit is each commit's. */
typedef struct csparse_writer csparse_writer;

/* Starts a file that will replace `path` as csparse_save does. The options that count here are
 * append, background, no_fsync, and also timeout_ms, deadline_ms and `progress`, which apply anew
 * to each call that is not given its own. No entry uses newer codecs than its codec_version.
 * Entries inherit nothing else: give each its own compression, label, threads and stream. A format
 * or an extension that names another format than .csp is CSPARSE_BAD_ARGUMENT; csparse_save_items
 * writes those. The caller destroys *out.
 *
 * With the option `append` the writer adds to the file, or creates it, and may commit any number of
 * times. Each commit is all or nothing, and durable unless no_fsync is set; with no_fsync a power
 * cut may lose the whole file. Readers see only finished commits. A failure or a crash keeps them
 * all, and the next writer goes on from there. The rules for names count the earlier entries too.
 * While the writer is open, another that appends gets CSPARSE_IO_ERROR with the errno EWOULDBLOCK.
 * An ordinary .csp file is copied once, here, into the form that can grow, and the first commit
 * puts the copy in its place; its entries then have other positions. Any other content is refused,
 * with the errors of a load, and left alone. */
CSPARSE_API csparse_status csparse_writer_open(csparse_writer **out, const char *path,
                                               const csparse_write_options *options);

/* The same for any endpoint. A stream takes each entry as it is added, and a reader sees the
 * message as whole only after the commit. For the next message, open another writer. */
CSPARSE_API csparse_status csparse_writer_open_to(csparse_writer **out, csparse_endpoint to,
                                                  const csparse_write_options *options);

/* Add a matrix (or its values only) or a dense array, from either place, after the work on
 * options->stream. No two entries may have the same name, and only the first of each kind may
 * have none. values_only plays no part for a dense array. */
CSPARSE_API csparse_status csparse_writer_add(csparse_writer *file, const csparse_matrix *matrix,
                                              const csparse_write_options *options);
CSPARSE_API csparse_status csparse_writer_add_dense(csparse_writer *file, csparse_dense dense,
                                                    const csparse_write_options *options);

/* Starts a matrix that comes in blocks of rows (columns, for CSC), so that it need never be in
 * memory whole. info->nnz is ignored, and 32-bit offsets are widened if the entries pass 2^31. The
 * entry ends with its last row. Its head is completed then, so anything but the path of a file
 * gives CSPARSE_UNSUPPORTED. */
CSPARSE_API csparse_status csparse_writer_begin(csparse_writer *file, const csparse_info *info,
                                                const csparse_write_options *options);

/* Appends the next rows, any number of them, from either place. The block has the width, layout,
 * index type, value type and base given to csparse_writer_begin. Its stored entries are taken as
 * they are, whatever its descriptor says. */
CSPARSE_API csparse_status csparse_writer_append(csparse_writer *file, const csparse_matrix *block,
                                                 void *stream);

/* Finishes the message, and puts a file in place. A writer that appends makes the entries since its
 * last commit part of the file, and stays open. */
CSPARSE_API csparse_status csparse_writer_commit(csparse_writer *file);

/* Frees the writer, and drops what is not committed. Without a commit, the old file stays and
 * nothing else. NULL is allowed. */
CSPARSE_API void csparse_writer_destroy(csparse_writer *file);

/* ---- Writing entries all at once, in any format. ---- */

/* An entry to be written. It owns nothing. */
typedef struct csparse_item {
    const char *name;             /* UTF-8; may be NULL. A format without names drops it */
    const csparse_matrix *matrix; /* NULL for a dense array */
    csparse_dense dense;
} csparse_item;

/* Writes matrices and dense arrays from either place, in this order, after the work on
 * options->stream. A path is replaced, and the format is chosen, as by csparse_save. The options
 * hold for every entry, except for `name`, which must be NULL. docs/other-formats.md says what each
 * format can hold; anything else gives CSPARSE_UNSUPPORTED, and nothing is written. */
CSPARSE_API csparse_status csparse_save_items(const csparse_item *items, int64_t count,
                                              csparse_endpoint to,
                                              const csparse_write_options *options);

/* ---- Dense arrays. ---- */

/* Loads a dense entry into new memory in options->place, with the order that it was saved in and no
 * gaps. value_type converts it; the other conversions do not change it. A file of another format
 * gives the named entry or else its main one, even if that is a matrix, which becomes column-major;
 * a dense PETSc matrix loses the sign of a zero. Release the memory with csparse_dense_free. *out
 * is all zero on failure. */
CSPARSE_API csparse_status csparse_load_dense(csparse_dense *out, const char *path,
                                              const csparse_read_options *options);

/* Frees what csparse_load_dense allocated, first waiting for its device. All zero is allowed. */
CSPARSE_API void csparse_dense_free(csparse_dense dense);

/* ---- Updates: entries written with the option values_only. ----
 *
 * These calls replace a matrix's values where they are, after the work on options->place.stream,
 * converting them to its type as csparse_cast does. The writer's matrix must have had the same
 * shape, layout, offsets and indices, in any width and base; if not, the status is
 * CSPARSE_BAD_ARGUMENT and a stream stays in step. The descriptor is left alone. The new values are
 * checked in a second array first, so a refused or damaged update leaves the old ones. The
 * options' conversions, max_bytes and the rest of their place play no part. */
CSPARSE_API csparse_status csparse_load_values(csparse_matrix *matrix, const char *path,
                                               const csparse_read_options *options);
CSPARSE_API csparse_status csparse_recv_values(csparse_matrix *matrix, int fd,
                                               const csparse_read_options *options);
CSPARSE_API csparse_status csparse_deserialize_values(csparse_matrix *matrix, const void *bytes,
                                                      size_t size,
                                                      const csparse_read_options *options);
CSPARSE_API csparse_status csparse_read_values(csparse_matrix *matrix, csparse_read_fn read,
                                               void *context, const csparse_read_options *options);

/* A hash of the matrix's shape, layout, offsets and indices, the same for any width, base and
 * place. It finds, among many matrices, the one that a listed update fits. The first call for a
 * matrix reads its pattern; no stream matters, since that never changes. *out is 0 on failure. */
CSPARSE_API csparse_status csparse_pattern_digest(uint64_t *out, const csparse_matrix *matrix);

#ifdef __cplusplus
}
#endif

#endif
