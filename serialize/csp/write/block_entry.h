/* Writes a matrix that comes a block of lines at a time, in bounded memory. The file is like any
 * other: indices and values are written as they gather, the offsets wait in a scratch file until
 * their width is known, and the head is rewritten at the end. */
#ifndef CSPARSE_CSP_WRITE_BLOCK_ENTRY_H
#define CSPARSE_CSP_WRITE_BLOCK_ENTRY_H

#include "serialize/csp/write/writer.h"

typedef struct block_entry block_entry;

/* Writes nothing yet. The writer's sink is a SINK_FILE, and the options name a compression. */
csparse_status blocks_begin(block_entry **out, writer *w, const csparse_info *info,
                            const csparse_write_options *options);
void blocks_free(block_entry *entry);

/* Whether the block can come next; if so, its offsets are valid. */
csparse_status blocks_check(const block_entry *entry, const csparse_matrix *block, void *stream);
csparse_status blocks_append(block_entry *entry, const csparse_matrix *block, void *stream);

int64_t blocks_lines_left(const block_entry *entry);

/* Ends the entry, once no line is left. */
csparse_status blocks_end(block_entry *entry);

/* Refuses a block after which the directory might have no room to end the entry. */
csparse_status blocks_check_room(const block_entry *entry, const csparse_matrix *block);

/* In place of blocks_end: takes back all that was written of the entry. */
csparse_status blocks_drop(block_entry *entry);

#endif
