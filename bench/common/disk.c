#include "bench/common/disk.h"

#include "bench/common/measure.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define BLOCK ((size_t)4096)
#define PIECE ((size_t)4 << 20)
#define PIECES_IN_FLIGHT 8

typedef struct direct_file {
    int fd;
    char *bytes; /* [size], rounded up to whole blocks */
    size_t size;
} direct_file;

static void read_piece(void *context, int64_t piece)
{
    const direct_file *file = context;
    const size_t start = (size_t)piece * PIECE, size = MIN(PIECE, file->size - start);
    const ssize_t count = pread(file->fd, file->bytes + start, roundup(size, BLOCK), (off_t)start);
    require_system(count == (ssize_t)size, "pread with O_DIRECT");
}

static void write_piece(void *context, int64_t piece)
{
    const direct_file *file = context;
    const size_t start = (size_t)piece * PIECE;
    const size_t size = roundup(MIN(PIECE, file->size - start), BLOCK);
    const ssize_t count = pwrite(file->fd, file->bytes + start, size, (off_t)start);
    require_system(count == (ssize_t)size, "pwrite with O_DIRECT");
}

/* Reads the file into memory that is already touched, and writes it anew from there. */
static void time_direct(const char *path, csparse_compression mode)
{
    direct_file file = {.fd = open(path, O_RDONLY | O_DIRECT)};
    if (file.fd < 0 && errno == EINVAL)
        return;
    require_system(file.fd >= 0, path);
    file.size = file_bytes(path);
    const size_t padded = roundup(file.size, BLOCK);
    const int64_t pieces = (int64_t)howmany(file.size, PIECE);
    file.bytes = memset(huge_pages(padded), 1, padded);

    double start = now();
    on_threads(PIECES_IN_FLIGHT, pieces, read_piece, &file);
    report_for(mode, "direct read", now() - start);
    require_system(close(file.fd) == 0 && unlink(path) == 0, path);

    start = now();
    file.fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_DIRECT, 0666);
    require_system(file.fd >= 0, path);
    (void)fallocate(file.fd, 0, 0, (off_t)padded); /* or writes that extend it would take turns */
    on_threads(PIECES_IN_FLIGHT, pieces, write_piece, &file);
    require_system(fsync(file.fd) == 0 && close(file.fd) == 0, path);
    report_for(mode, "direct write", now() - start);
    free(file.bytes);
}

/* Only pages that are on the disk can be dropped. */
static void drop_from_cache(const char *path)
{
    const int fd = open(path, O_RDONLY);
    require_system(fd >= 0, path);
    errno = posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    require_system(errno == 0 && close(fd) == 0, path);
}

void time_disk(const csparse_matrix *matrix, const char *path, csparse_compression mode,
               csparse_place place, int threads)
{
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.compression = mode;
    options.stream = place.stream;
    options.threads = threads;
    const double start = now();
    require(csparse_save(matrix, path, &options));
    report_for(mode, "durable save", now() - start);

    csparse_matrix *found = NULL;
    drop_from_cache(path);
    report_for(mode, "cold load", time_load(&found, path, place, threads));
    if (place.memory == CSPARSE_HOST)
        require_equal(found, matrix);
    csparse_destroy(found);

    drop_from_cache(path);
    time_direct(path, mode);
    require_system(unlink(path) == 0, path);
}
