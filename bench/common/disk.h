/* Saves that wait for the disk and loads that find nothing cached, beside the disk's own speed. */
#ifndef CSPARSE_BENCH_DISK_H
#define CSPARSE_BENCH_DISK_H

#include <csparse/csparse.h>

/* Reports one sample each of "durable save" and "cold load", to and from the matrix's own place,
 * and of "direct write" and "direct read", which move that file's bytes with O_DIRECT. The last two
 * are left out on a file system that has no O_DIRECT. `path` must not exist, and is removed. */
void time_disk(const csparse_matrix *matrix, const char *path, csparse_compression mode,
               csparse_place place, int threads);

#endif
