/* A file that appears under its name whole or not at all. */
#ifndef CSPARSE_TRANSPORT_ATOMIC_FILE_H
#define CSPARSE_TRANSPORT_ATOMIC_FILE_H

#include "serialize/transport/meter.h"
#include "src/base/status.h"

BEGIN_C

typedef struct atomic_file {
    int fd;             /* write here */
    int folder;         /* of the final name, with symbolic links followed */
    char name[256];     /* the final name in that folder */
    char temporary[48]; /* the file's present name there; empty while it has none */
    bool durable;
    bool exclusive; /* it must not replace a file; if it would, the errno is EEXIST */
} atomic_file;

csparse_status atomic_file_open(atomic_file *file, const char *path, bool durable);

/* Finds the folder and the name, and makes no file. The caller closes the folder. */
csparse_status atomic_file_locate(atomic_file *file, const char *path, bool durable);

/* Makes the names in its folder durable. */
csparse_status atomic_file_sync_folder(const atomic_file *file);

/* A file with no name beside `file`, to write and read back. The caller closes *fd. */
csparse_status atomic_file_scratch(int *fd, const atomic_file *file);

/* With CSPARSE_OK puts the file in place and returns how that went; with any other status discards
 * it and returns that status. Once a durable file is synced, `progress` may still cancel it. */
csparse_status atomic_file_close(atomic_file *file, csparse_status status, meter *progress);

/* For writing from several processes. The opener gives the file its temporary name, and the others
 * open that with a copy of the opener's struct. They close *fd before it closes the file. */
csparse_status atomic_file_reveal(atomic_file *file);
csparse_status atomic_file_join(int *fd, const char *path, const atomic_file *opened);

END_C

#endif
