/* Writes a matrix that comes a block of lines at a time, in bounded memory. The file is like any
 * other: indices and values are written as they gather, the offsets wait in a scratch file until
 * their width is known, and the head is rewritten at the end. */
#ifndef CSPARSE_CONTAINER_GROWING_ENTRY_H
#define CSPARSE_CONTAINER_GROWING_ENTRY_H

#include "serialize/container/writer.h"

typedef struct growing_entry growing_entry;

/* Writes nothing yet. The writer's sink is a SINK_FILE, and the options name a compression. */
csparse_status growing_begin(growing_entry **out, writer *w, const csparse_info *info,
                             const csparse_write_options *options);
void growing_free(growing_entry *entry);

/* Whether the block can come next; if so, its offsets are valid. */
csparse_status growing_check(const growing_entry *entry, const csparse_matrix *block, void *stream);
csparse_status growing_append(growing_entry *entry, const csparse_matrix *block, void *stream);

int64_t growing_lines_left(const growing_entry *entry);

/* Ends the entry, once no line is left. */
csparse_status growing_end(growing_entry *entry);

/* Refuses a block after which the directory might have no room to end the entry. */
csparse_status growing_check_room(const growing_entry *entry, const csparse_matrix *block);

/* In place of growing_end: takes back all that was written of the entry. */
csparse_status growing_drop(growing_entry *entry);

#endif
