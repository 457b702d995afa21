/* The message or the appendable file that a writer fills. */
#ifndef CSPARSE_SERIALIZE_OUTPUT_H
#define CSPARSE_SERIALIZE_OUTPUT_H

#include "serialize/csp/write/appender.h"

/* All zero is closed. It must not move while it is open. */
typedef struct output {
    meter meter;
    sink out;
    writer records;
    bool is_open, appends;
    bool is_one_call; /* of the user, so that its progress and its deadline run on */
    appender appending;
} output;

/* Waits for the background's tasks for the endpoint first. Free the output either way. */
csparse_status output_open(output *o, csparse_endpoint to, const csparse_write_options *options);

/* The start of each call that writes. */
void output_begin_call(output *o, const csparse_write_options *options);

/* Closes it too, unless it appends. After a failure, abandon it. */
csparse_status output_commit(output *o);

/* Before writing: refuses a file that is not as our last commit left it. */
csparse_status output_check(const output *o);

/* Both drop whatever is not committed. After the first, the earlier entries can still be read. */
void output_abandon(output *o);
void output_free(output *o);

/* Refuses the name, or the lack of one, that another entry rules out. */
csparse_status fail_taken(const char *name, csparse_entry_kind kind);

/* The same against the entries that the file had when it was opened. */
csparse_status output_check_name(output *o, const char *name, csparse_entry_kind kind);

#endif
