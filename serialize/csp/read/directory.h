/* The directory of a seekable message, found from the end. These calls leave the source's position
 * as it was. */
#ifndef CSPARSE_CSP_READ_DIRECTORY_H
#define CSPARSE_CSP_READ_DIRECTORY_H

#include "serialize/csp/read/walker.h"

/* All zero is ready for use. */
typedef struct directory {
    int64_t position, end; /* of its record; 0 until it is located */
    uint64_t hash;         /* which covers all of the message's content */
    bool is_read;
    byte_list table; /* of directory_row */
} directory;

/* The first reads the trailer, and the second the table too. Neither does its work twice. */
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

/* Moves the walker to a head that the directory lists. */
csparse_status directory_visit(walker *w, const directory_row *head_row);

csparse_status fail_unlisted(int64_t position);

#endif
