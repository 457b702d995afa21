/* bench_stream PATH MODE HOW ENTRIES BLOCK_ENTRIES THREADS
 *
 * The seconds for each byte that the library takes to write a banded matrix, and the peak of
 * memory. HOW is "whole" for csparse_save, or "blocks". */
#include "bench/common/measure.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PER_ROW = 25,
    ROW_BYTES = PER_ROW * (sizeof(int32_t) + sizeof(double)) + sizeof(int32_t)
};

typedef struct band {
    int32_t *offsets, *indices;
    double *values;
    int64_t cols;
} band;

/* Rows [first, first + rows), with values that do not compress, in the band's arrays. */
static csparse_matrix *make_rows(const band *room, int64_t first, int64_t rows)
{
    for (int64_t row = 0; row <= rows; row++)
        room->offsets[row] = (int32_t)(row * PER_ROW);
    for (int64_t k = 0; k < rows * PER_ROW; k++) {
        const uint64_t bits = (uint64_t)(first * PER_ROW + k) * 0x9e3779b97f4a7c15U;
        room->indices[k] = (int32_t)(first + k / PER_ROW + k % PER_ROW);
        room->values[k] = (double)(int64_t)((bits ^ bits >> 29) * bits) * 0x1p-63;
    }
    const csparse_arrays arrays = {rows,          room->cols,   rows * PER_ROW, room->offsets,
                                   room->indices, room->values, CSPARSE_I32,    CSPARSE_I32,
                                   CSPARSE_F64,   .base = 0};
    csparse_matrix *matrix;
    require(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    return matrix;
}

static double write_blocks(const char *path, const csparse_write_options *options, const band *room,
                           int64_t rows, int64_t block_rows)
{
    const csparse_info info = {
        rows, room->cols, 0, CSPARSE_CSR, CSPARSE_I32, CSPARSE_I32, .value_type = CSPARSE_F64};
    csparse_writer *file;
    double seconds = -now();
    require(csparse_writer_open(&file, path, options));
    require(csparse_writer_begin(file, &info, options));
    for (int64_t first = 0; first < rows; first += block_rows) {
        seconds += now();
        csparse_matrix *block =
            make_rows(room, first, rows - first < block_rows ? rows - first : block_rows);
        seconds -= now();
        require(csparse_writer_append(file, block, NULL));
        csparse_destroy(block);
    }
    require(csparse_writer_commit(file));
    csparse_writer_destroy(file);
    return seconds + now();
}

int main(int argc, char **argv)
{
    if (argc != 7)
        die("usage", "bench_stream PATH MODE HOW ENTRIES BLOCK_ENTRIES THREADS");
    const char *path = argv[1], *how = argv[3];
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.no_fsync = 1;
    options.compression = parse_mode(argv[2]);
    options.threads = (int32_t)parse_count(argv[6]);
    const bool whole = strcmp(how, "whole") == 0;
    const int64_t rows = parse_count(argv[4]) / PER_ROW + 1;
    const size_t held = (size_t)(whole ? rows : parse_count(argv[5]) / PER_ROW + 1);
    const band room = {huge_pages((held + 1) * sizeof(int32_t)),
                       huge_pages(held * PER_ROW * sizeof(int32_t)),
                       huge_pages(held * PER_ROW * sizeof(double)), rows + PER_ROW};
    csparse_matrix *matrix = whole ? make_rows(&room, 0, rows) : NULL;
    wake_free_memory((size_t)rows * ROW_BYTES);
    (void)reset_peak_memory();
    const double seconds = whole
                               ? time_save(matrix, path, options.compression, NULL, options.threads)
                               : write_blocks(path, &options, &room, rows, (int64_t)held);
    if (!whole)
        report_peak_memory(options.compression, "peak", 0);
    report_for(options.compression, how, seconds / (double)(rows * ROW_BYTES));
    require(csparse_verify(path, NULL));
    require_system(unlink(path) == 0, path);
    csparse_destroy(matrix);
    free(room.offsets);
    free(room.indices);
    free(room.values);
    return 0;
}
