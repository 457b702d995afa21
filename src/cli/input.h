/* An input file and its entries. */
#ifndef CSPARSE_CLI_INPUT_H
#define CSPARSE_CLI_INPUT_H

#include "command.h"

typedef struct input {
    const char *shown, *path;   /* for messages, and for the library */
    csparse_contents *contents; /* NULL unless the format is .csp */
    int fd;                     /* behind `path`, or -1 */
    char fd_path[32];
} input;

/* Entries are listed first and loaded afterwards, so a stream of .csp is copied into memory.
 * Call input_close whatever the outcome. */
outcome input_open(input *out, const char *operand);
void input_close(input *in);

/* Like report, for a call that was given in->path. */
outcome input_report(const input *in, csparse_status status);

/* The entry with that name, or with none given the only entry. Otherwise these list the names. */
outcome find_entry(const csparse_entry **out, const csparse_contents *contents, const char *file,
                   const char *name);

/* The same, but *out is NULL for a format other than .csp, which has no names. */
outcome input_choose(const csparse_entry **out, const input *in, const char *name);

/* Rows [first, end), if `wanted`. */
typedef struct row_range {
    bool wanted;
    int64_t first, end;
} row_range;

/* A dense array gives the elements that are not zero, and an update the matrix of the same file
 * that it fits, with the new values. `entry` is as input_choose gives it. */
outcome input_load(csparse_matrix **out, const input *in, const csparse_entry *entry,
                   csparse_read_options options, row_range rows);

/* Loads a dense entry into *whole, for the caller to free, and views its rows in *part. */
outcome input_load_dense(csparse_dense *whole, csparse_dense *part, const input *in,
                         const csparse_entry *entry, csparse_type type, row_range rows);

#endif
