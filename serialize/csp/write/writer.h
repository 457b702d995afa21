/* The one writer of .csp messages: it frames records, and keeps the directory. */
#ifndef CSPARSE_CSP_WRITE_WRITER_H
#define CSPARSE_CSP_WRITE_WRITER_H

#include "serialize/csp/records/commit.h"
#include "serialize/transport/sink.h"

typedef struct writer {
    sink *out;
    packer record;
    byte_list rows;  /* of directory_row */
    byte_list names; /* of name_row */
    commit_log *log; /* of an appendable file, whose `rows` are the open commit's; else NULL */
} writer;

/* Writes the magic. Close the writer either way. */
csparse_status writer_open(writer *w, sink *out);

/* Stops without ending the message, and gives the rows that writer_resume takes, at any position of
 * any sink. The names so far are forgotten, so this is for a message of one entry. */
byte_list writer_suspend(writer *w);

static inline writer writer_resume(sink *out, byte_list rows)
{
    return (writer){.out = out, .rows = rows};
}

/* With CSPARSE_OK, writes the directory and the trailer. Returns how the message ended. */
csparse_status writer_close(writer *w, csparse_status status);

/* Writes the directory and the record that end a commit of one or more entries. */
csparse_status writer_end_commit(writer *w);

/* Refuses to go on if the directory has no room for so many more records. */
csparse_status writer_check_room(const writer *w, int64_t records);

csparse_status writer_head(writer *w, const head *entry);

/* Replaces the present entry's head in a file. Both are rewritable, and differ in nothing else than
 * nnz and the offset type. */
csparse_status writer_rewrite_head(writer *w, const head *entry);

/* Takes the present entry, which has no end yet, out of a file. */
csparse_status writer_drop_entry(writer *w);

/* Writes up to the payload; the caller then writes the chunks' bytes to the sink. */
csparse_status writer_segment(writer *w, const segment *s);

/* Brings the position to a multiple of `align`, at most MAX_ALIGN, with an optional record. */
csparse_status writer_fill(writer *w, size_t align);

csparse_status writer_end(writer *w, int64_t nnz);

#endif
