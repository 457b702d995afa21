/* The directory of a seekable message, found from the end. Only the calls that take a walker
 * change the source's position. */
#ifndef CSPARSE_CSP_READ_DIRECTORY_H
#define CSPARSE_CSP_READ_DIRECTORY_H

#include "serialize/csp/read/walker.h"

/* All zero is ready for use. */
typedef struct directory {
    int64_t position, end; /* of its record; 0 until it is located */
    uint64_t hash;         /* which covers all of the message's content */
    bool is_read;
    byte_list table; /* of directory_row */
    int64_t entries;
    bool is_indexed;
    byte_list names; /* of name_row, sorted */
} directory;

/* Leaves it all zero. */
void directory_free(directory *d);

/* The first reads the trailer, and the second also the table and any index of names. Neither does
 * its work twice. */
csparse_status directory_locate(directory *d, source *in);
csparse_status directory_read(directory *d, source *in);

static inline const directory_row *rows_begin(const byte_list *rows)
{
    return (const directory_row *)rows->data;
}

static inline size_t rows_count(const byte_list *rows)
{
    return rows->size / sizeof(directory_row);
}

/* The row of the head at that position, or NULL. */
const directory_row *directory_head_at(const directory *d, uint64_t position);

/* Moves the walker to a head that the directory lists. */
csparse_status directory_visit(walker *w, const directory_row *head_row);

/* Makes an index of names if the message has none, by moving the walker to every head. */
csparse_status directory_index(directory *d, walker *w);

/* Moves the walker to the first entry of that name, through the index. */
csparse_status directory_find(bool *found, const directory *d, walker *w, const char *name);

csparse_status fail_unlisted(int64_t position);

#endif
