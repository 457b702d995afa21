/* What a caller needs to choose its ranges. */
#ifndef CSPARSE_SERIALIZE_LOAD_PART_H
#define CSPARSE_SERIALIZE_LOAD_PART_H

#include <csparse/io.h>

/* Elements [first, end) of the offsets of the matrix that the options name, with their stored base.
 * It reads only the chunks that hold them, so anything but a .csp file gives CSPARSE_UNSUPPORTED.
 * For many reads of one file, see listed_read_elements. */
csparse_status load_offsets(int64_t *out, const char *path, int64_t first, int64_t end,
                            const csparse_read_options *options);

#endif
