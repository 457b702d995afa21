/* Reading less than a copy of the whole: a range of rows or columns, or a mapping. The options and
 * errors are those of csparse_load, and the caller destroys *out. Of a .csp file these calls check
 * all that they read; damage elsewhere in it is for csparse_verify to find. */
#ifndef CSPARSE_PARTS_H
#define CSPARSE_PARTS_H

#include <csparse/io.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Loads rows [first, end), counted from 0 whatever the base: what csparse_slice would take from the
 * stored matrix, then converted as the options ask. So the result is general, its offsets start at
 * the base, and its columns keep their numbers. The range may be empty; one that is not within the
 * matrix gives CSPARSE_BAD_ARGUMENT. Narrower types and max_bytes need only fit the part. With
 * the option stored_only, the matrix is taken as general whatever its descriptor says.
 *
 * From a .csp file of a general CSR matrix, only the chunks that hold the rows are read. A CSC,
 * symmetric or Hermitian matrix is scanned whole. These and a triangular one are put together on
 * the host, in the memory of the part and a few dozen MiB; a conversion then copies the part.
 * Other formats and pipes are loaded whole on the host first, so there max_bytes bounds the whole.
 */
CSPARSE_API csparse_status csparse_load_rows(csparse_matrix **out, const char *path, int64_t first,
                                             int64_t end, const csparse_read_options *options);

/* Likewise for columns, which are the cheap range of a CSC matrix. */
CSPARSE_API csparse_status csparse_load_cols(csparse_matrix **out, const char *path, int64_t first,
                                             int64_t end, const csparse_read_options *options);

/* Like csparse_load, but the arrays of a .csp file that was saved with CSPARSE_COMPRESS_NONE are
 * the file's own pages, shared with every process that maps it. Checksums and structure are checked
 * first. Offsets and indices are read-only. Values are copy-on-write: no change reaches the file.
 *
 * An array is copied instead if it is compressed or converted, if its segments do not lie on whole
 * pages, or if it needs more than a quarter of vm.max_map_count mappings, at one for each 4 MiB.
 * max_bytes counts only those arrays. Everything is copied for a device, a change of layout, a pipe
 * or another format.
 *
 * The file may be removed or replaced, as by csparse_save, while the matrix lives. It must not be
 * written in place: the matrix would change unchecked, and touching a page that was cut off, or
 * that the disk fails to read, raises SIGBUS. Load a file that others may write. */
CSPARSE_API csparse_status csparse_map(csparse_matrix **out, const char *path,
                                       const csparse_read_options *options);

#ifdef __cplusplus
}
#endif

#endif
