/* A file that one process at a time writes in place. The lock is flock's, so it ends with the
 * process however that ends. */
#ifndef CSPARSE_TRANSPORT_LOCKED_FILE_H
#define CSPARSE_TRANSPORT_LOCKED_FILE_H

#include "serialize/transport/atomic_file.h"

BEGIN_C

typedef struct locked_file {
    atomic_file at; /* where the path leads, and the descriptor to use; -1 if no file is there */
    bool is_replacement; /* then at.fd is a copy of next.fd, which is not in place yet */
    atomic_file next;
    int replaced; /* the old file, which stays locked until then; or -1 */
} locked_file;

/* Close it either way. */
csparse_status locked_file_open(locked_file *file, const char *path, bool durable);
void locked_file_close(locked_file *file);

/* The first starts an empty file, and the second puts it in the place of the one that was opened.
 * If there was none and now there is one, that fails with the errno EEXIST. */
csparse_status locked_file_replace(locked_file *file, const char *path);
csparse_status locked_file_publish(locked_file *file, meter *progress);

/* Refuses a file that is no longer at its path, where a restart would look for it. */
csparse_status locked_file_check_named(const locked_file *file);

/* Removes the name, if it is still this file's. */
void locked_file_remove(const locked_file *file);

/* Makes what was written to a descriptor durable, or else only visible to other machines. */
csparse_status file_settle(int fd, bool durable);

END_C

#endif
