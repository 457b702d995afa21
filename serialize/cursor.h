/* The one reader: a place among the entries of an endpoint, in any format. Every reading call opens
 * one, selects an entry, loads it, finishes the message and closes. */
#ifndef CSPARSE_SERIALIZE_CURSOR_H
#define CSPARSE_SERIALIZE_CURSOR_H

#include "serialize/csp/read/listed_entry.h"
#include "serialize/options.h"

typedef struct cursor {
    csparse_endpoint from;
    csparse_read_options options; /* resolved, with the format of the input */
    meter meter;
    source in;
    walker walk;  /* of any other format than .csp, only the entry's info is here */
    catalog file; /* and the rest in these three */
    int64_t item, main_item;
    bool lasts; /* it is a csparse_reader's, which may read the same bytes again */
    directory directory;
    bool checks_rest; /* the payloads of the entries that are passed */
    bool has_read;    /* all of the selected entry */
    int outer_threads;
} cursor;

/* Only a path may have another format than .csp. Close the cursor either way, which puts the
 * endpoint's name before the message of a failure. */
csparse_status cursor_open(cursor *c, csparse_endpoint from, const csparse_read_options *given);
csparse_status cursor_close(cursor *c, csparse_status status);

/* For a csparse_reader: any endpoint may have any format, and any regular file is seekable. */
csparse_status cursor_open_lasting(cursor *c, csparse_endpoint from,
                                   const csparse_read_options *given);

static inline bool cursor_is_csp(const cursor *c)
{
    return c->options.format == CSPARSE_FORMAT_CSP;
}

static inline bool cursor_can_jump(const cursor *c)
{
    return cursor_is_csp(c) && source_is_seekable(&c->in);
}

/* For another format than .csp. The first call does nothing if it has succeeded before, and the
 * rest need it. The main entry has position 0, so that a position of 0 means the same as none. */
csparse_status cursor_list_items(cursor *c);
csparse_status cursor_visit_item(cursor *c, int64_t number);
csparse_status cursor_visit_main(cursor *c); /* with a warning, if that is only a stand-in */
int64_t cursor_item_at(const cursor *c, int64_t position); /* its number, or -1 */

static inline const catalog_item *cursor_item(const cursor *c)
{
    return catalog_at(&c->file, c->item);
}

/* Goes before the first entry. */
void cursor_rewind(cursor *c);

/* Steps to the next entry of the message, in any format. */
csparse_status cursor_next(cursor *c, bool *found);

/* The latest entry, without its storage. It points into the cursor. */
csparse_entry cursor_entry(const cursor *c);

/* After the end of a message: the input must end too. */
csparse_status cursor_check_end(cursor *c);

/* How to reach an entry that has no position. */
typedef enum approach {
    BY_CHECKING, /* the others, unless it has a name */
    BY_SKIPPING,
    BY_DIRECTORY /* if the cursor can jump, and else by checking */
} approach;

/* Goes to the entry of that kind that the options name or place, or else to the first. A missing
 * one is reported at the end of the message, so that a stream stays in step. */
csparse_status cursor_select(cursor *c, csparse_entry_kind kind, approach way);

/* Runs the load pipeline over the present entry of .csp. */
csparse_status cursor_read(cursor *c, destination *to, int threads);

/* Passes the rest of the message, unless the cursor has jumped or `status` is a failure that left
 * an entry unfinished. Returns what it finds wrong, or else `status`. */
csparse_status cursor_finish(cursor *c, csparse_status status);

#endif
