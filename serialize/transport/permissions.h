/* The permissions of a file that replaces another. */
#ifndef CSPARSE_TRANSPORT_PERMISSIONS_H
#define CSPARSE_TRANSPORT_PERMISSIONS_H

#include "src/base/status.h"

#include <sys/stat.h>

/* Gives the new file `fd` the owner, group, mode and ACL of the file at `path`, which `old`
 * describes. Where one cannot be kept, permissions are taken away so that nobody gains any. */
csparse_status permissions_inherit(int fd, const char *path, const struct stat *old);

#endif
