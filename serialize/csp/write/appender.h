/* Commits again and again to one file. A commit's bytes are made durable first, then one copy of
 * the pointer to them, and only then is the other copy written. So whatever a crash tears, a sound
 * copy names every finished commit, and afterwards either copy alone does. */
#ifndef CSPARSE_CSP_WRITE_APPENDER_H
#define CSPARSE_CSP_WRITE_APPENDER_H

#include "serialize/csp/read/directory.h"
#include "serialize/csp/write/writer.h"
#include "serialize/transport/locked_file.h"

typedef struct appender {
    locked_file file;
    sink *out;
    writer *records;
    commit_log log;
    commit_pointer pointer; /* a length of 0 says that the file must not be cut back to it */
    bool is_new;            /* we made the file, and it has had no commit */
    bool has_durable_name;

    /* The entries that were there before. One thread may look at them while another commits. */
    source in;
    walker walk;
    directory directory;
} appender;

/* Makes the sink and the writer ready for the next entry. An ordinary file is copied, and the first
 * commit puts the copy in its place. Stop and free the appender either way. */
csparse_status appender_open(appender *a, sink *out, writer *records, const char *path,
                             bool durable, meter *progress);

/* Before a commit's first bytes: refuses a file that another program has written over. */
csparse_status appender_check(const appender *a);

csparse_status appender_commit(appender *a);

/* Takes back what is not committed, closes the sink and the writer, and lets another appender in.
 */
void appender_stop(appender *a);
void appender_free(appender *a);

/* Whether an entry from before has that name, or if there is no name, that kind. */
csparse_status appender_has(bool *out, appender *a, const char *name, csparse_entry_kind kind);

#endif
