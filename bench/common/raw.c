#include "bench/common/raw.h"

#include "bench/common/measure.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define ALIGNMENT ((size_t)64)
#define PIECE ((size_t)2 << 20) /* one huge page, so that no two threads fault on the same */

raw_matrix raw_new(int64_t rows, int64_t cols, int64_t nnz)
{
    const size_t indices_at = ALIGNMENT + roundup((size_t)(rows + 1) * sizeof(int32_t), ALIGNMENT);
    const size_t values_at = indices_at + roundup((size_t)nnz * sizeof(int32_t), ALIGNMENT);
    const size_t size = values_at + (size_t)nnz * sizeof(double);
    char *block = huge_pages(size);
    const int64_t shape[] = {rows, cols, nnz};
    memcpy(block, shape, sizeof shape);
    return (raw_matrix){.block = block,
                        .size = size,
                        .rows = rows,
                        .cols = cols,
                        .nnz = nnz,
                        .offsets = (void *)(block + ALIGNMENT),
                        .indices = (void *)(block + indices_at),
                        .values = (void *)(block + values_at)};
}

static void read_at(int fd, void *bytes, size_t size, size_t position)
{
    if (pread(fd, bytes, size, (off_t)position) != (ssize_t)size)
        die("pread", "the raw matrix is short or unreadable");
}

typedef struct reading {
    int fd;
    raw_matrix raw;
} reading;

static void read_piece(void *context, int64_t piece)
{
    const reading *file = context;
    const size_t start = (size_t)piece * PIECE;
    read_at(file->fd, file->raw.block + start, MIN(PIECE, file->raw.size - start), start);
}

raw_matrix raw_read(const char *path, int threads)
{
    reading file = {.fd = open(path, O_RDONLY)};
    require_system(file.fd >= 0, path);
    int64_t shape[3];
    read_at(file.fd, shape, sizeof shape, 0);
    file.raw = raw_new(shape[0], shape[1], shape[2]);
    on_threads(threads, (int64_t)howmany(file.raw.size, PIECE), read_piece, &file);
    close(file.fd);
    return file.raw;
}

void write_all(int fd, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(fd, bytes + done, size - done);
        require_system(count > 0, "write");
        done += (size_t)count;
    }
}

double raw_write(const raw_matrix *raw, const char *path)
{
    const double start = now();
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    require_system(fd >= 0, path);
    write_all(fd, raw->block, raw->size);
    require_system(close(fd) == 0, path);
    return now() - start;
}

csparse_matrix *raw_borrow(const raw_matrix *raw)
{
    const csparse_arrays arrays = {.rows = raw->rows,
                                   .cols = raw->cols,
                                   .nnz = raw->nnz,
                                   .offsets = raw->offsets,
                                   .indices = raw->indices,
                                   .values = raw->values,
                                   .offset_type = CSPARSE_I32,
                                   .index_type = CSPARSE_I32,
                                   .value_type = CSPARSE_F64};
    csparse_matrix *matrix = NULL;
    require(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    return matrix;
}

raw_matrix raw_tiled(const char *path, int64_t entries)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.value_type = CSPARSE_F64;
    csparse_matrix *tile;
    require(csparse_load(&tile, path, &options));
    const csparse_arrays t = csparse_get_arrays(tile);
    const int64_t copies = (entries + t.nnz - 1) / t.nnz;
    const raw_matrix raw = raw_new(copies * t.rows, copies * t.cols, copies * t.nnz);
    for (int64_t c = 0; c < copies; c++) {
        for (int64_t i = 0; i <= t.rows; i++)
            raw.offsets[c * t.rows + i] = ((const int32_t *)t.offsets)[i] + (int32_t)(c * t.nnz);
        for (int64_t k = 0; k < t.nnz; k++)
            raw.indices[c * t.nnz + k] = ((const int32_t *)t.indices)[k] + (int32_t)(c * t.cols);
        memcpy(raw.values + c * t.nnz, t.values, (size_t)t.nnz * sizeof *raw.values);
    }
    csparse_destroy(tile);
    return raw;
}
