/* Finding the entries of a seekable message without walking it: through the directory at its end,
 * or in an appendable file through the commit records and each commit's directory. The walker has
 * begun. Only the calls that say so move it. */
#ifndef CSPARSE_CSP_READ_DIRECTORY_H
#define CSPARSE_CSP_READ_DIRECTORY_H

#include "serialize/csp/read/commit_index.h"
#include "serialize/csp/read/walker.h"

/* All zero is ready for use. */
typedef struct directory {
    bool is_read;
    int64_t entries;

    /* The message's directory, or that of the commit which was needed last. */
    int64_t position, end; /* of its record; 0 until it is located */
    uint64_t hash;         /* which covers all that it lists */
    byte_list table;       /* of directory_row */

    /* Of an ordinary message. */
    byte_list heads; /* their positions, as uint64_t */
    bool is_indexed;
    byte_list names; /* of name_row, sorted */

    commit_index commits; /* of an appendable file */
} directory;

/* Leaves it all zero. */
void directory_free(directory *d);

/* The first reads an ordinary message's trailer, and the second all that the calls below need.
 * Neither does its work twice. */
csparse_status directory_locate(directory *d, source *in);
csparse_status directory_read(directory *d, const walker *w);

static inline const directory_row *rows_begin(const byte_list *rows)
{
    return (const directory_row *)rows->data;
}

static inline size_t rows_count(const byte_list *rows)
{
    return rows->size / sizeof(directory_row);
}

/* The position of an entry, counted from 0. */
uint64_t directory_entry(const directory *d, int64_t number);

/* The row of the head at that position, or NULL. It lasts until the next call. */
csparse_status directory_head_at(const directory_row **out, directory *d, const walker *w,
                                 uint64_t position);

/* Moves the walker to the head of a listed entry, or to where no entry is left. */
csparse_status directory_visit(directory *d, walker *w, uint64_t position);
void directory_visit_end(const directory *d, walker *w);

/* Makes an index of names if the message has none, by moving the walker to every head. */
csparse_status directory_index(directory *d, walker *w);

/* Moves the walker to the first entry of that name, through the index. */
csparse_status directory_find(bool *found, directory *d, walker *w, const char *name);

csparse_status fail_unlisted(int64_t position);

#endif
